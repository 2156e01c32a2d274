//! Drives `sideroom chat` in a pseudo-terminal.

mod approvals;
mod composer;
mod daily;
mod endings;
mod leaving;
mod panels;
mod sandbox;
mod slots;
mod turns;

use sideroom_test_support::{Terminal, World};

use crate::world;

const ENTER: &str = "\r";
const TAB: &str = "\t";
const BACK_TAB: &str = "\x1b[Z";
/// As a modern terminal sends it, which the next key cannot turn into Alt.
const ESCAPE: &str = "\x1b[27u";
const UP: &str = "\x1b[A";
const DOWN: &str = "\x1b[B";
const RIGHT: &str = "\x1b[C";
const PAGE_UP: &str = "\x1b[5~";
const PAGE_DOWN: &str = "\x1b[6~";
const CTRL_END: &str = "\x1b[1;5F";
const F1: &str = "\x1bOP";
const F2: &str = "\x1bOQ";
const DELETE: &str = "\x1b[3~";

/// Returns once the plugins' views are on the screen.
fn chat(world: &World, arguments: &[&str]) -> Terminal {
    let mut terminal = Terminal::start(world.command(&[&["chat"], arguments].concat()));
    terminal.sees("Side Chat");
    terminal
}

fn click(chat: &mut Terminal, text: &str) {
    let (row, column) = chat.sees(text).place_of(text);
    chat.press(&format!("\x1b[<0;{};{}M", column + 1, row + 1));
}

use rustix::process::Signal;
use sideroom_test_support::{Gate, Reply, assert_contains, assert_lacks};

use super::*;

#[test]
fn a_signal_restores_the_terminal_and_prints_the_draft_and_the_way_back() {
    for (signal, code) in [(Signal::TERM, 143), (Signal::HUP, 129), (Signal::INT, 130)] {
        let (world, gate) = (world(), Gate::new());
        world.model.push(Reply::text("unseen").held_by(&gate));
        let mut first = chat(&world, &[]);
        first.send("The job").press("half a thought").sees("half a thought");
        gate.wait_until_reached();
        assert_eq!(first.signal(signal).ends().code(), Some(code));
        let printed = first.text();
        assert_contains(&printed, "Not sent:\nhalf a thought");
        let (_, id) = printed.trim().split_once("--session ").unwrap();
        chat(&world, &["--session", id]).sees("❯ The job").sees("Stopped.");
    }
}

#[test]
fn quitting_prints_a_side_chats_queue() {
    let (world, gate) = (world(), Gate::new());
    world.model.push(Reply::text("unseen").held_by(&gate));
    let mut chat = chat(&world, &[]);
    chat.send("/side first").send("/side second").sees("queued 1/1");
    chat.control('d').sees("Press it again").control('d');
    assert!(chat.ends().success());
    assert_contains(chat.text(), "Not sent:\nsecond");
}

#[test]
fn a_session_in_which_nothing_was_said_is_not_kept() {
    let world = world();
    let mut chat = chat(&world, &[]);
    assert!(chat.control('c').sees("Press it again").control('c').ends().success());
    assert_lacks(chat.text(), "--session");
    assert_eq!(world.sideroom(&["session", "list", "--json"]).succeeds().stdout.trim(), "[]");
}

#[test]
fn a_bad_start_says_why_on_an_untouched_terminal() {
    let world = world();
    let mut chat = Terminal::start(world.command(&["chat", "--session", "missing"]));
    assert_eq!(chat.ends().code(), Some(1));
    assert_contains(chat.text(), "missing");
    assert_contains(world.sideroom(&["chat"]).stderr, "needs a terminal");
}

#[test]
fn a_plugin_ends_the_chat_once_its_turn_is_over() {
    let world = world().with_plugin(sideroom_test_support::fixture("looper"));
    world.model.push(Reply::call("looper", r#"{"act": "quit"}"#)).push(Reply::text("Goodbye"));
    assert!(chat(&world, &[]).send("Leave").ends().success());
    world.wait_until_stored("Goodbye");
}

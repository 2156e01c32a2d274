//! Prints text that a model, a tool or a plugin may have chosen. A reader that has gone away is no
//! reason to drop a turn, so failed writes are ignored.

mod signals;
pub mod typed_approval;

use std::io::{Write, stderr, stdout};

use serde::Serialize;
use sideroom_protocol::text::{inert, is_active};
use sideroom_protocol::{Level, Notice, Observer, Update};

pub use self::signals::interruption;

/// Puts the notices for the user on stderr, and drops all else.
pub struct NoticePrinter;

impl Observer for NoticePrinter {
    fn update(&self, update: Update) {
        if let Update::Notice(shown) = update {
            notice(&shown);
        }
    }
}

/// Writes to stdout, with no line break.
pub fn stream(text: &str) {
    let mut out = stdout().lock();
    let _ = out.write_all(inert(text).as_bytes()).and_then(|()| out.flush());
}

/// Writes a line to stdout.
pub fn answer(text: &str) {
    stream(&format!("{text}\n"));
}

/// Writes a line to stderr.
pub fn progress(text: &str) {
    let _ = stderr().write_all(inert(&format!("{text}\n")).as_bytes());
}

/// Writes a notice to stderr. Its later lines are indented, so that a plugin's cannot pass for one
/// of the host's.
pub fn notice(Notice { plugin, level, text, .. }: &Notice) {
    let level = match level {
        Level::Info => "",
        Level::Warning => "warning: ",
        Level::Error => "error: ",
    };
    let plugin = plugin.as_ref().map(|name| format!("[{name}] ")).unwrap_or_default();
    progress(&format!("{level}{plugin}{}", text.replace('\n', "\n  ")));
}

/// Writes a line of JSON to stdout, and escapes whatever in it a terminal would obey.
pub fn json(value: &impl Serialize) {
    let mut line = String::new();
    for letter in serde_json::to_string(value).expect("our types have a JSON form").chars() {
        match letter {
            // Only between the tokens of a plugin's own JSON.
            '\n' | '\r' => line.push(' '),
            _ if is_active(letter) => line += &format!("\\u{:04x}", letter as u32),
            _ => line.push(letter),
        }
    }
    answer(&line);
}

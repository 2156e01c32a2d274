//! A skill that is a tool, so that a session which never uses it compiles nothing for it.

use sideroom_sdk::sessions::{self, WhenBusy};
use sideroom_sdk::{Call, Commands, Failure, Result, ToolProvider};

struct Extend;

sideroom_sdk::export!(Extend: ToolProvider, Commands);

const SKILL: &str = include_str!("../SKILL.md");

impl ToolProvider for Extend {
    fn run_tool(_: &Call, _: &str, _: &str) -> Result<String> {
        Ok(SKILL.into())
    }
}

impl Commands for Extend {
    fn run_command(_: &Call, _: &str, wish: &str) -> Result<String> {
        if wish.is_empty() {
            return Err(Failure::invalid(
                "say what the plugin should do, as in /extend ask before each push",
            ));
        }
        let request = format!("Load `plugin_skill`, and follow it to make this plugin: {wish}");
        sessions::current()?.submit(&request, WhenBusy::Queue)?;
        Ok(String::new())
    }
}

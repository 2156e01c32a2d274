//! The model's list of tasks: its tool, and the command that shows it.

mod list;
mod view;

use sideroom_sdk::{Call, Commands, Failure, Result, ToolProvider, parse};

use crate::list::List;

struct Todo;

sideroom_sdk::export!(Todo: ToolProvider, ToolCards, Commands, Views);

impl ToolProvider for Todo {
    fn run_tool(_: &Call, _: &str, arguments: &str) -> Result<String> {
        let list: List = parse(arguments)?;
        list.save()?;
        Ok(format!("Saved. {} of {} tasks are done.", list.done(), list.tasks.len()))
    }
}

impl Commands for Todo {
    fn run_command(call: &Call, _: &str, arguments: &str) -> Result<String> {
        let list = List::load()?;
        match arguments.trim() {
            "" | "clear" if list.tasks.is_empty() => {
                Ok(say(call, "No tasks.", "没有任务。").into())
            }
            "" => Ok(list.to_string()),
            "clear" => {
                List::default().save()?;
                call.tell_model(Some("tasks"), "The user has cleared your list of tasks.")?;
                Ok(say(call, "Cleared the tasks.", "已清空任务。").into())
            }
            _ => Err(Failure::invalid(say(
                call,
                "use /todos or /todos clear",
                "请使用 /todos 或 /todos clear",
            ))),
        }
    }
}

fn say<'a>(call: &Call, english: &'a str, chinese: &'a str) -> &'a str {
    if call.speaks("zh") { chinese } else { english }
}

//! The widget with the open tasks, and the card of a call that has changed them.

use sideroom_sdk::view::{Interaction, Node, Reaction, Slot, Span, Tone};
use sideroom_sdk::{Call, Failure, FinishedCall, Place, Result, ToolCards, Views, parse, to_json};

use crate::list::{List, Status, Task};
use crate::{Todo, say};

/// In a longer list, the finished tasks at its start make room for the open ones.
const TASKS_IN_VIEW: usize = 6;

impl Views for Todo {
    fn render(call: &Call, _: &Place) -> Result<Vec<Slot>> {
        let list = List::load()?;
        let (done, total) = (list.done(), list.tasks.len());
        let Some(first_open) = list.tasks.iter().position(|it| it.status != Status::Done) else {
            return Ok(Vec::new());
        };
        let shown = &list.tasks[first_open.min(total.saturating_sub(TASKS_IN_VIEW))..];
        let title = format!("{} {done}/{total}", say(call, "Tasks", "任务"));
        Ok(vec![Slot::widget("tasks", title, vec![Node::lines(shown.iter().map(line))])])
    }

    fn act(_: &Call, _: &Place, interaction: Interaction) -> Result<Reaction> {
        Err(Failure::unknown(&interaction.action.name))
    }
}

impl ToolCards for Todo {
    fn draw_call(call: &Call, _: &str, finished: FinishedCall) -> Result<Option<String>> {
        let (false, Ok(list)) = (finished.is_error, parse::<List>(&finished.arguments)) else {
            return Ok(None);
        };
        let current = list.tasks.iter().find(|task| task.status == Status::InProgress);
        let label = current.map_or(say(call, "Tasks", "任务"), |task| &task.text);
        Ok(Some(to_json(&[Node::progress(label, list.done() as u64, list.tasks.len() as u64)])))
    }
}

fn line(Task { text, status }: &Task) -> Vec<Span> {
    let (mark_tone, text) = match status {
        Status::Pending => (Tone::Muted, Span::new(text, Tone::Normal)),
        Status::InProgress => (Tone::Primary, Span { bold: true, ..Span::new(text, Tone::Normal) }),
        Status::Done => (Tone::Success, Span { struck: true, ..Span::new(text, Tone::Muted) }),
    };
    vec![Span::new(format!("{} ", status.mark()), mark_tone), text]
}

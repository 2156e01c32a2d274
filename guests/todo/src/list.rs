//! The list. Each version is an entry of the session's log, so a fork starts with the one at its cut.

use std::fmt;

use serde::{Deserialize, Serialize};
use sideroom_sdk::{Result, parse, sessions, to_json, ui};

#[derive(Default, Serialize, Deserialize)]
pub struct List {
    pub tasks: Vec<Task>,
}

#[derive(Serialize, Deserialize)]
pub struct Task {
    pub text: String,
    pub status: Status,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pending,
    InProgress,
    Done,
}

impl List {
    pub fn load() -> Result<Self> {
        let newest = sessions::current()?.entries(None, 1)?.pop();
        newest.map_or_else(|| Ok(Self::default()), |entry| parse(&entry.data))
    }

    pub fn save(&self) -> Result<()> {
        sessions::current()?.append_entry(&to_json(self))?;
        ui::invalidate();
        Ok(())
    }

    pub fn done(&self) -> usize {
        self.tasks.iter().filter(|task| task.status == Status::Done).count()
    }
}

impl Status {
    pub fn mark(self) -> &'static str {
        match self {
            Self::Pending => "○",
            Self::InProgress => "●",
            Self::Done => "✓",
        }
    }
}

impl fmt::Display for List {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |task: &Task| format!("{} {}", task.status.mark(), task.text);
        out.write_str(&Vec::from_iter(self.tasks.iter().map(line)).join("\n"))
    }
}

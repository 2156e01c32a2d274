//! Plans, in words for the user and the model.

use sideroom_sdk::Call;
use sideroom_sdk::journal::{Action, Plan, Remark, Step};

/// A longer list ends with a count of the rest.
const MOST_LINES: usize = 40;
const LIST_BYTES: usize = 8 * 1024;

pub struct Wording {
    /// With its last slash. Paths inside it are shown without it.
    workspace: String,
}

impl Wording {
    pub fn of(call: &Call) -> Self {
        Self { workspace: format!("{}/", call.workspace().unwrap_or_default()) }
    }

    pub fn done(&self, heading: &str, plan: &Plan) -> String {
        let steps = match plan.steps.is_empty() {
            true => "No file was changed, and this turn is now dealt with.".into(),
            false => self.steps(heading, &plan.steps),
        };
        joined([steps, self.remarks("Skipped:", &plan.obstacles), self.left_alone(plan)])
    }

    pub fn nothing_left(&self, path: Option<&str>, passed_over: &[Remark]) -> String {
        let whose = path.map(|path| format!(" to {}", self.shown(path))).unwrap_or_default();
        joined([
            format!("No turn of this session has changes{whose} left to show or undo."),
            self.passed_over(passed_over),
        ])
    }

    pub fn left_alone(&self, plan: &Plan) -> String {
        self.remarks("Not taken back:", &plan.left_alone)
    }

    pub fn passed_over(&self, remarks: &[Remark]) -> String {
        self.remarks("Passed over later turns that changed only this:", remarks)
    }

    pub fn steps(&self, heading: &str, steps: &[Step]) -> String {
        let line = |Step { path, action, is_folder, .. }: &Step| {
            let path = self.shown(path) + if *is_folder { "/" } else { "" };
            match action {
                Action::Create | Action::Change => format!("restore {path}"),
                Action::Remove => format!("remove  {path}"),
                Action::MoveFrom(from) => format!("move    {} to {path}", self.shown(from)),
                Action::Other(verb) => format!("{verb} {path}"),
            }
        };
        list(heading, steps.iter().map(line).collect())
    }

    pub fn remarks(&self, heading: &str, remarks: &[Remark]) -> String {
        let line = |Remark { path, text }: &Remark| {
            let path = path.as_ref().map(|path| self.shown(path) + " ").unwrap_or_default();
            path + &printable(&text.replace(&format!(" {}", self.workspace), " "))
        };
        let mut lines = Vec::from_iter(remarks.iter().map(line));
        lines.sort();
        lines.dedup();
        list(heading, lines)
    }

    fn shown(&self, path: &str) -> String {
        printable(path.strip_prefix(&self.workspace).unwrap_or(path))
    }
}

/// Those that are not empty, as paragraphs.
pub fn joined(parts: impl IntoIterator<Item = String>) -> String {
    let parts = parts.into_iter().map(|part| part.trim_end_matches('\n').to_owned());
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n\n")
}

/// Empty if there are no lines.
fn list(heading: &str, lines: Vec<String>) -> String {
    let mut text = if lines.is_empty() { String::new() } else { heading.into() };
    for (index, line) in lines.iter().enumerate() {
        if index == MOST_LINES || text.len() > LIST_BYTES {
            return format!("{text}\n  and {} more", lines.len() - index);
        }
        text = text + "\n  " + line;
    }
    text
}

/// A name with a line break in it must not pass for two lines of a list.
fn printable(text: &str) -> String {
    let spelled = |letter: char| {
        if letter.is_control() { letter.escape_debug().to_string() } else { letter.into() }
    };
    text.chars().map(spelled).collect()
}

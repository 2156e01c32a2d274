//! A tool call, as a card.

use ratatui::text::Span;
use serde_json::Value;
use sideroom_protocol::{FileDiff, ToolCall, ToolResult};

use crate::draw::Sheet;
use crate::text::{
    Fold, Lines, clip, diff, excerpt, hang, paragraph, prefixed, styled_lines, width_of,
};
use crate::theme;
use crate::views::Panel;
use crate::words::{Words, fill};

const LIVE_OUTPUT_BYTES: usize = 32 * 1024;
const SUBJECT_ROWS: usize = 3;
const CHANGE_ROWS: usize = 14;
const FEWEST_CHANGE_ROWS: usize = 6;
const OUTPUT_ROWS: usize = 6;

pub struct Card {
    pub call: ToolCall,
    state: State,
    pub output: String,
    diffs: Vec<FileDiff>,
    /// The id of its result's message.
    pub result: Option<u64>,
    /// What a plugin shows in place of the output, until the card is unfolded.
    pub drawing: Option<Box<Panel>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Waiting,
    Running,
    Done,
    Failed,
}

impl Card {
    pub fn new(call: ToolCall) -> Self {
        let (output, diffs, result, drawing) = Default::default();
        Self { call, state: State::Waiting, output, diffs, result, drawing }
    }

    pub fn add_output(&mut self, text: &str) {
        self.state = State::Running;
        self.output += text;
        let excess = self.output.len().saturating_sub(LIVE_OUTPUT_BYTES);
        self.output.drain(..self.output.floor_char_boundary(excess));
    }

    pub fn finish(&mut self, result: ToolResult, diffs: Vec<FileDiff>) {
        self.diffs = diffs;
        self.state = if result.is_error { State::Failed } else { State::Done };
        self.output = result.text;
    }

    pub fn lines(&self, width: usize, is_open: bool, words: &Words) -> Lines {
        let arguments: Value = serde_json::from_str(&self.call.arguments).unwrap_or_default();
        let fold = |closed| if is_open { Fold::Open } else { closed };
        let name = clip(&self.call.name, width / 2) + " ";
        let room = width.saturating_sub(2 + width_of(&name));
        let drawing = self.drawing.as_ref().filter(|_| !is_open);
        let subject = match (self.subject(&arguments), drawing) {
            (Some(subject), _) => subject,
            (None, Some(_)) => String::new(),
            (None, None) => self.call.arguments.clone(),
        };
        let subject = styled_lines(if subject.is_empty() { " " } else { &subject }, theme::PLAIN);
        let subject = excerpt(&subject, fold(Fold::Head(SUBJECT_ROWS)), room, words);
        let mut lines = hang(self.marker(), hang(Span::styled(name, theme::STRONG), subject));

        let room = width.saturating_sub(4);
        let bar = Span::styled("  │ ", theme::MUTED);
        if let Some(drawing) = drawing {
            lines.extend(prefixed(bar, Sheet::compact(words, drawing, room).lines));
            return lines;
        }
        let is_edit = matches!(self.call.name.as_str(), "write" | "edit");
        let mut body = Vec::new();
        if is_open || !is_edit || self.diffs.is_empty() {
            body.extend(self.result(room, is_open, words));
        }
        // Each of many files gets only its heading until the card is unfolded.
        let rows = CHANGE_ROWS / self.diffs.len().max(1);
        for change in &self.diffs {
            body.extend(paragraph(&diff::heading(change, words), theme::STRONG, room));
            if is_open || rows >= FEWEST_CHANGE_ROWS {
                body.extend(excerpt(
                    &diff::lines(change, words),
                    fold(Fold::Head(rows)),
                    room,
                    words,
                ));
            }
        }
        lines.extend(prefixed(bar, body));
        lines
    }

    fn marker(&self) -> Span<'static> {
        match self.state {
            State::Waiting => Span::styled("○ ", theme::MUTED),
            State::Running => Span::styled("● ", theme::WARNING),
            State::Done => Span::styled("✓ ", theme::GOOD),
            State::Failed => Span::styled("✗ ", theme::DANGER),
        }
    }

    /// What a call of a built-in tool is about.
    fn subject(&self, arguments: &Value) -> Option<String> {
        let keys: &[_] = match self.call.name.as_str() {
            "bash" => &["command"],
            "read" | "write" | "edit" => &["path"],
            "glob" | "grep" => &["pattern", "path"],
            _ => &[],
        };
        let values: Vec<_> = keys.iter().filter_map(|key| arguments[key].as_str()).collect();
        (!values.is_empty()).then(|| values.join("  "))
    }

    fn result(&self, width: usize, is_open: bool, words: &Words) -> Lines {
        let output = as_printed(self.output.trim_end());
        let is_command = self.call.name == "bash";
        let has_failed = self.state == State::Failed;
        let style = if has_failed && !is_command { theme::DANGER } else { theme::MUTED };
        let source = styled_lines(&output, style);
        let fold = match self.call.name.as_str() {
            _ if is_open => Fold::Open,
            "read" | "glob" | "grep" if !has_failed && source.len() > 1 => {
                return paragraph(&fill(words.lines, source.len()), style, width);
            }
            _ if is_command => Fold::Tail(OUTPUT_ROWS),
            _ => Fold::Head(OUTPUT_ROWS),
        };
        excerpt(&source, fold, width, words)
    }
}

/// Without colour codes, and with only the last state of a progress bar.
fn as_printed(output: &str) -> String {
    let last_state = |line: &str| {
        let last = line.rsplit('\r').find(|state| !state.is_empty()).unwrap_or_default();
        anstream::adapter::strip_str(last).to_string()
    };
    output.lines().map(last_state).collect::<Vec<_>>().join("\n")
}

//! The kept output of jobs and of results that were cut. In memory only, since a session may be
//! ephemeral.

use parking_lot::Mutex;
use sideroom_api::{Limits, limit_advice};

use super::{Buffer, push_note, room_within};

/// All sessions together hold this many outputs of the largest size.
const LARGEST_OUTPUTS_HELD: usize = 4;

pub struct Outputs {
    shown_bytes: usize,
    kept_bytes: usize,
    state: Mutex<State>,
}

struct State {
    /// Oldest first.
    entries: Vec<Entry>,
    held: usize,
    next_number: u32,
}

struct Entry {
    session: String,
    id: String,
    buffer: Buffer,
    /// Where the last page ended.
    cursor: usize,
}

impl Outputs {
    pub fn new(limits: &Limits) -> Self {
        // A random start, so that an id in a resumed history does not name some newer output.
        let state = State {
            entries: Vec::new(),
            held: 0,
            next_number: fastrand::u32(0x10_0000..0xf0_0000),
        };
        Self {
            shown_bytes: limits.tool_output_shown_bytes,
            kept_bytes: limits.tool_output_kept_bytes,
            state: Mutex::new(state),
        }
    }

    pub fn buffer(&self) -> Buffer {
        // What may be shown must be there to show, however little may be kept.
        Buffer::new(self.kept_bytes.max(self.shown_bytes.saturating_mul(2)))
    }

    /// Gives the new output's id, which starts with `kind`.
    pub fn keep(&self, session: &str, kind: &str, buffer: Buffer) -> String {
        let mut state = self.state.lock();
        let id = format!("{kind}-{:x}", state.next_number);
        state.next_number = state.next_number.wrapping_add(1);
        state.held += buffer.held();
        state.entries.push(Entry {
            session: session.to_owned(),
            id: id.clone(),
            buffer,
            cursor: 0,
        });
        self.evict_oldest(&mut state);
        id
    }

    pub fn append(&self, id: &str, text: &str) {
        let state = &mut *self.state.lock();
        let Some(entry) = state.entries.iter_mut().rfind(|entry| entry.id == id) else { return };
        state.held -= entry.buffer.held();
        entry.buffer.push(text);
        state.held += entry.buffer.held();
        self.evict_oldest(state);
    }

    fn evict_oldest(&self, state: &mut State) {
        let allowed = self.kept_bytes.saturating_mul(LARGEST_OUTPUTS_HELD);
        for entry in &mut state.entries {
            if state.held <= allowed {
                break;
            }
            state.held -= entry.buffer.held();
            entry.buffer.evict();
        }
    }

    pub fn forget(&self, session: &str) {
        let state = &mut *self.state.lock();
        for entry in state.entries.extract_if(.., |entry| entry.session == session) {
            state.held -= entry.buffer.held();
        }
    }

    pub fn cut(&self, session: &str, text: String) -> String {
        if text.len() <= self.shown_bytes {
            return text;
        }
        let mut buffer = self.buffer();
        buffer.push(&text);
        self.show(session, buffer)
    }

    /// The whole text if it fits. Otherwise its two ends, and it is kept for paging.
    pub fn show(&self, session: &str, buffer: Buffer) -> String {
        let total = buffer.total();
        if total <= self.shown_bytes {
            return buffer.slice(0, total).1;
        }
        let half = room_within(self.shown_bytes) / 2;
        let (_, mut text) = buffer.slice(0, half);
        end_at_a_line(&mut text);
        let (_, tail) = buffer.slice(total.saturating_sub(half), half);
        let tail = match tail.find('\n') {
            Some(at) if at < tail.len() / 2 => &tail[at + 1..],
            _ => &tail,
        };
        let (offset, id) = (text.len(), self.keep(session, "out", buffer));
        let missing = total - offset - tail.len();
        let call = format!(r#"job_output {{"id": "{id}", "offset": {offset}}}"#);
        let cut = format!("{missing} of {total} bytes are cut here, by `tool_output_shown_bytes`");
        push_note(&mut text, format_args!("{cut}. For them, call {call}"));
        text + "\n" + tail
    }

    pub fn page(&self, session: &str, id: &str, offset: Option<u64>) -> Result<String, String> {
        let mut state = self.state.lock();
        let entry = (state.entries.iter_mut())
            .rfind(|entry| entry.id == id && entry.session == session)
            .ok_or_else(|| {
                format!(
                    "This session has no job or output {id:?}. Both last only while the session is \
                     open in the process that made them. Check the id, or run the call again."
                )
            })?;
        let total = entry.buffer.total();
        let offset =
            offset.map_or(entry.cursor, |offset| usize::try_from(offset).unwrap_or(usize::MAX));
        if offset > total {
            return Err(format!("Offset {offset} is past the end: {id} has {total} bytes."));
        }
        let (start, mut piece) = entry.buffer.slice(offset, room_within(self.shown_bytes));
        if start + piece.len() < total {
            end_at_a_line(&mut piece);
        }
        entry.cursor = start + piece.len();

        let mut text = String::new();
        // A smaller step only skips the rest of a character.
        if start - offset >= 4 {
            let limit = limit_advice("tool_output_kept_bytes", self.kept_bytes);
            push_note(
                &mut text,
                format_args!(
                    "Bytes {offset} to {start} are no longer kept, being too long or too old: {limit}. \
                     Run the call again with less output, or send it to a file."
                ),
            );
            text.push('\n');
        }
        text.push_str(&piece);
        if entry.cursor < total {
            let call = format!(r#"job_output {{"id": "{id}", "offset": {}}}"#, entry.cursor);
            push_note(
                &mut text,
                format_args!("{} more bytes. For them, call {call}", total - entry.cursor),
            );
        } else if text.is_empty() {
            push_note(&mut text, if total == 0 { "No output" } else { "No further output" });
        }
        Ok(text)
    }
}

/// Drops a last, partial line, unless that would drop most of the text.
fn end_at_a_line(text: &mut String) {
    if let Some(at) = text.rfind('\n').filter(|&at| at >= text.len() / 2) {
        text.truncate(at + 1);
    }
}

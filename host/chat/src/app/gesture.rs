//! Keeps a held key, a doubled key or a double click from acting twice. The second time would hit
//! whatever has taken the first target's place, which the user has not seen.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyEventKind, MouseEventKind};

/// Longer than the delay before a held key starts to repeat.
const LONGEST_PAUSE: Duration = Duration::from_millis(700);

#[derive(PartialEq)]
enum Press {
    Key(KeyCode),
    Click { column: u16, row: u16 },
    Paste,
}

/// A run of the same press, with no long pause in it.
#[derive(Default)]
pub struct Gesture {
    last: Option<(Press, Instant)>,
    has_acted: bool,
}

impl Gesture {
    /// Whether this input only repeats a press that has acted already.
    pub fn is_echo(&mut self, input: &Event) -> bool {
        let press = match input {
            Event::Key(key) if key.kind != KeyEventKind::Release => Press::Key(key.code),
            Event::Mouse(mouse) if matches!(mouse.kind, MouseEventKind::Down(_)) => {
                Press::Click { column: mouse.column, row: mouse.row }
            }
            Event::Paste(_) => Press::Paste,
            _ => return false,
        };
        let goes_on =
            |(last, at): &(Press, Instant)| *last == press && at.elapsed() < LONGEST_PAUSE;
        self.has_acted &= self.last.as_ref().is_some_and(goes_on);
        self.last = Some((press, Instant::now()));
        self.has_acted
    }

    pub fn note_action(&mut self) {
        self.has_acted = true;
    }
}

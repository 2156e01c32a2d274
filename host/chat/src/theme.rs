//! Only the terminal's own colours, so that its light or dark theme holds.

use ratatui::style::Style;
use sideroom_protocol::Level;
use sideroom_protocol::view::Tone;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const MUTED: Style = Style::new().dim();
pub const ACCENT: Style = Style::new().cyan();
pub const CODE: Style = Style::new().cyan();
pub const LINK: Style = Style::new().underlined();
pub const GOOD: Style = Style::new().green();
pub const WARNING: Style = Style::new().yellow();
pub const DANGER: Style = Style::new().red();
pub const MARKED: Style = Style::new().magenta().underlined();
pub const CHOSEN: Style = Style::new().reversed();

pub fn of_tone(tone: Tone) -> Style {
    match tone {
        Tone::Normal => PLAIN,
        Tone::Muted => MUTED,
        Tone::Primary => ACCENT,
        Tone::Warning => WARNING,
        Tone::Danger => DANGER,
        Tone::Success => GOOD,
    }
}

pub fn of_level(level: Level) -> Style {
    match level {
        Level::Info => PLAIN,
        Level::Warning => WARNING,
        Level::Error => DANGER,
    }
}

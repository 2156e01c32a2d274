//! Scrolling, and loading the earlier messages that it reaches.

use crossterm::event::KeyCode;

use super::App;

#[derive(Default)]
pub struct PanelScroll {
    pub top: usize,
    /// The control that was last scrolled into view.
    pub revealed: Option<String>,
}

impl App {
    pub(super) fn scroll_panel(&mut self, rows: isize) {
        self.panel_scroll.top = self.panel_scroll.top.saturating_add_signed(rows);
    }

    pub(super) fn scroll_with(&mut self, key: KeyCode) {
        while key == KeyCode::Home && self.load_earlier() {}
        let Some(transcript) = self.focused_transcript() else { return };
        match key {
            KeyCode::Home => transcript.scroll_to_start(),
            KeyCode::End => transcript.follow(),
            KeyCode::PageUp => transcript.scroll(-transcript.page()),
            _ => transcript.scroll(transcript.page()),
        }
    }

    pub(super) fn load_what_is_near(&mut self) {
        let sides = self.sides.values_mut().map(|side| &mut side.conversation);
        let loaded = sides.chain([&mut self.main]).try_for_each(|it| {
            let is_wanted = !it.transcript.is_following() && it.transcript.is_near_start();
            if is_wanted { it.load_earlier(&self.host).map(drop) } else { Ok(()) }
        });
        self.or_complain(loaded);
    }

    fn load_earlier(&mut self) -> bool {
        let host = self.host.clone();
        let loaded = self.focused_conversation().map(|it| it.load_earlier(&host));
        loaded.and_then(|loaded| self.or_complain(loaded)) == Some(true)
    }
}

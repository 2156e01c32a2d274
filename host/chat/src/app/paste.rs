//! Pasted text, dropped files and the clipboard's image.

use std::path::PathBuf;

use sideroom_protocol::{Level, Outgoing, TextSource};

use super::{App, Mode};
use crate::clipboard;
use crate::completion::Completion;
use crate::words::fill;

impl App {
    pub(super) fn on_paste(&mut self, text: &str) {
        if let (Some(field), words) = (self.answer_field(), self.words) {
            return self.composer(&field).paste(text.trim_matches(['\r', '\n']), words);
        }
        self.set_mode(Mode::Typing);
        self.completion = Completion::default();
        let (draft, words) = (self.focus_for_text(), self.words);
        let (image, typed) =
            (dropped_image(text), Outgoing::new(self.composer(&draft).text(), TextSource::Typed));
        match (self.focused_pane(), image) {
            (Some(pane), Some(image))
                if pane.is_main() && !self.host.inbox().is_command(&typed) =>
            {
                self.composer(&draft).mention(&image, words)
            }
            (Some(_), _) => self.composer(&draft).paste(text, words),
            (None, _) => self.composer(&draft).paste(text.trim_matches(['\r', '\n']), words),
        }
    }

    pub(super) fn paste_image(&mut self, draft: String) {
        let words = self.words;
        self.run(clipboard::image(), move |app, image| match app.or_complain(image) {
            Some(Some(file)) => app.composer(&draft).paste_image(file, words),
            Some(None) => {
                app.show_toast(Level::Warning, fill(words.no_image, clipboard::reader().0))
            }
            None => {}
        });
    }
}

/// A terminal pastes a dropped file as its path, quoted or escaped for a shell.
fn dropped_image(pasted: &str) -> Option<PathBuf> {
    let path = PathBuf::from(pasted.trim().trim_matches(['\'', '"']).replace("\\ ", " "));
    let extension = path.extension()?.to_str()?.to_lowercase();
    let is_image = ["png", "jpg", "jpeg", "gif", "webp"].contains(&extension.as_str());
    (is_image && path.is_absolute() && path.is_file()).then_some(path)
}

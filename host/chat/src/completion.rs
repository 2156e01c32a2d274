//! What the text before the cursor could become.

use std::path::Path;

use sideroom_core::Host;
use sideroom_protocol::{CommandInfo, Completions, can_precede_mention, expand_home};

const MOST_FOLDERS: usize = 200;

#[derive(Default)]
pub struct Completion {
    /// What a suggestion takes the place of. It ends at the cursor.
    pub typed: String,
    pub suggestions: Vec<Suggestion>,
    pub chosen: usize,
}

pub struct Suggestion {
    pub text: String,
    pub label: String,
    pub description: String,
}

impl Completion {
    pub fn of_command(typed: &str, host: &Host, added: &[CommandInfo]) -> Self {
        let Some(start) = typed.strip_prefix('/') else { return Self::default() };
        if let Some(start) = start.strip_prefix("allow ") {
            return Self::of_consent(start, host);
        }
        let claimed = host.inbox().commands();
        let commands = claimed.iter().chain(added).map(|info| &info.command);
        let suggestions = commands.filter(|it| it.name.starts_with(start)).map(|it| Suggestion {
            text: format!("/{} ", it.name),
            label: format!("/{} {}", it.name, it.usage),
            description: it.description.clone(),
        });
        Self::sorted(typed, suggestions)
    }

    pub fn of_mentions(typed: &str, mentions: Vec<String>) -> Self {
        let suggest = |label: String| Suggestion {
            text: format!("{label} "),
            label,
            description: String::new(),
        };
        Self {
            typed: typed.into(),
            suggestions: mentions.into_iter().map(suggest).collect(),
            chosen: 0,
        }
    }

    pub fn of_plugins(typed: &str, found: Completions) -> Self {
        let suggestions = found.suggestions.into_iter().map(|it| Suggestion {
            text: format!("{} ", it.text),
            label: it.text,
            description: it.description,
        });
        Self { typed: typed.into(), suggestions: suggestions.collect(), chosen: 0 }
    }

    pub fn of_folder(path: &str) -> Self {
        let Some((parent, typed)) = path.rsplit_once('/') else { return Self::default() };
        let entries = expand_home(Path::new(&format!("{parent}/"))).read_dir();
        let folders = entries.into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let is_wanted =
                name.starts_with(typed) && name.starts_with('.') == typed.starts_with('.');
            (is_wanted && name != typed && entry.path().is_dir()).then_some(name)
        });
        let suggest = |name: String| Suggestion {
            text: name.clone(),
            label: name,
            description: String::new(),
        };
        Self::sorted(typed, folders.take(MOST_FOLDERS).map(suggest))
    }

    /// Keeps the suggestions that still fit, so that the list does not flicker during a search.
    pub fn narrow_to(&mut self, typed: &str) {
        let (trigger, part) = typed.split_at(1);
        let (is_same_kind, part) = (self.typed.starts_with(trigger), part.to_lowercase());
        self.suggestions.retain(|it| is_same_kind && it.text.to_lowercase().contains(&part));
        (self.typed, self.chosen) = (typed.into(), 0);
    }

    pub fn choice(&self) -> Option<&Suggestion> {
        self.suggestions.get(self.chosen)
    }

    /// Its id is too long to type.
    fn of_consent(typed: &str, host: &Host) -> Self {
        let waiting = host.plugins().consents().into_iter().filter(|it| it.id.starts_with(typed));
        let suggestions = waiting.map(|it| Suggestion {
            text: it.id.clone(),
            label: it.id,
            description: format!("{} {}", it.name, it.version),
        });
        Self::sorted(typed, suggestions)
    }

    fn sorted(typed: &str, suggestions: impl Iterator<Item = Suggestion>) -> Self {
        let mut suggestions: Vec<_> = suggestions.collect();
        suggestions.sort_by(|one, other| one.text.cmp(&other.text));
        Self { typed: typed.into(), suggestions, chosen: 0 }
    }
}

/// The `@word` that ends `text`. Chinese puts no space before one.
pub fn mention_at_end(text: &str) -> Option<&str> {
    let (before, mention) = text.split_at(text.rfind('@')?);
    (can_precede_mention(before) && !mention.contains(char::is_whitespace)).then_some(mention)
}

/// The word that ends `text`, if it starts with a character that a plugin can claim.
pub fn plugin_word_at_end(text: &str) -> Option<&str> {
    text.rsplit(char::is_whitespace)
        .next()
        .filter(|word| word.starts_with(|it| "#$%&*+:;=?^~".contains(it)))
}

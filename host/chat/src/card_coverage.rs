//! Which stretch of a session's log has its cards, and so which to ask for next.

use std::collections::HashSet;
use std::ops::Range;

use sideroom_protocol::Cards;

#[derive(Default)]
pub struct CardCoverage {
    /// None until the first answer, and once the cards are stale.
    covered: Option<Range<u64>>,
    has_grown: bool,
    is_asking: bool,
    /// The cards have become stale since the running request began.
    is_outdated: bool,
    /// Those that can draw cards.
    plugins: Vec<String>,
    reported: HashSet<String>,
}

impl CardCoverage {
    /// The log has a new entry that may get a card.
    pub fn grow(&mut self) {
        self.has_grown = true;
    }

    /// A message has come. An answer may have overtaken it, and found no place for the cards after it.
    pub fn meet_message(&mut self, id: u64) {
        if let Some(covered) = self.covered.as_mut().filter(|it| it.contains(&id)) {
            covered.end = id;
            self.grow();
        }
    }

    /// With a plugin's name, only if that one draws cards.
    pub fn outdate(&mut self, by: Option<&String>) {
        if self.covered.is_none() || by.is_none_or(|plugin| self.plugins.contains(plugin)) {
            (self.covered, self.is_outdated) = (None, true);
        }
    }

    /// What to ask for now, to have all cards from `first` on. One request runs at a time.
    pub fn next_request(&mut self, first: impl FnOnce() -> u64) -> Option<Range<u64>> {
        let range = match &self.covered {
            _ if self.is_asking => return None,
            None => first()..u64::MAX,
            Some(_) if self.plugins.is_empty() => return None,
            Some(covered) if self.has_grown => covered.end..u64::MAX,
            Some(covered) => Some(first()..covered.start).filter(|it| !it.is_empty())?,
        };
        (self.is_asking, self.has_grown, self.is_outdated) = (true, false, false);
        Some(range)
    }

    /// Returns the answer's errors that are new.
    pub fn take_answer(&mut self, answer: &Cards) -> Vec<String> {
        let Cards { from, before, plugins, errors, .. } = answer;
        (self.is_asking, self.plugins) = (false, plugins.clone());
        if !self.is_outdated {
            let touched = self.covered.take().filter(|it| *from <= it.end && it.start <= *before);
            let joined = touched.map(|it| it.start.min(*from)..it.end.max(*before));
            self.covered = joined.or(Some(*from..*before));
        }
        errors.iter().filter(|error| self.reported.insert((*error).clone())).cloned().collect()
    }
}

//! Results that arrive in any order and leave sorted by path, in bounded memory. What is kept
//! depends only on the results, never on their order.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub struct Found {
    budget: usize,
    bytes: usize,
    lines_by_path: BTreeMap<PathBuf, String>,
}

impl Found {
    pub fn new(budget: usize) -> Self {
        Self { budget, bytes: 0, lines_by_path: BTreeMap::new() }
    }

    pub fn is_full(&self) -> bool {
        self.bytes > self.budget
    }

    /// False once enough has been found that sorts before this path.
    pub fn has_room_for(&self, path: &Path) -> bool {
        !self.is_full()
            || self.lines_by_path.last_key_value().is_some_and(|(last, _)| path < last.as_path())
    }

    pub fn add(&mut self, path: PathBuf, lines: String) {
        self.bytes += lines.len();
        self.lines_by_path.insert(path, lines);
        while let Some(last) = self.lines_by_path.last_entry()
            && self.bytes - last.get().len() > self.budget
        {
            self.bytes -= last.remove().len();
        }
    }

    /// The whole lines that fit, and whether that is all of them.
    pub fn into_text(self) -> (String, bool) {
        let mut text: String = self.lines_by_path.into_values().collect();
        let is_complete = text.len() <= self.budget;
        if !is_complete {
            let last_break = memchr::memrchr(b'\n', &text.as_bytes()[..self.budget]);
            text.truncate(last_break.map_or(0, |at| at + 1));
        }
        (text, is_complete)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_order_of_arrival_gives_the_same_first_lines() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut results: Vec<_> = (10..40)
            .map(|n| (format!("{n}"), format!("{n}\n").repeat(random.usize(1..5))))
            .collect();
        let whole: String = results.iter().map(|(_, lines)| lines.as_str()).collect();
        for budget in 0..whole.len() + 5 {
            random.shuffle(&mut results);
            let mut found = Found::new(budget);
            for (path, lines) in &results {
                if found.has_room_for(Path::new(path)) {
                    found.add(path.into(), lines.clone());
                }
            }
            let expected = &whole[..whole.len().min(budget / 3 * 3)];
            assert_eq!(found.into_text(), (expected.to_owned(), budget >= whole.len()));
        }
    }
}

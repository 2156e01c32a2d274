//! Draws choices and text from bytes, so that random bytes make a plausible case.

use std::ops::Range;

/// Of each width in UTF-8 and UTF-16, and the kinds of white space.
const ORDINARY: [&str; 10] = ["a", "b", " ", "\n", "é", "缓存", "🙂", "\t", "\u{a0}", "\u{3000}"];

/// Gives zeros once it has run out.
pub struct Input<'a>(std::slice::Iter<'a, u8>);

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes.iter())
    }

    pub fn byte(&mut self) -> u8 {
        self.0.next().copied().unwrap_or(0)
    }

    pub fn flag(&mut self) -> bool {
        self.byte() % 2 == 1
    }

    pub fn up_to(&mut self, most: usize) -> usize {
        let high = if most > 255 { self.byte() } else { 0 };
        usize::from(u16::from_be_bytes([high, self.byte()])) % (most + 1)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.up_to(choices.len() - 1)]
    }

    pub fn list<T>(&mut self, most: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.up_to(most)).map(|_| item(self)).collect()
    }

    /// Up to `most` pieces: mostly of `words`, but any character can come.
    pub fn text(&mut self, most: usize, words: &[&str]) -> String {
        let piece = |input: &mut Self| match input.byte() {
            choice @ ..160 if !words.is_empty() => words[usize::from(choice) % words.len()].into(),
            ..232 => input.pick(&ORDINARY).into(),
            232..250 => char::from(input.byte() % 128).into(),
            _ => {
                let code = u32::from_be_bytes([0, input.byte() % 2, input.byte(), input.byte()]);
                char::from_u32(code).into_iter().collect()
            }
        };
        self.list::<String>(most, piece).concat()
    }

    /// Up to `most` bytes of `text`, or a character more.
    pub fn span(&mut self, text: &str, most: usize) -> Range<usize> {
        let start = text.floor_char_boundary(self.up_to(text.len()));
        start..text.ceil_char_boundary(start + self.up_to(most))
    }

    /// `text` with a few spans replaced.
    pub fn damage(&mut self, text: &str, words: &[&str]) -> String {
        let mut text = text.to_owned();
        for _ in 0..self.up_to(3) {
            let span = self.span(&text, 8);
            text.replace_range(span, &self.text(3, words));
        }
        text
    }

    /// `text` cut at up to `most` places. A piece may be empty.
    pub fn pieces<'t>(&mut self, mut text: &'t str, most: usize) -> Vec<&'t str> {
        let mut pieces = self.list(most, |input| {
            let piece;
            (piece, text) = text.split_at(input.span(text, 0).start);
            piece
        });
        pieces.push(text);
        pieces
    }
}

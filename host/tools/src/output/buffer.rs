//! Text of any length in bounded memory: its start and its newest part, addressed by byte offsets
//! that never shift.

#[derive(Debug, Default)]
pub struct Buffer {
    capacity: usize,
    head: String,
    /// Ends at `total`. What lies between `head` and this has been dropped.
    tail: String,
    total: usize,
}

impl Buffer {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, ..Self::default() }
    }

    pub fn push(&mut self, mut text: &str) {
        let head_is_open = self.head.len() == self.total;
        self.total += text.len();
        if head_is_open {
            let fits = text.floor_char_boundary(self.capacity / 2 - self.head.len());
            self.head.push_str(&text[..fits]);
            text = &text[fits..];
        }
        let room = self.capacity - self.head.len();
        if self.tail.len() + text.len() > room {
            // Dropping a good part at once keeps an endless stream's cost linear.
            let kept = room - room / 4;
            let from_tail = kept.saturating_sub(text.len()).min(self.tail.len());
            self.tail.drain(..self.tail.ceil_char_boundary(self.tail.len() - from_tail));
            text = &text[text.ceil_char_boundary(text.len().saturating_sub(kept))..];
        }
        self.tail.push_str(text);
    }

    /// Adds a note on a line of its own.
    pub fn push_note(&mut self, note: &str) {
        let newest = if self.tail.is_empty() { &self.head } else { &self.tail };
        self.push(&super::note_after(newest, note));
    }

    /// Bytes ever pushed.
    pub fn total(&self) -> usize {
        self.total
    }

    /// Bytes in memory.
    pub fn held(&self) -> usize {
        self.head.len() + self.tail.len()
    }

    /// Frees what is held. Later text is still kept, at its true offset.
    pub fn evict(&mut self) {
        (self.head, self.tail) = Default::default();
    }

    /// Up to `most` unbroken bytes, from the first character at or after `offset` that is still
    /// held, and where they start.
    pub fn slice(&self, offset: usize, most: usize) -> (usize, String) {
        let tail_start = self.total - self.tail.len();
        let in_head = self.head.ceil_char_boundary(offset);
        if in_head == self.head.len() {
            let in_tail = self.tail.ceil_char_boundary(offset.saturating_sub(tail_start));
            return (tail_start + in_tail, prefix(&self.tail[in_tail..], most).to_owned());
        }
        let mut text = prefix(&self.head[in_head..], most).to_owned();
        if in_head + text.len() == tail_start {
            text.push_str(prefix(&self.tail, most - text.len()));
        }
        (in_head, text)
    }
}

fn prefix(text: &str, most: usize) -> &str {
    &text[..text.floor_char_boundary(most)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_slice_is_the_original_text_at_its_offset() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let capacity = random.usize(0..80);
            let (mut buffer, mut whole) = (Buffer::new(capacity), String::new());
            for _ in 0..random.usize(1..12) {
                let piece: String = (0..random.usize(0..20))
                    .map(|_| ['a', 'b', 'é', '世', '🙂'][random.usize(..5)])
                    .collect();
                buffer.push(&piece);
                whole.push_str(&piece);
                assert!(buffer.held() <= capacity);
                if whole.len() <= capacity {
                    assert_eq!(buffer.slice(0, usize::MAX), (0, whole.clone()));
                }
                for offset in 0..=whole.len() {
                    let (start, text) = buffer.slice(offset, 9);
                    assert!(start >= offset && text.len() <= 9);
                    assert_eq!(text, whole[start..start + text.len()]);
                    assert!(!text.is_empty() || start == whole.len());
                }
            }
        }
    }
}

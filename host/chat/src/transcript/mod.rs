//! A scrolling list of items. Only those in view are laid out, so its length costs nothing.

mod cards;
mod item;
mod live;
mod marks;
mod messages;
mod pick;
mod tool;

use std::ops::Range;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

pub use self::item::Body;
use self::item::{Item, Look};
use self::tool::Card;
use crate::theme;
use crate::views::Mark;
use crate::words::Words;

pub struct Transcript {
    items: Vec<Item>,
    /// The first row in view. None follows the end.
    top: Option<Position>,
    picked: Option<Picked>,
    is_unfolded: bool,
    /// The marks as plugins gave them.
    given_marks: Arc<[Mark]>,
    /// The same marks, each with its message filled in.
    marks: Vec<Mark>,
    width: usize,
    height: usize,
    words: &'static Words,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    item: usize,
    row: usize,
}

struct Picked {
    item: usize,
    /// In its plain text. None is the whole.
    passage: Option<Range<usize>>,
}

impl Transcript {
    pub fn new(words: &'static Words) -> Self {
        Self {
            items: Vec::new(),
            top: None,
            picked: None,
            is_unfolded: false,
            given_marks: Arc::new([]),
            marks: Vec::new(),
            width: 80,
            height: 20,
            words,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn said_by_user(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter(|item| matches!(item.body, Body::User(_))).map(Item::source)
    }

    pub fn prepend(&mut self, earlier: Transcript) {
        self.insert(0, earlier.items);
    }

    pub fn remove_message(&mut self, id: &str) {
        self.items.retain(|item| item.message.as_deref() != Some(id));
        self.unpick();
        self.place_marks();
    }

    pub fn toggle_folds(&mut self) {
        self.is_unfolded = !self.is_unfolded;
        self.items.iter_mut().for_each(|item| item.is_toggled = false);
        self.forget_layout();
    }

    pub fn is_following(&self) -> bool {
        self.top.is_none()
    }

    /// Whether scrolling or picking could soon run out of items.
    pub fn is_near_start(&mut self) -> bool {
        self.first_in_view().item <= self.height
    }

    pub fn page(&self) -> isize {
        self.height.saturating_sub(2).max(1) as isize
    }

    pub fn scroll(&mut self, rows: isize) {
        let top = self.first_in_view();
        let distance = rows.unsigned_abs();
        let top = if rows < 0 { self.above(top, distance) } else { self.below(top, distance) };
        self.scroll_to(top);
    }

    pub fn scroll_to_start(&mut self) {
        self.scroll_to(Position::default());
    }

    pub fn follow(&mut self) {
        self.top = None;
    }

    /// The first column is kept for the bar beside a picked item.
    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        let width = usize::from(area.width.saturating_sub(2));
        if std::mem::replace(&mut self.width, width) != width {
            self.forget_layout();
        }
        self.height = area.height.into();
        let mut at = self.first_in_view();
        for row in area.rows() {
            let is_picked = self.picked.as_ref().is_some_and(|picked| picked.item == at.item);
            let Some(line) = self.lines(at.item).get(at.row) else { break };
            buffer.set_line(row.x + 1, row.y, line, row.width.saturating_sub(1));
            if is_picked && at.row > 0 {
                buffer.set_string(row.x, row.y, "▌", theme::ACCENT);
            }
            at = self.below(at, 1);
        }
    }

    /// Adds it above whatever is being streamed.
    fn push(&mut self, item: Item) {
        let streamed = self.items.iter().rev().take_while(|it| it.is_streamed).count();
        let index = self.items.len() - if item.is_streamed { 0 } else { streamed };
        self.insert(index, vec![item]);
    }

    /// Changes the newest item that `is_wanted`.
    fn edit(&mut self, is_wanted: impl Fn(&Item) -> bool) -> Option<&mut Item> {
        let item = self.items.iter_mut().rev().find(|item| is_wanted(item))?;
        item.lines = None;
        Some(item)
    }

    fn insert(&mut self, index: usize, items: Vec<Item>) {
        let moved = index..self.items.len();
        let places =
            [self.top.as_mut().map(|it| &mut it.item), self.picked.as_mut().map(|it| &mut it.item)];
        places
            .into_iter()
            .flatten()
            .filter(|it| moved.contains(it))
            .for_each(|it| *it += items.len());
        self.items.splice(index..index, items);
        self.place_marks();
    }

    fn forget_layout(&mut self) {
        self.items.iter_mut().for_each(|item| item.lines = None);
    }

    fn lines(&mut self, index: usize) -> &[Line<'static>] {
        let Some(item) = self.items.get_mut(index) else { return &[] };
        if item.lines.is_none() {
            let picked = self.picked.as_ref().filter(|picked| picked.item == index);
            item.lines = Some(item.lay_out(&Look {
                width: self.width,
                is_unfolded: self.is_unfolded,
                marks: &self.marks,
                selected: picked.and_then(|picked| picked.passage.clone()),
                words: self.words,
            }));
        }
        item.lines.as_deref().unwrap_or_default()
    }

    fn first_in_view(&mut self) -> Position {
        let Some(mut top) = self.top else { return self.last_page() };
        // Folding or a wider window may have shortened the item.
        top.row = top.row.min(self.lines(top.item).len().saturating_sub(1));
        self.scroll_to(top)
    }

    fn scroll_to(&mut self, top: Position) -> Position {
        let last_page = self.last_page();
        self.top = (top < last_page).then_some(top);
        top.min(last_page)
    }

    /// It ends with an empty row.
    fn last_page(&mut self) -> Position {
        self.above(
            Position { item: self.items.len(), row: 0 },
            self.height.saturating_sub(1).max(1),
        )
    }

    fn above(&mut self, mut at: Position, mut rows: usize) -> Position {
        while rows > at.row && at.item > 0 {
            rows -= at.row;
            at = Position { item: at.item - 1, row: self.lines(at.item - 1).len() };
        }
        Position { row: at.row.saturating_sub(rows), ..at }
    }

    fn below(&mut self, mut at: Position, rows: usize) -> Position {
        at.row += rows;
        while at.item < self.items.len() && at.row >= self.lines(at.item).len() {
            at = Position { item: at.item + 1, row: at.row - self.lines(at.item).len() };
        }
        at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_in_view_is_laid_out() {
        let mut transcript = Transcript::new(Words::of("en"));
        for number in 0..5000 {
            transcript.push(Item::new(Body::Answer(format!("answer {number}")), None));
        }
        let mut buffer = Buffer::empty(Rect::new(0, 0, 40, 20));
        transcript.draw(buffer.area, &mut buffer);
        transcript.scroll_to_start();
        transcript.draw(buffer.area, &mut buffer);
        // Ten at each end, and the one that follows the last row.
        assert_eq!(transcript.items.iter().filter(|item| item.lines.is_some()).count(), 21);
    }
}

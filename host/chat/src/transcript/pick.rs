//! Picking an item, or some of its sentences, with the keyboard.

use std::ops::Range;

use ratatui::style::Modifier;
use ratatui::text::Line;
use sideroom_protocol::view::Anchor;

use super::{Body, Item, Picked, Position, Transcript};
use crate::draw::Sheet;
use crate::text::{anchors, passage};

impl Transcript {
    pub fn picked(&self) -> Option<&Item> {
        self.items.get(self.picked.as_ref()?.item)
    }

    /// Picks the last item in view. Returns whether there is one.
    pub fn start_picking(&mut self) -> bool {
        let top = self.first_in_view();
        let bottom = self.below(top, self.height.saturating_sub(2));
        self.pick(bottom.item, None);
        self.picked.is_some()
    }

    pub fn unpick(&mut self) {
        if let Some(item) = self.picked.take().and_then(|picked| self.items.get_mut(picked.item)) {
            item.lines = None;
        }
    }

    pub fn pick_neighbour(&mut self, step: isize) {
        let Some(picked) = &self.picked else { return };
        self.pick(picked.item.saturating_add_signed(step), None);
    }

    /// Steps through the sentences; past either end, the whole is picked again. With `stretches`,
    /// only the passage's end moves.
    pub fn pick_sentence(&mut self, forward: bool, stretches: bool) {
        let Some((Picked { item, passage }, plain)) =
            self.picked.as_ref().zip(self.picked().and_then(Item::plain))
        else {
            return;
        };
        let mut sentences = passage::sentences(&plain).into_iter();
        let next = match (passage, forward, stretches) {
            (None, true, _) => sentences.next(),
            (None, false, _) => sentences.next_back(),
            (Some(now), true, false) => sentences.find(|it| it.start >= now.end),
            (Some(now), false, false) => sentences.rfind(|it| it.end <= now.start),
            (Some(now), true, true) => {
                Some(now.start..sentences.find(|it| it.end > now.end).map_or(now.end, |it| it.end))
            }
            (Some(now), false, true) => {
                let shorter = sentences.rfind(|it| it.end < now.end && it.end > now.start);
                Some(now.start..shorter.map_or(now.end, |it| it.end))
            }
        };
        self.pick(*item, next);
    }

    /// Picks an anchor's passage or, failing that, its message. Returns whether either is here.
    pub fn pick_anchor(&mut self, anchor: &Anchor) -> bool {
        let anchor = &self.with_message(anchor);
        let Some(index) = self.items.iter().rposition(|item| item.holds(anchor)) else {
            return false;
        };
        let plain = self.items[index].plain().unwrap_or_default();
        self.pick(index, anchors::locate(anchor, &plain));
        true
    }

    pub fn toggle_picked(&mut self) {
        let Some(index) = self.picked.as_ref().map(|picked| picked.item) else { return };
        self.items.get_mut(index).into_iter().for_each(|item| item.is_toggled ^= true);
        self.pick(index, None);
    }

    /// Only stored prose can be anchored.
    pub fn picked_anchor(&self) -> Option<Anchor> {
        let (item, passage) = (self.picked()?, self.picked.as_ref()?.passage.clone());
        let plain = item.plain()?;
        anchors::anchor(item.message.as_ref()?, &plain, passage.unwrap_or(0..plain.len()))
    }

    pub fn picked_text(&self) -> Option<String> {
        let is_passage = self.picked.as_ref()?.passage.is_some();
        let passage = self.picked_anchor().filter(|_| is_passage).map(|anchor| anchor.exact);
        let item = self.picked()?;
        let Body::Entry { drawing, .. } = &item.body else {
            return passage.or_else(|| Some(item.source().into()));
        };
        let lines = Sheet::compact(self.words, drawing, self.width).lines;
        Some(lines.iter().map(Line::to_string).collect::<Vec<_>>().join("\n"))
    }

    fn pick(&mut self, index: usize, passage: Option<Range<usize>>) {
        self.unpick();
        let Some(last) = self.items.len().checked_sub(1) else { return };
        let index = index.min(last);
        let item = &mut self.items[index];
        item.lines = None;
        // Text that is still growing has no settled places.
        self.picked = Some(Picked { item: index, passage: passage.filter(|_| !item.is_streamed) });
        self.reveal(index);
    }

    /// Scrolls no further than it takes to show the picked passage, or else the item.
    fn reveal(&mut self, item: usize) {
        let is_chosen = |line: &Line<'_>| {
            line.iter().any(|span| span.style.add_modifier.contains(Modifier::REVERSED))
        };
        let lines = self.lines(item);
        let first = lines.iter().position(is_chosen).unwrap_or(0);
        let last = lines.iter().rposition(is_chosen).unwrap_or(lines.len() - 1);
        let lowest_top = self.above(Position { item, row: last }, self.height.saturating_sub(2));
        let top = self.first_in_view().max(lowest_top).min(Position { item, row: first });
        self.scroll_to(top);
    }
}

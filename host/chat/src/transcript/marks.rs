//! Puts plugins' marks on the messages that hold their passages.

use std::sync::Arc;

use sideroom_protocol::view::Anchor;

use super::Transcript;
use crate::text::anchors;
use crate::views::Mark;

impl Transcript {
    pub fn set_marks(&mut self, marks: &Arc<[Mark]>) {
        self.given_marks = marks.clone();
        self.place_marks();
    }

    /// The marks on the picked message.
    pub fn picked_marks(&self) -> impl Iterator<Item = &Mark> {
        self.marks.iter().filter(|mark| self.picked().is_some_and(|it| it.holds(&mark.anchor)))
    }

    /// Names each mark's message. That can change whenever a message comes or goes.
    pub(super) fn place_marks(&mut self) {
        let place = |mark: &Mark| Mark { anchor: self.with_message(&mark.anchor), ..mark.clone() };
        let marks: Vec<_> = self.given_marks.iter().map(place).collect();
        if self.marks != marks {
            self.marks = marks;
            self.forget_layout();
        }
    }

    /// Fills in the message of an anchor that names none, if a loaded one holds its passage.
    pub(super) fn with_message(&self, anchor: &Anchor) -> Anchor {
        let prose = self.items.iter().rev().filter_map(|it| it.message.clone().zip(it.plain()));
        let message_id = anchor.message_id.clone().or_else(|| anchors::holder(anchor, prose));
        Anchor { message_id, ..anchor.clone() }
    }
}

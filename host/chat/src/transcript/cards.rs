//! Puts the cards that plugins have drawn among the items.

use std::collections::BTreeMap;
use std::ops::Range;

use sideroom_protocol::{Card, CardKind};

use super::{Body, Item, Position, Transcript};
use crate::views::{Panel, PanelId};

impl Transcript {
    /// The log's number for an item that lies a page above those in view, if there is such an item.
    pub fn id_above_view(&self) -> Option<u64> {
        let first_in_view =
            self.top.map_or(self.items.len().saturating_sub(self.height), |it| it.item);
        let above = self.items.get(..first_in_view.saturating_sub(self.height))?;
        above.iter().rev().find_map(Item::place_in_log)
    }

    /// Replaces the cards of a stretch of the log.
    pub fn set_cards(&mut self, within: Range<u64>, cards: Vec<Card>) {
        let mut cards: BTreeMap<_, _> = cards.into_iter().map(|card| (card.id, card)).collect();
        for index in (0..self.items.len()).rev() {
            let item = &mut self.items[index];
            match &mut item.body {
                Body::Tool(card) => {
                    let Some(id) = card.result.filter(|id| within.contains(id)) else { continue };
                    let drawing = cards.remove(&id).map(as_panel);
                    if drawing.is_some() || card.drawing.is_some() {
                        (card.drawing, item.lines) = (drawing, None);
                    }
                }
                Body::Entry { id, drawing } if within.contains(id) => match cards.remove(id) {
                    Some(card) => (*drawing, item.lines) = (as_panel(card), None),
                    None => self.remove(index),
                },
                _ => {}
            }
        }
        // A reader at the very start wants to see what now comes first.
        let at_start = self.top.filter(|top| *top == Position::default());
        cards.into_values().filter(|it| it.kind == CardKind::Entry).for_each(|it| self.place(it));
        self.top = at_start.or(self.top);
    }

    fn place(&mut self, card: Card) {
        let id = card.id;
        let item = Item::new(Body::Entry { id, drawing: as_panel(card) }, None);
        let placed = self.items.iter().enumerate().rev();
        let placed = placed.filter_map(|(index, it)| Some((index, it.place_in_log()?)));
        let first_later = placed.take_while(|(_, place)| *place > id).last();
        match first_later {
            Some((index, _)) => self.insert(index, vec![item]),
            None => self.push(item),
        }
    }

    fn remove(&mut self, index: usize) {
        self.items.remove(index);
        self.picked.take_if(|picked| picked.item == index);
        let places =
            [self.top.as_mut().map(|it| &mut it.item), self.picked.as_mut().map(|it| &mut it.item)];
        places.into_iter().flatten().filter(|it| **it > index).for_each(|it| *it -= 1);
    }
}

fn as_panel(Card { id, plugin, children, .. }: Card) -> Box<Panel> {
    Panel::new("", PanelId { plugin, name: id.to_string() }, String::new(), children).into()
}

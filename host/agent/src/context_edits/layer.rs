//! One plugin's edits to a request. A well-formed input gives a well-formed output. Pure.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use sideroom_api::{Error, Message, Part, Piece, PieceEdit, PieceKind, PluginId, Result, Role};
use sideroom_models::Cached;

use super::SharedMessage;
use super::slot::Slot;
use crate::notices::from_plugin;

const LEFT_OUT: &str = "[A message is left out here.]";

/// The slot of the system text.
const SYSTEM: usize = 0;

#[derive(Clone)]
pub struct Layer {
    plugin: PluginId,
    slots: Vec<Slot>,
    /// Each slot's index, by its number.
    places: HashMap<u64, usize>,
    next_number: u64,
    /// Stands where a removal would leave the model without a message to answer.
    filler: SharedMessage,
}

impl Layer {
    pub fn of(plugin: PluginId) -> Self {
        let filler = Arc::new(Cached::new(Message::from_text(Role::Notice, LEFT_OUT)));
        Self { plugin, slots: Vec::new(), places: HashMap::new(), next_number: 0, filler }
    }

    /// Takes the next request, and keeps the edits to the messages that it still has. Returns whether
    /// any is new.
    pub fn follow(&mut self, messages: Vec<SharedMessage>) -> bool {
        let pairs = self.slots.iter().zip(&messages);
        let common = pairs.take_while(|(slot, it)| Arc::ptr_eq(&slot.input, it)).count();
        let mut moved: HashMap<_, _> = (self.slots.drain(common..))
            .inspect(|slot| _ = self.places.remove(&slot.number))
            .map(|slot| (Arc::as_ptr(&slot.input), slot))
            .collect();
        for message in messages.into_iter().skip(common) {
            let slot = moved.remove(&Arc::as_ptr(&message)).unwrap_or_else(|| {
                self.next_number += 1;
                Slot::new(self.next_number, message)
            });
            self.places.insert(slot.number, self.slots.len());
            self.slots.push(slot);
        }
        // A call or a result that comes back changed must stay out with its other half.
        let mut at = common;
        while at < self.slots.len() {
            let step = self.step_around(at);
            at = step.end;
            self.remove_halves(step);
        }
        self.slots[common..].iter().any(|slot| slot.is_fresh)
    }

    pub fn fresh(&self) -> Vec<Piece> {
        let fresh = (0..self.slots.len()).filter(|at| self.slots[*at].is_fresh);
        fresh.flat_map(|at| self.pieces_of(at)).map(|place| self.piece(place)).collect()
    }

    pub fn pieces(&self, before: Option<&str>, limit: usize) -> Result<Vec<Piece>> {
        let end = before.map_or(Ok((self.slots.len(), 0)), |id| self.locate(id))?;
        let slots = (0..self.slots.len().min(end.0 + 1)).rev();
        let newest_first = slots.flat_map(|at| self.pieces_of(at).rev()).filter(|it| *it < end);
        let mut page: Vec<_> = newest_first.take(limit).map(|place| self.piece(place)).collect();
        page.reverse();
        Ok(page)
    }

    /// An edit to a piece that has been removed does nothing.
    pub fn edit(&mut self, id: &str, edit: PieceEdit) -> Result<()> {
        let (at, part) = self.locate(id)?;
        match edit {
            PieceEdit::Rewrite(text) => self.slots[at].rewrite(part, text),
            PieceEdit::Remove if at == SYSTEM => self.slots[at].rewrite(part, String::new()),
            PieceEdit::Remove => {
                self.slots[at].remove(part);
                self.remove_halves(self.step_around(at));
            }
            PieceEdit::InsertAfter(text) => {
                let last = self.step_around(at).end - 1;
                self.slots[last].insert_after(from_plugin(&self.plugin, None, &text).message);
            }
        }
        Ok(())
    }

    pub fn restore(&mut self) {
        self.slots.iter_mut().for_each(Slot::restore);
    }

    /// Ends the plugin's turn to edit. Returns whether it has changed what had been sent.
    pub fn settle(&mut self) -> bool {
        self.slots.iter_mut().fold(false, |has_revised, slot| slot.settle() | has_revised)
    }

    pub fn output(&self) -> Vec<SharedMessage> {
        let mut output = Vec::with_capacity(self.slots.len());
        let awaits_message = |so_far: &[SharedMessage]| {
            so_far[SYSTEM + 1..].last().is_none_or(|last| last.role == Role::Assistant)
        };
        let mut follows_gap = false;
        for slot in &self.slots {
            let Some(first) = slot.output().first() else {
                follows_gap = true;
                continue;
            };
            if std::mem::take(&mut follows_gap)
                && first.role == Role::Assistant
                && awaits_message(&output)
            {
                output.push(self.filler.clone());
            }
            output.extend_from_slice(slot.output());
        }
        if follows_gap && awaits_message(&output) {
            output.push(self.filler.clone());
        }
        output
    }

    /// The indexes of a piece's slot and part.
    fn locate(&self, id: &str) -> Result<(usize, usize)> {
        let find = || {
            let (number, part) = id.split_once('.')?;
            let (at, part) = (*self.places.get(&number.parse().ok()?)?, part.parse().ok()?);
            (part < self.slots[at].input.parts.len()).then_some((at, part))
        };
        find().ok_or_else(|| {
            Error::NotFound("the context has no such piece; take ids from this request's".into())
        })
    }

    fn pieces_of(&self, at: usize) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.slots[at].parts().map(move |(part, _)| (at, part))
    }

    fn piece(&self, (at, index): (usize, usize)) -> Piece {
        let slot = &self.slots[at];
        let part = slot.part(index).expect("`pieces_of` gives only the parts that are left");
        let (kind, text) = slot.describe(part);
        let tool = call_id(part).and_then(|id| {
            let caller = &self.slots[self.step_around(at).start].input;
            Some(caller.tool_calls().find(|call| call.id == id)?.name.clone())
        });
        let kind = if at == SYSTEM { PieceKind::System } else { kind };
        Piece { id: format!("{}.{index}", slot.number), kind, tool, text: text.into() }
    }

    /// The slots of the message that is no result at or before `at`, and of the results that follow it.
    fn step_around(&self, at: usize) -> Range<usize> {
        let is_result = |slot: &&Slot| slot.input.role == Role::Tool;
        let before = self.slots[..=at].iter().rev().take_while(is_result).count();
        at - before..at + 1 + self.slots[at + 1..].iter().take_while(is_result).count()
    }

    /// Removes each call of a step whose result is removed, and each result whose call is.
    fn remove_halves(&mut self, step: Range<usize>) {
        let step = &mut self.slots[step];
        let removed = step.iter().flat_map(|slot| {
            let parts = slot.input.parts.iter().enumerate();
            parts.filter(|(at, _)| slot.part(*at).is_none()).filter_map(|(_, part)| call_id(part))
        });
        let removed: Vec<_> = removed.map(String::from).collect();
        for slot in step.iter_mut().filter(|_| !removed.is_empty()) {
            let is_half = |part| call_id(part).is_some_and(|id| removed.iter().any(|it| it == id));
            let halves = slot.parts().filter(|(_, part)| is_half(part)).map(|(at, _)| at);
            Vec::from_iter(halves).into_iter().for_each(|at| slot.remove(at));
        }
    }
}

fn call_id(part: &Part) -> Option<&str> {
    match part {
        Part::ToolCall(call) => Some(&call.id),
        Part::ToolResult(result) => Some(&result.call_id),
        _ => None,
    }
}

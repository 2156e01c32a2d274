//! Tells whether two states are alike, reading as little as it can.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::Path;

use crate::TurnLog;
use crate::record::Record;
use crate::state::{Digest, FileState, Stamp, State};

pub(crate) struct Contents {
    /// The turn's own, then those of the later turns.
    logs: Vec<TurnLog>,
    /// A file that one record has not hashed may be hashed or kept by another, with the same stamp.
    known: OnceCell<HashMap<Stamp, (usize, FileState)>>,
}

impl Contents {
    pub fn new(own_then_later: Vec<TurnLog>) -> Self {
        Self { logs: own_then_later, known: OnceCell::new() }
    }

    pub fn log(&self) -> &TurnLog {
        &self.logs[0]
    }

    pub fn are_alike(&self, one: &State, other: &State) -> bool {
        match one.file().zip(other.file()) {
            Some((one, other)) => {
                one.permissions.mode == other.permissions.mode && self.hold_the_same(one, other)
            }
            None => one.looks_like(other),
        }
    }

    pub fn hold_the_same(&self, one: &FileState, other: &FileState) -> bool {
        if one.stamp.bytes != other.stamp.bytes {
            return false;
        }
        if one.stamp == other.stamp && !(one.has_known_content() && other.has_known_content()) {
            return true;
        }
        self.digest(one).is_some_and(|digest| Some(digest) == self.digest(other))
    }

    /// What is at `path`, hashed if that can tell it from one of `others`.
    pub fn look(&self, path: &Path, others: [&State; 2]) -> std::io::Result<State> {
        let mut now = State::at(path)?;
        if let State::File(file) = &mut now {
            let could_differ = |it: &FileState| it.has_known_content() || it.stamp != file.stamp;
            let mut others = others.into_iter().filter_map(State::file);
            if others.any(|other| other.stamp.bytes == file.stamp.bytes && could_differ(other)) {
                file.digest = Digest::at(path);
            }
        }
        Ok(now)
    }

    pub fn digest(&self, file: &FileState) -> Option<Digest> {
        file.digest.or_else(|| {
            let own = file.kept.map(|_| (0, *file));
            let (log, kept) = own.or_else(|| self.known().get(&file.stamp).copied())?;
            kept.digest.or_else(|| Digest::of_reader(self.logs[log].content(&kept).ok()?).ok())
        })
    }

    fn known(&self) -> &HashMap<Stamp, (usize, FileState)> {
        self.known.get_or_init(|| {
            let mut known = HashMap::new();
            for (index, log) in self.logs.iter().enumerate() {
                let (lines, _) = log.read(0).unwrap_or_default();
                for record in lines.into_iter().flat_map(|line| line.records) {
                    if let Record::Touch { before: State::File(file), .. }
                    | Record::Settle { after: State::File(file), .. } = record
                        && file.has_known_content()
                    {
                        known.entry(file.stamp).or_insert((index, file));
                    }
                }
            }
            known
        })
    }
}

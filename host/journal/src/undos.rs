//! A session's undos that can still be redone, oldest first. They are stored in `undos.json`.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::turn_log::if_present;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Undos {
    /// How many there have ever been.
    count: u32,
    pub stack: Vec<Undo>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Undo {
    pub number: u32,
    /// The name of the turn's log.
    pub turn: String,
    pub stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Undoing,
    /// Some of the turn's paths are back.
    PartlyUndone,
    /// All of the turn's log before this byte is dealt with. A job may have added more.
    Undone(u64),
    Redoing,
}

impl Undos {
    pub fn load(folder: &Path) -> io::Result<Self> {
        // Only a power cut can leave it unreadable. The logs still tell what is left to undo.
        let stored = if_present(fs::read(file(folder)))?;
        let restarted = || Self { count: fastrand::u32(1 << 20..1 << 31), stack: Vec::new() };
        Ok(stored.map_or_else(Self::default, |it| {
            serde_json::from_slice(&it).unwrap_or_else(|_| restarted())
        }))
    }

    /// Returns the number of the undo of this turn that was cut off, or else of a new one.
    pub fn begin(&mut self, turn: &str) -> u32 {
        if !self.is_unfinished(turn) {
            self.count += 1;
            self.stack.push(Undo { number: self.count, turn: turn.into(), stage: Stage::Undoing });
        }
        self.stack[self.stack.len() - 1].number
    }

    pub fn is_unfinished(&self, turn: &str) -> bool {
        self.stack.last().is_some_and(|last| last.turn == turn && last.stage == Stage::Undoing)
    }

    /// The number of the turn's last whole undo, and the byte up to which that dealt with its log.
    pub fn last_whole(&self, turn: &str) -> Option<(u32, u64)> {
        self.stack.iter().rev().find_map(|undo| match undo.stage {
            Stage::Undone(end) if undo.turn == turn => Some((undo.number, end)),
            _ => None,
        })
    }

    /// Gives the last undo this stage, or drops it, and stores that.
    pub fn advance(&mut self, folder: &Path, stage: Option<Stage>) -> io::Result<()> {
        let last = self.stack.pop();
        self.stack.extend(last.zip(stage).map(|(undo, stage)| Undo { stage, ..undo }));
        let fresh = file(folder).with_extension("new");
        fs::write(&fresh, serde_json::to_vec(self)?)?;
        fs::rename(fresh, file(folder))
    }
}

fn file(folder: &Path) -> PathBuf {
    folder.join("undos.json")
}

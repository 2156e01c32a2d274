//! The journal's folder. It has a folder for each session, which has a log for each turn that has
//! changed something, named by the turn's place and its id.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sideroom_api::{Error, Limits, LockedFile, Result, Revert, RevertOptions, RevertPlan};

use crate::record::{Line, Record};
use crate::recording::Writer;
use crate::reverting::{Contents, Plan, Replay, patch, restore};
use crate::turn_log::if_present;
use crate::undos::{Stage, Undos};
use crate::{Coverage, TurnLog, sweep};

/// How long to wait for a recorder that is about to settle, as one does just after its host is killed.
const SETTLING: Duration = Duration::from_secs(2);
const PATCH_BYTES: usize = 512 * 1024;

#[derive(Clone)]
pub struct Journal {
    pub(crate) folder: PathBuf,
    pub(crate) most_bytes: u64,
    most_file_bytes: u64,
}

/// Its methods block.
#[derive(Clone)]
pub struct SessionJournal {
    journal: Journal,
    folder: PathBuf,
}

/// A plan, with what it takes to carry it out.
struct Prepared {
    plan: Plan,
    contents: Contents,
    loose_ends: Vec<(Option<u32>, Record)>,
    /// How much of the log it has read.
    end: u64,
}

impl Journal {
    pub fn new(folder: PathBuf, limits: &Limits) -> Self {
        Self {
            folder,
            most_bytes: limits.journal_bytes,
            most_file_bytes: limits.journal_file_bytes,
        }
    }

    pub fn session(&self, id: impl AsRef<Path>) -> SessionJournal {
        SessionJournal { journal: self.clone(), folder: self.folder.join(id) }
    }

    /// Counts a turn that has ended against the limit, and drops the oldest turns if need be.
    pub fn account_for(&self, log: &TurnLog) {
        // The next turn tries again.
        let _ = sweep::after_adding(self, log.bytes());
    }
}

impl SessionJournal {
    /// The log for a turn that comes after all others. It has no file until something is recorded.
    pub fn next_turn(&self, turn: &str) -> io::Result<TurnLog> {
        self.turn_at(self.logs()?.last().map_or(0, |(place, _)| place + 1).max(0), turn)
    }

    pub(crate) fn turn_at(&self, place: i64, turn: &str) -> io::Result<TurnLog> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        Ok(self.log(&format!("{place}_{turn}")))
    }

    /// The ids of the turns that have a log, newest first.
    pub fn turns(&self) -> Result<Vec<String>> {
        Ok(self.logs().map_err(unusable)?.iter().rev().map(|(_, log)| id_of(log)).collect())
    }

    pub fn erase(&self) -> Result<()> {
        // A job that is being ended may still add a file.
        let erase = || if_present(fs::remove_dir_all(&self.folder)).map(drop);
        erase().or_else(|_| erase()).map_err(unusable)
    }

    /// What [`SessionJournal::revert`] would do. None if there is nothing to redo.
    pub fn plan(&self, revert: &Revert, coverage: &Coverage) -> Result<Option<RevertPlan>> {
        let undos = self.undos()?;
        Ok(self
            .prepare(revert, coverage, &undos, false)?
            .map(|mut prepared| describe(&mut prepared, &undos)))
    }

    /// Paths inside `workspace` are given from there.
    pub fn patch(&self, revert: &Revert, coverage: &Coverage, workspace: &Path) -> Result<String> {
        let prepared = self.prepare(revert, coverage, &self.undos()?, false)?;
        Ok(prepared
            .map(|it| patch(&it.plan, &it.contents, workspace, PATCH_BYTES))
            .unwrap_or_default())
    }

    /// Changes nothing unless the options allow all that the plan meets. Returns that plan.
    pub fn revert(
        &self,
        revert: &Revert,
        coverage: &Coverage,
        options: RevertOptions,
    ) -> Result<RevertPlan> {
        let _alone = self.lock()?;
        let mut undos = self.undos()?;
        let nothing = || Error::NotFound("there is no undo to take back".into());
        let mut prepared =
            self.prepare(revert, coverage, &undos, options.overwrite_edits)?.ok_or_else(nothing)?;
        let described = describe(&mut prepared, &undos);
        check(&described, options)?;

        let Prepared { plan, contents, loose_ends, end } = prepared;
        let log = contents.log();
        let (number, under_way, done) = match revert {
            Revert::Undo { path, .. } => {
                let done = if path.is_some() || plan.may_reveal_more() {
                    Stage::PartlyUndone
                } else {
                    Stage::Undone(end)
                };
                (undos.begin(&log.name()), Stage::Undoing, Some(done))
            }
            Revert::Redo => (undos.stack[undos.stack.len() - 1].number, Stage::Redoing, None),
        };
        let bytes_before = log.bytes();
        for (undo, record) in loose_ends {
            let mut writer = Writer::new(log.unlimited(), undo);
            writer.push(record);
            writer.flush().map_err(unusable)?;
        }
        undos.advance(&self.folder, Some(under_way)).map_err(unusable)?;
        restore(plan, &contents, coverage, number).map_err(|error| {
            Error::Other(format!("it stopped part of the way, at {error}. See to that and try again, which does the rest"))
        })?;
        undos.advance(&self.folder, done).map_err(unusable)?;
        let _ = sweep::after_adding(&self.journal, log.bytes().saturating_sub(bytes_before));
        Ok(described)
    }

    /// Oldest first, each with its place.
    pub(crate) fn logs(&self) -> io::Result<Vec<(i64, TurnLog)>> {
        let mut logs = Vec::new();
        for entry in if_present(self.folder.read_dir())?.into_iter().flatten() {
            let name = entry?.file_name();
            let Some(name) = name.to_str().and_then(|name| name.strip_suffix(".log")) else {
                continue;
            };
            let place = name.split_once('_').and_then(|(place, _)| place.parse::<i64>().ok());
            logs.extend(place.map(|place| (place, self.log(name))));
        }
        logs.sort_by(|one, other| (one.0, &one.1.stem).cmp(&(other.0, &other.1.stem)));
        Ok(logs)
    }

    fn log(&self, name: &str) -> TurnLog {
        let Journal { most_bytes, most_file_bytes, .. } = self.journal;
        TurnLog { stem: self.folder.join(name), most_bytes: most_bytes / 2, most_file_bytes }
    }

    /// Without those whose turns have been dropped.
    fn undos(&self) -> Result<Undos> {
        let mut undos = Undos::load(&self.folder).map_err(unusable)?;
        undos.stack.retain(|undo| self.log(&undo.turn).records().exists());
        Ok(undos)
    }

    fn prepare(
        &self,
        revert: &Revert,
        coverage: &Coverage,
        undos: &Undos,
        overwrites_edits: bool,
    ) -> Result<Option<Prepared>> {
        let logs = self.logs().map_err(unusable)?.into_iter().map(|(_, log)| log);
        let (logs, redone, only): (Vec<_>, _, _) = match (revert, undos.stack.last()) {
            (Revert::Undo { turn, path }, _) => {
                (logs.skip_while(|log| id_of(log) != *turn).collect(), None, path.as_deref())
            }
            (Revert::Redo, Some(undo)) => {
                (logs.skip_while(|log| log.name() != undo.turn).collect(), Some(undo.number), None)
            }
            (Revert::Redo, None) => return Ok(None),
        };
        let unknown = || Error::NotFound("the journal has no such turn".into());
        let whole = undos
            .last_whole(&logs.first().ok_or_else(unknown)?.name())
            .filter(|_| redone.is_none());
        let counts = |line: &Line| match redone {
            Some(number) => line.undo == Some(number),
            None => whole.is_none_or(|(number, _)| line.undo != Some(number)),
        };
        let (contents, started) = (Contents::new(logs), Instant::now());
        loop {
            let is_being_written = contents.log().is_being_written();
            let (lines, end) =
                contents.log().read(whole.map_or(0, |(_, end)| end)).map_err(unusable)?;
            let mut replay = Replay::of(lines.into_iter().filter(counts), &contents);
            if is_being_written && replay.has_loose_ends() && started.elapsed() < SETTLING {
                std::thread::sleep(Duration::from_millis(25));
                continue;
            }
            let loose_ends = replay.tie_loose_ends(&contents);
            let plan = Plan::new(replay, &contents, coverage, only, overwrites_edits);
            return Ok(Some(Prepared { plan, contents, loose_ends, end }));
        }
    }

    fn lock(&self) -> Result<Option<LockedFile>> {
        let Some(folder) = if_present(File::open(&self.folder)).map_err(unusable)? else {
            return Ok(None);
        };
        match folder.try_lock() {
            Err(fs::TryLockError::WouldBlock) => {
                Err(Error::Conflict("another undo or redo is under way".into()))
            }
            _ => Ok(Some(LockedFile(folder))),
        }
    }
}

fn describe(Prepared { plan, contents, .. }: &mut Prepared, undos: &Undos) -> RevertPlan {
    plan.set_obstacles_aside();
    RevertPlan { is_unfinished: undos.is_unfinished(&contents.log().name()), ..plan.describe() }
}

fn check(plan: &RevertPlan, options: RevertOptions) -> Result<()> {
    let uncertain = plan.steps.iter().find(|step| step.is_uncertain && !options.include_uncertain);
    let why = match (plan.obstacles.first().filter(|_| !options.skip_obstacles), uncertain) {
        (Some(obstacle), _) => obstacle.to_string(),
        (_, Some(step)) => format!("{} may have been changed by someone else", step.path.display()),
        _ => return Ok(()),
    };
    Err(Error::Conflict(format!("nothing was changed: {why}")))
}

fn id_of(log: &TurnLog) -> String {
    log.name().split_once('_').map(|(_, id)| id.into()).unwrap_or_default()
}

fn unusable(error: io::Error) -> Error {
    Error::Other(format!(
        "cannot use the journal ({error}); check that the disk of Sideroom's home has room, and that you may write there"
    ))
}

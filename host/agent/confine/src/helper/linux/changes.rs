//! Turns one command's file calls into records.
//!
//! The listener hears of a call before it is made, and never how it went or what is then written. So
//! each path is looked at again once its call has returned and its file is closed.

use std::collections::{HashMap, HashSet};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::fs::OFlags;
use sideroom_journal::{Effect, PendingMove, Recorder, Spot};

use super::caller::Caller;
use super::file_calls::{Action, FileCall};

/// A thread that is still busy after this long has gone on to other work.
const LONGEST_CALL: Duration = Duration::from_secs(2);
/// A command that never pauses has its paths settled once they are this old.
const LONGEST_UNSETTLED: Duration = Duration::from_secs(2);
/// libc does not name it.
const F_SETSIG: libc::c_int = 10;

pub struct Changes {
    recorder: Recorder,
    /// By thread, the paths of its last call, which may not have returned.
    last_calls: HashMap<u32, (Instant, Vec<PathBuf>)>,
    moves: Vec<(u32, PendingMove)>,
    /// The threads that have touched a recorded path.
    changers: HashSet<u32>,
    gaps: Vec<&'static str>,
}

impl Changes {
    pub fn new(recorder: Recorder) -> Self {
        let (last_calls, moves, changers, gaps) = Default::default();
        Self { recorder, last_calls, moves, changers, gaps }
    }

    /// `spots` are where the call's names lead.
    pub fn before(&mut self, thread: u32, call: &FileCall, mut spots: Vec<Spot>) {
        self.last_calls.remove(&thread);
        if !self.moves.is_empty() {
            self.close_moves(|pending| spots.iter().any(|spot| pending.bears_on(spot.path())));
            spots = call.resolve().unwrap_or_default();
        }
        let recorder = &mut self.recorder;
        match (call.action, &spots[..]) {
            (Action::Change(effect), [spot]) if recorder.before(spot, effect) => {
                _ = self.changers.insert(thread)
            }
            (Action::Link, [from, to]) => {
                // A write through the new name will change the old one's file too.
                recorder.before(from, Effect::Rewrite);
                recorder.before(to, Effect::Create);
            }
            (Action::Exchange, [one, other]) => recorder.before_exchange(one, other),
            (Action::Rename, [from, to]) => {
                if self.changers.contains(&thread) {
                    recorder.note_if_switch(from.path(), to.path());
                }
                self.moves.extend(recorder.before_move(from, to).map(|pending| (thread, pending)));
            }
            _ => return,
        }
        if self.has_unsettled() {
            self.last_calls.insert(
                thread,
                (Instant::now(), spots.iter().map(|spot| spot.path().into()).collect()),
            );
        }
    }

    /// Says once that changes are missing, and why.
    pub fn note_gap(&mut self, why: &'static str) {
        if !self.gaps.contains(&why) {
            self.gaps.push(why);
            self.recorder.note_gap(why);
        }
    }

    pub fn has_unsettled(&self) -> bool {
        self.recorder.has_unsettled() || !self.moves.is_empty()
    }

    /// Settles what the command has finished with. Unless it `is_quiet`, that would hold it up.
    pub fn settle(&mut self, is_quiet: bool) {
        self.last_calls.retain(|thread, (at, _)| may_be_in_call(*thread, *at));
        self.close_moves(|_| false);
        let (now, last_calls) = (Instant::now(), &self.last_calls);
        self.recorder.settle(|path, touched_at| {
            (is_quiet || now - touched_at > LONGEST_UNSETTLED)
                && !last_calls.values().flat_map(|(_, paths)| paths).any(|it| path.starts_with(it))
                && !may_be_open_for_writing(path)
        });
    }

    /// Call this once all of the command's processes are gone.
    pub fn end(mut self) -> Recorder {
        self.last_calls.clear();
        self.close_moves(|_| false);
        self.recorder
    }

    /// Records the outcome of each rename that has one, and waits for those that are `needed`.
    fn close_moves(&mut self, is_needed: impl Fn(&PendingMove) -> bool) {
        for (thread, pending) in std::mem::take(&mut self.moves) {
            let began = self.last_calls.get(&thread).map(|(at, _)| *at);
            let is_open =
                || !pending.has_happened() && began.is_some_and(|at| may_be_in_call(thread, at));
            while is_needed(&pending) && is_open() {
                std::thread::sleep(Duration::from_micros(100));
            }
            if is_open() {
                self.moves.push((thread, pending));
            } else {
                let has_happened = pending.has_happened();
                self.recorder.after_move(pending, has_happened);
            }
        }
    }
}

fn may_be_in_call(thread: u32, began: Instant) -> bool {
    began.elapsed() < LONGEST_CALL && Caller(thread).is_busy()
}

/// The kernel grants a lease for reading only while nobody has the file open for writing.
#[allow(unsafe_code)]
fn may_be_open_for_writing(path: &Path) -> bool {
    let Some(spot) = Spot::find(path).ok().flatten().filter(Spot::is_file) else { return false };
    let Ok(file) = spot.open(OFlags::RDONLY) else { return true };
    // SAFETY: both take an integer. Whoever opens the file before we close it has a signal sent to us,
    // and the first call picks one that does nothing.
    unsafe {
        libc::fcntl(file.as_raw_fd(), F_SETSIG, libc::SIGURG) != 0
            || libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_RDLCK) != 0
    }
}

//! Turns one command's file calls into records.
//!
//! The listener hears of a call before it is made, and never how it went or what is then written. So
//! each path is looked at again once its call has returned and its file is closed.

use std::collections::{HashMap, HashSet};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::fs::OFlags;
use sideroom_journal::{Effect, Finder, PendingMove, Recorder, Spot, Unsettled};

use super::caller::Caller;
use super::file_calls::{Action, FileCall};
use crate::git;

/// A thread that still runs after this long has gone on to other work.
const LONGEST_CALL: Duration = Duration::from_secs(2);
/// libc does not name it.
const F_SETSIG: libc::c_int = 10;

pub struct Changes {
    recorder: Recorder,
    /// By thread. Each may not have returned yet.
    last_calls: HashMap<u32, LastCall>,
    moves: Vec<(u32, PendingMove)>,
    /// The threads that have touched a recorded path.
    changers: HashSet<u32>,
    gaps: Vec<&'static str>,
}

struct LastCall {
    held_up: libc::seccomp_notif,
    at: Instant,
    spots: Vec<PathBuf>,
}

impl LastCall {
    fn may_be_under_way(&self) -> bool {
        self.at.elapsed() < LONGEST_CALL && Caller::of(&self.held_up).may_be_in(&self.held_up.data)
    }
}

impl Changes {
    pub fn new(recorder: Recorder) -> Self {
        let (last_calls, moves, changers, gaps) = Default::default();
        Self { recorder, last_calls, moves, changers, gaps }
    }

    /// `spots` are where the call's names lead.
    pub fn before(
        &mut self,
        held_up: &libc::seccomp_notif,
        call: &FileCall,
        mut spots: Vec<Spot>,
        finder: &mut Finder,
    ) {
        let thread = held_up.pid;
        self.last_calls.remove(&thread);
        if !self.moves.is_empty() {
            self.close_moves(|pending| spots.iter().any(|spot| pending.bears_on(spot.path())));
            *finder = Finder::default();
            spots = call.resolve(finder).unwrap_or_default();
        }
        let recorder = &mut self.recorder;
        match (call.action, &spots[..]) {
            (Action::Change(Effect::Remove), [spot]) if destroys_history(thread, spot) => {
                recorder.before_removing_history(spot)
            }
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
                recorder.note_if_switch(from.path(), to.path(), self.changers.contains(&thread));
                self.moves.extend(recorder.before_move(from, to).map(|pending| (thread, pending)));
            }
            _ => return,
        }
        if self.has_unsettled() {
            let spots = spots.iter().map(|spot| spot.path().into()).collect();
            self.last_calls
                .insert(thread, LastCall { held_up: *held_up, at: Instant::now(), spots });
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

    /// The paths that were last touched a while ago, by a call that has returned.
    pub fn ready_to_settle(&mut self, touched_before: Instant) -> Unsettled {
        self.last_calls.retain(|_, call| call.at > touched_before || call.may_be_under_way());
        self.close_moves(|_| false);
        let in_calls = || self.last_calls.values().flat_map(|call| &call.spots);
        self.recorder
            .unsettled(|path, at| at < touched_before && !in_calls().any(|it| path.starts_with(it)))
    }

    pub fn settle(&mut self, looked_at: Unsettled) {
        // A rename that began meanwhile may have been half seen.
        let is_sound = |path: &Path| !self.moves.iter().any(|(_, pending)| pending.bears_on(path));
        self.recorder.settle(looked_at, is_sound);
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
            let call = self.last_calls.get(&thread);
            let is_open =
                || !pending.has_happened() && call.is_some_and(LastCall::may_be_under_way);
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

fn destroys_history(thread: u32, spot: &Spot) -> bool {
    let removed = spot.path();
    // A command could make one of git's controls and remove it, for an undo to put in place.
    !git::is_temporary(removed)
        && removed.iter().any(|part| part == ".git")
        && (spot.is_folder() || !git::is_named_like_a_control(removed))
        && !Caller::with_id(thread).is_git()
}

/// The kernel grants a lease for reading only while nobody has the file open for writing.
#[allow(unsafe_code)]
pub fn may_be_open_for_writing(spot: &Spot) -> bool {
    let Ok(file) = spot.open(OFlags::RDONLY) else { return true };
    // SAFETY: both take an integer. Whoever opens the file before we close it has a signal sent to us,
    // and the first call picks one that does nothing.
    unsafe {
        libc::fcntl(file.as_raw_fd(), F_SETSIG, libc::SIGURG) != 0
            || libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_RDLCK) != 0
    }
}

//! Follows, in the keeper, the changes to files that the running command makes.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use sideroom_journal::{Finder, Recorder};

use super::caller::Caller;
use super::changes::{Changes, may_be_open_for_writing};
use super::file_calls::{FileCall, Operation, is_impatient_open};
use super::notify::{Notifier, Verdict};
use super::reports::Reports;
use super::repositories::Repositories;
use super::writes::{Writes, moves_folder};
use super::{listener, seccomp};
use crate::attempt::Host;
use crate::handover;
use crate::layout::Layout;
use crate::protocol::{self, Sandbox, Setup, Unsearched};

/// A path is settled this soon after its call, so that what the user does next is not taken for the
/// command's. The wait doubles for as long as a file stays open.
const SHORTEST_WAIT: Duration = Duration::from_millis(2);
const LONGEST_WAIT: Duration = Duration::from_millis(250);

const FOREIGN_PROGRAM: &str = "The turn ran a 32-bit program, whose changes are unknown";
const HIDDEN_PROGRAM: &str =
    "The turn ran a program that hides its calls, so its changes are unknown";
const TOO_DEEP: &str = "The turn changed files whose paths are too long to be recorded";

pub struct Watcher {
    shared: Arc<Shared>,
}

pub struct Shared {
    pub layout: Arc<Layout>,
    pub reports: Arc<Reports>,
    pub is_landlock: bool,
    state: Mutex<State>,
    has_work: Condvar,
    has_looked: Condvar,
}

#[derive(Default)]
struct State {
    writes: Option<Writes>,
    /// Those of the running command, if it has a journal.
    changes: Option<Changes>,
    repositories: Option<Repositories>,
    last_call: Option<Instant>,
    /// The settling thread waits long, or for good, unless it is woken.
    is_dozing: bool,
    /// The settling thread is at the disk, where it holds a lease on each file for a moment.
    is_looking: bool,
}

/// What a burst of one thread's calls can share.
pub struct Recent {
    caller: Caller,
    finder: Finder,
    since: Instant,
}

impl Recent {
    pub fn new(thread: u32) -> Self {
        Self { caller: Caller::with_id(thread), finder: Finder::default(), since: Instant::now() }
    }
}

/// In the runner: filters this thread and what it starts, and gives the listener to the keeper. None
/// where the system allows no listener, or would not let one read a caller's memory.
pub fn hand_over(
    keeper: &UnixStream,
    layout: &Layout,
    is_landlock: bool,
    brokered: &[i64],
) -> io::Result<Option<Notifier>> {
    let scope = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    let can_read = Caller::with_id(std::process::id()).read(scope.as_ptr() as u64, 0).is_ok();
    if !can_read || !matches!(scope.trim(), "" | "0" | "1") {
        return Ok(None);
    }
    let program = seccomp::listened(layout, is_landlock, brokered).map_err(io::Error::other)?;
    let Ok(notifier) = Notifier::install(&program) else { return Ok(None) };
    handover::send(keeper, &[notifier.0.as_fd()])?;
    protocol::send(keeper, &brokered)?;
    Ok(Some(notifier))
}

impl Watcher {
    /// Also returns the runner's end of their socket. None if that runner will have no filter.
    pub fn start(
        Setup { sandbox, layout, .. }: &Setup,
        attempts: Option<&OwnedFd>,
    ) -> io::Result<Option<(Self, OwnedFd)>> {
        if *sandbox == Sandbox::None {
            return Ok(None);
        }
        let host = attempts.map(OwnedFd::try_clone).transpose()?.map(|socket| Host(socket.into()));
        let (layout, reports) = (Arc::new(layout.clone()), Arc::new(Reports::new(host)));
        let is_landlock = *sandbox == Sandbox::Landlock;
        let (state, has_work, has_looked) = Default::default();
        let watcher = Self {
            shared: Arc::new(Shared { layout, reports, is_landlock, state, has_work, has_looked }),
        };
        let (runner, theirs) = UnixStream::pair()?;
        let [listening, settling] = [watcher.shared.clone(), watcher.shared.clone()];
        thread::Builder::new().spawn(move || listener::listen(listening, runner))?;
        thread::Builder::new().spawn(move || settling.keep_settling())?;
        // A plain duplicate stays open in the runner.
        Ok(Some((watcher, rustix::io::dup(theirs)?)))
    }

    pub fn begin(&self, recorder: Option<Recorder>, unsearched: Option<Unsearched>) {
        let Shared { layout, reports, is_landlock, state, .. } = &*self.shared;
        let mut state = state.lock();
        reports.begin_command();
        state.writes = Some(Writes::new(layout.clone(), reports.clone(), *is_landlock));
        state.changes = recorder.map(Changes::new);
        state.repositories = unsearched.map(|it| Repositories::new(layout.clone(), it));
    }

    /// Adds to `notes` what had to be put back.
    pub fn end(&self, notes: &mut Vec<String>) -> Option<Recorder> {
        let mut state = self.shared.state.lock();
        let recorder = state.changes.take().map(Changes::end);
        notes.extend(state.repositories.take().into_iter().flat_map(Repositories::put_back));
        recorder
    }
}

impl Shared {
    /// Lets the running command change a guarded file.
    pub fn approve(&self, path: PathBuf) {
        self.state
            .lock()
            .writes
            .iter_mut()
            .zip([path])
            .for_each(|(writes, path)| _ = writes.approved.insert(path));
    }

    /// For a call that can change a file.
    pub fn judge_and_record(&self, call: &libc::seccomp_notif, recent: &mut Recent) -> Verdict {
        let mut state = self.state.lock();
        self.has_looked
            .wait_while(&mut state, |state| state.is_looking && is_impatient_open(&call.data));
        let state = &mut *state;
        let is_chdir = i64::from(call.data.nr) == libc::SYS_fchdir;
        if recent.caller.id != call.pid || is_chdir || recent.since.elapsed() > SHORTEST_WAIT {
            *recent = Recent::new(call.pid);
        }
        let read = match FileCall::read(call, &recent.caller) {
            _ if super::native_number(&call.data).is_none() => Err(FOREIGN_PROGRAM),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Err(HIDDEN_PROGRAM),
            Err(error) if error.kind() == io::ErrorKind::InvalidFilename => Err(TOO_DEEP),
            // With a bad pointer or descriptor, the call fails too.
            read => Ok(read.ok().flatten()),
        };
        let file_call = read.unwrap_or_else(|why| {
            state.changes.iter_mut().for_each(|changes| changes.note_gap(why));
            None
        });
        let Some(mut file_call) = file_call else { return Verdict::Pass };
        let named = file_call.last_name();
        let Some(spots) = file_call.resolve_for(&recent.caller, &self.layout, &mut recent.finder)
        else {
            return Verdict::Pass;
        };
        let verdict = state
            .writes
            .as_mut()
            .map_or(Verdict::Pass, |it| it.judge(&recent.caller, &file_call, &named, &spots));
        if !matches!(verdict, Verdict::Pass) || matches!(file_call.operation, Operation::Bind(_)) {
            recent.finder = Finder::default();
            return verdict;
        }
        let moves_folder = moves_folder(&file_call, &spots);
        if moves_folder {
            // It may be the caller's working folder.
            recent.caller = Caller::of(call);
        }
        if let Some(repositories) = &mut state.repositories {
            spots.iter().for_each(|spot| repositories.before(spot, moves_folder));
        }
        let Some(changes) = &mut state.changes else { return verdict };
        changes.before(call, &file_call, spots, &mut recent.finder);
        state.last_call = Some(Instant::now());
        if state.is_dozing && changes.has_unsettled() {
            state.is_dozing = false;
            self.has_work.notify_one();
        }
        verdict
    }

    /// Looks at the disk with the state unlocked, so that the command goes on meanwhile.
    fn keep_settling(&self) {
        let (mut state, mut wait) = (self.state.lock(), SHORTEST_WAIT);
        loop {
            let has_work = state.changes.as_ref().is_some_and(Changes::has_unsettled);
            state.is_dozing = !has_work || wait > SHORTEST_WAIT;
            if !has_work {
                self.has_work.wait(&mut state);
            }
            if !has_work || !self.has_work.wait_for(&mut state, wait).timed_out() {
                wait = SHORTEST_WAIT;
                continue;
            }
            let a_moment_ago = Instant::now() - SHORTEST_WAIT;
            let is_quiet = state.last_call.is_none_or(|at| at < a_moment_ago);
            wait = if is_quiet { LONGEST_WAIT.min(wait * 2) } else { SHORTEST_WAIT };
            let Some(mut ready) = state.changes.as_mut().map(|it| it.ready_to_settle(a_moment_ago))
            else {
                continue;
            };
            state.is_looking = true;
            MutexGuard::unlocked(&mut state, || ready.look(is_quiet, may_be_open_for_writing));
            state.is_looking = false;
            self.has_looked.notify_one();
            if let Some(changes) = &mut state.changes {
                changes.settle(ready);
            }
        }
    }
}

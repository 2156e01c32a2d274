//! Hears, in the keeper, of each call that the runner's filter holds up.
//!
//! A process can have only one listener. So this one records the calls that can change a file and lets
//! them through, and passes those that the broker must make back into the sandbox. It refuses no change:
//! the sandbox still does all the confining.

use std::io::{self, BufReader};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use rustix::io::Errno;
use sideroom_journal::{Finder, Recorder, Spot};

use super::caller::Caller;
use super::changes::{Changes, may_be_open_for_writing};
use super::file_calls::{Action, CHANGES_OF_FOLDER, FileCall, is_impatient_open};
use super::notify::{self, Notifier};
use super::repositories::Repositories;
use super::seccomp;
use crate::handover;
use crate::layout::Layout;
use crate::protocol::{self, Sandbox, Setup, Unsearched};

/// A path is settled this soon after its call, so that what the user does next is not taken for the
/// command's. The wait doubles for as long as a file stays open.
const SHORTEST_WAIT: Duration = Duration::from_millis(2);
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// As `AUDIT_ARCH_*` has it in each number of a 64-bit architecture.
const IS_64_BIT: u32 = 0x8000_0000;

const FOREIGN_PROGRAM: &str = "The turn ran a 32-bit program, whose changes are unknown";
const HIDDEN_PROGRAM: &str =
    "The turn ran a program that hides its calls, so its changes are unknown";
const TOO_DEEP: &str = "The turn changed files whose paths are too long to be recorded";

pub struct Watcher {
    shared: Arc<Shared>,
    layout: Layout,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    has_work: Condvar,
    has_looked: Condvar,
}

#[derive(Default)]
struct State {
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
struct Recent {
    caller: Caller,
    finder: Finder,
    since: Instant,
}

impl Recent {
    fn new(thread: u32) -> Self {
        Self { caller: Caller::with_id(thread), finder: Finder::default(), since: Instant::now() }
    }
}

/// In the runner: filters this thread and what it starts, and gives the listener to the keeper. None
/// where the system allows no listener, or would not let one read a caller's memory.
pub fn hand_over(keeper: &UnixStream, brokered: &[i64]) -> io::Result<Option<Notifier>> {
    let scope = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    let can_read = Caller::with_id(std::process::id()).read(scope.as_ptr() as u64, 0).is_ok();
    if !can_read || !matches!(scope.trim(), "" | "0" | "1") {
        return Ok(None);
    }
    let program = seccomp::listened(brokered).map_err(io::Error::other)?;
    let Ok(notifier) = Notifier::install(&program) else { return Ok(None) };
    handover::send(keeper, &[notifier.0.as_fd()])?;
    protocol::send(keeper, &brokered)?;
    Ok(Some(notifier))
}

impl Watcher {
    /// Also returns the runner's end of their socket. None if that runner will have no filter.
    pub fn start(Setup { sandbox, layout, .. }: &Setup) -> io::Result<Option<(Self, OwnedFd)>> {
        if *sandbox == Sandbox::None {
            return Ok(None);
        }
        let watcher = Self { shared: Arc::default(), layout: layout.clone() };
        let (runner, theirs) = UnixStream::pair()?;
        let has_own_ids = matches!(sandbox, Sandbox::Bubblewrap { .. });
        let [listening, settling] = [watcher.shared.clone(), watcher.shared.clone()];
        thread::Builder::new().spawn(move || listening.listen(&runner, has_own_ids))?;
        thread::Builder::new().spawn(move || settling.keep_settling())?;
        // A plain duplicate stays open in the runner.
        Ok(Some((watcher, rustix::io::dup(theirs)?)))
    }

    pub fn begin(&self, recorder: Option<Recorder>, unsearched: Option<Unsearched>) {
        let mut state = self.shared.state.lock();
        state.changes = recorder.map(Changes::new);
        state.repositories = unsearched.map(|it| Repositories::new(self.layout.clone(), it));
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
    fn listen(&self, runner: &UnixStream, has_own_ids: bool) -> io::Result<()> {
        let [listener] = handover::receive(runner)?;
        let brokered: Vec<i64> = protocol::receive(&mut BufReader::new(runner))?;
        let notifier = Notifier(listener);
        notifier.prefer_quick_wake_ups();
        let mut recent = Recent::new(0);
        loop {
            let mut call = match notifier.receive() {
                Err(error) if matches!(error.raw_os_error(), Some(libc::EINTR | libc::ENOENT)) => {
                    continue;
                }
                received => received?,
            };
            self.record(&call, &mut recent);
            let number = i64::from(call.data.nr);
            if number == libc::SYS_io_uring_setup {
                // A ring changes files with no system call for each. Programs do without one.
                notifier.answer(call.id, Err(Errno::NOSYS.into()));
            } else if !brokered.contains(&number) {
                notifier.let_through(call.id);
            } else {
                let id = if has_own_ids { Caller::of(&call).id_in_sandbox() } else { Ok(call.pid) };
                if let Err(error) = id.and_then(|id| {
                    call.pid = id;
                    notify::pass_on(runner, call)
                }) {
                    notifier.answer(call.id, Err(error));
                }
            }
        }
    }

    fn record(&self, call: &libc::seccomp_notif, recent: &mut Recent) {
        let mut state = self.state.lock();
        self.has_looked
            .wait_while(&mut state, |state| state.is_looking && is_impatient_open(&call.data));
        let state = &mut *state;
        if state.changes.is_none() && state.repositories.is_none() {
            return;
        }
        let is_chdir = CHANGES_OF_FOLDER.contains(&call.data.nr.into());
        if recent.caller.id != call.pid || is_chdir || recent.since.elapsed() > SHORTEST_WAIT {
            *recent = Recent::new(call.pid);
        }
        let read = match FileCall::read(call, &recent.caller) {
            _ if call.data.arch & IS_64_BIT == 0 => Err(FOREIGN_PROGRAM),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Err(HIDDEN_PROGRAM),
            Err(error) if error.kind() == io::ErrorKind::InvalidFilename => Err(TOO_DEEP),
            // With a bad pointer or descriptor, the call fails too.
            read => Ok(read.ok().flatten()),
        };
        let resolved = match read {
            Ok(file_call) => file_call.and_then(|it| Some((it.resolve(&mut recent.finder)?, it))),
            Err(why) => return state.changes.iter_mut().for_each(|changes| changes.note_gap(why)),
        };
        let Some((spots, file_call)) = resolved else { return };
        let moves_folder = matches!(file_call.action, Action::Rename | Action::Exchange)
            && spots.iter().any(Spot::is_folder);
        if moves_folder {
            // It may be the caller's working folder.
            recent.caller = Caller::of(call);
        }
        if let Some(repositories) = &mut state.repositories {
            spots.iter().for_each(|spot| repositories.before(spot, moves_folder));
        }
        let Some(changes) = &mut state.changes else { return };
        changes.before(call, &file_call, spots, &mut recent.finder);
        state.last_call = Some(Instant::now());
        if state.is_dozing && changes.has_unsettled() {
            state.is_dozing = false;
            self.has_work.notify_one();
        }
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

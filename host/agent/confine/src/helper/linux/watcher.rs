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

use parking_lot::{Condvar, Mutex};
use rustix::io::Errno;
use sideroom_journal::Recorder;

use super::caller::Caller;
use super::changes::Changes;
use super::file_calls::{Action, FileCall};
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

const FOREIGN_PROGRAM: &str = "it ran a 32-bit program, whose calls cannot be read";
const HIDDEN_PROGRAM: &str = "it ran a program that keeps others from reading its calls";

pub struct Watcher {
    shared: Arc<Shared>,
    layout: Layout,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    has_work: Condvar,
}

#[derive(Default)]
struct State {
    /// Those of the running command, if it has a journal.
    changes: Option<Changes>,
    repositories: Option<Repositories>,
    last_call: Option<Instant>,
    /// The settling thread waits long, or for good, unless it is woken.
    is_dozing: bool,
}

/// In the runner: filters this thread and what it starts, and gives the listener to the keeper. None
/// where the system allows no listener, or would not let one read a caller's memory.
pub fn hand_over(keeper: &UnixStream, brokered: &[i64]) -> io::Result<Option<Notifier>> {
    let scope = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    let can_read = Caller(std::process::id()).read(scope.as_ptr() as u64, 0).is_ok();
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
        loop {
            let mut call = match notifier.receive() {
                Err(error) if matches!(error.raw_os_error(), Some(libc::EINTR | libc::ENOENT)) => {
                    continue;
                }
                received => received?,
            };
            self.record(&call);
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

    fn record(&self, call: &libc::seccomp_notif) {
        let state = &mut *self.state.lock();
        if state.changes.is_none() && state.repositories.is_none() {
            return;
        }
        let read = match FileCall::read(call) {
            _ if call.data.arch & IS_64_BIT == 0 => Err(FOREIGN_PROGRAM),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Err(HIDDEN_PROGRAM),
            // With a bad pointer or descriptor, the call fails too.
            read => Ok(read.ok().flatten()),
        };
        let resolved = match read {
            Ok(file_call) => file_call.and_then(|it| Some((it.resolve()?, it))),
            Err(why) => return state.changes.iter_mut().for_each(|changes| changes.note_gap(why)),
        };
        let Some((spots, file_call)) = resolved else { return };
        if let Some(repositories) = &mut state.repositories {
            for spot in &spots {
                match file_call.action {
                    Action::Rename | Action::Exchange => repositories.before_move(spot.path()),
                    _ => _ = repositories.before_change(spot.path()),
                }
            }
        }
        let Some(changes) = &mut state.changes else { return };
        changes.before(call.pid, &file_call, spots);
        state.last_call = Some(Instant::now());
        if state.is_dozing && changes.has_unsettled() {
            state.is_dozing = false;
            self.has_work.notify_one();
        }
    }

    fn keep_settling(&self) {
        let (mut state, mut wait, mut swept) = (self.state.lock(), SHORTEST_WAIT, Instant::now());
        loop {
            let has_work = state.changes.as_ref().is_some_and(Changes::has_unsettled);
            state.is_dozing = !has_work || wait > SHORTEST_WAIT;
            if !has_work {
                self.has_work.wait(&mut state);
            } else if self.has_work.wait_for(&mut state, wait).timed_out() {
                let is_quiet = state.last_call.is_none_or(|at| at.elapsed() >= SHORTEST_WAIT);
                if is_quiet || swept.elapsed() > LONGEST_WAIT {
                    state.changes.iter_mut().for_each(|changes| changes.settle(is_quiet));
                    swept = Instant::now();
                }
                if is_quiet {
                    wait = LONGEST_WAIT.min(wait * 2);
                    continue;
                }
            }
            wait = SHORTEST_WAIT;
        }
    }
}

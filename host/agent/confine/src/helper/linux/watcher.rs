//! Hears, in the keeper, of each call that the runner's filter holds up.
//!
//! A process can have only one listener. So this one records the calls that can change a file and lets
//! them through, and passes those that the broker must make back into the sandbox. It decides nothing:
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
use super::file_calls::FileCall;
use super::notify::{self, Notifier};
use super::seccomp;
use crate::handover;
use crate::protocol::{self, Sandbox};

/// A path is settled this soon after its call, so that what the user does next is not taken for the
/// command's. The wait doubles for as long as a file stays open.
const SHORTEST_WAIT: Duration = Duration::from_millis(2);
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// As `AUDIT_ARCH_*` has it in each number of a 64-bit architecture.
const IS_64_BIT: u32 = 0x8000_0000;

const FOREIGN_PROGRAM: &str = "it ran a 32-bit program, whose calls cannot be read";
const HIDDEN_PROGRAM: &str = "it ran a program that keeps others from reading its calls";

#[derive(Default)]
pub struct Watcher(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    has_work: Condvar,
}

#[derive(Default)]
struct State {
    /// Those of the running command, if it has a journal.
    changes: Option<Changes>,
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
    pub fn start(sandbox: &Sandbox) -> io::Result<Option<(Self, OwnedFd)>> {
        if *sandbox == Sandbox::None {
            return Ok(None);
        }
        let (watcher, (runner, theirs)) = (Self::default(), UnixStream::pair()?);
        let has_own_ids = matches!(sandbox, Sandbox::Bubblewrap { .. });
        let [listening, settling] = [watcher.0.clone(), watcher.0.clone()];
        thread::Builder::new().spawn(move || listening.listen(&runner, has_own_ids))?;
        thread::Builder::new().spawn(move || settling.keep_settling())?;
        // A plain duplicate stays open in the runner.
        Ok(Some((watcher, rustix::io::dup(theirs)?)))
    }

    pub fn begin(&self, recorder: Recorder) {
        self.0.state.lock().changes = Some(Changes::new(recorder));
    }

    pub fn end(&self) -> Option<Recorder> {
        self.0.state.lock().changes.take().map(Changes::end)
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
        let Some(changes) = &mut state.changes else { return };
        if call.data.arch & IS_64_BIT == 0 {
            return changes.note_gap(FOREIGN_PROGRAM);
        }
        match FileCall::read(call) {
            Ok(Some(file_call)) => changes.before(call.pid, &file_call),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                changes.note_gap(HIDDEN_PROGRAM)
            }
            // With a bad pointer or descriptor, the call fails too.
            Ok(None) | Err(_) => {}
        }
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

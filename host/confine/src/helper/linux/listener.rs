//! Answers, in the keeper, each call that the runner's filter holds up.
//!
//! A process can have only one listener. So this one has each call judged and recorded, and passes those
//! that the broker must make back into the sandbox.

use std::io::{self, BufReader};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread;

use rustix::io::Errno;

use super::caller::Caller;
use super::connections::parse_ip;
use super::file_calls::ReadCall;
use super::notify::{self, Notifier, Verdict};
use super::reads::Reads;
use super::tmp_calls;
use super::watcher::{Recent, Shared};
use crate::attempt::Message;
use crate::{Blocked, handover, protocol};

pub struct Listener {
    shared: Arc<Shared>,
    notifier: Notifier,
    runner: UnixStream,
    brokered: Vec<i64>,
    reads: Reads,
}

/// Returns once the sandbox has ended.
pub fn listen(shared: Arc<Shared>, runner: UnixStream) -> io::Result<()> {
    let [listener] = handover::receive(&runner)?;
    let brokered = protocol::receive(&mut BufReader::new(&runner))?;
    let reads = Reads::new(shared.layout.clone(), shared.reports.clone(), shared.is_landlock);
    let listener =
        Arc::new(Listener { shared, notifier: Notifier(listener), runner, brokered, reads });
    listener.notifier.prefer_quick_wake_ups();
    let mut recent = Recent::new(0);
    loop {
        match listener.notifier.receive() {
            Err(error) if matches!(error.raw_os_error(), Some(libc::EINTR | libc::ENOENT)) => {}
            received => listener.handle(received?, &mut recent),
        }
    }
}

impl Listener {
    fn handle(self: &Arc<Self>, call: libc::seccomp_notif, recent: &mut Recent) {
        let verdict = match (ReadCall::of(&call.data), super::native_number(&call.data)) {
            (Some(read), _) => {
                if read.changes_folder {
                    *recent = Recent::new(0);
                }
                self.reads.judge(&Caller::of(&call), &read)
            }
            // A ring changes files with no system call for each. Programs do without one.
            (_, Some(libc::SYS_io_uring_setup)) => Verdict::refuse(Errno::NOSYS),
            (_, Some(libc::SYS_socket)) => self.refuse_datagrams(&call),
            (_, Some(libc::SYS_connect)) if self.brokered.is_empty() => {
                self.keep_from_own_server(&call)
            }
            _ => self.shared.judge_and_record(&call, recent),
        };
        self.carry_out(call, verdict);
    }

    fn carry_out(self: &Arc<Self>, call: libc::seccomp_notif, verdict: Verdict) {
        let is_brokered =
            super::native_number(&call.data).is_some_and(|it| self.brokered.contains(&it));
        match verdict {
            Verdict::Pass if is_brokered => self.pass_to_broker(call),
            Verdict::Pass => self.notifier.let_through(call.id),
            Verdict::Done(result) => self.notifier.answer(call.id, result),
            Verdict::Opened(file, flags) => self.notifier.answer_with(call.id, &file, flags),
            Verdict::OpenPipe(pipe, flags) => self.aside(call, move |listener| {
                listener.carry_out(call, tmp_calls::open_pipe(&pipe, flags))
            }),
            Verdict::Ask(path) => self.aside(call, move |listener| {
                let host = listener.shared.reports.host.as_ref();
                if host.is_some_and(|host| host.ask(&Message::Change(path.clone())).is_ok()) {
                    listener.shared.approve(path);
                    listener.handle(call, &mut Recent::new(0));
                } else {
                    listener.carry_out(call, Verdict::refuse(Errno::ACCESS));
                }
            }),
        }
    }

    /// For work that waits, as other calls must not.
    fn aside(
        self: &Arc<Self>,
        call: libc::seccomp_notif,
        work: impl FnOnce(Arc<Self>) + Send + 'static,
    ) {
        let listener = self.clone();
        if let Err(error) = thread::Builder::new().spawn(move || work(listener)) {
            self.notifier.answer(call.id, Err(error));
        }
    }

    fn pass_to_broker(&self, mut call: libc::seccomp_notif) {
        let id =
            if self.shared.is_landlock { Ok(call.pid) } else { Caller::of(&call).id_in_sandbox() };
        if let Err(error) = id.and_then(|id| {
            call.pid = id;
            notify::pass_on(&self.runner, call)
        }) {
            self.notifier.answer(call.id, Err(error));
        }
    }

    fn refuse_datagrams(&self, call: &libc::seccomp_notif) -> Verdict {
        // Resolvers ask for this flag. Without it, a program as a rule only wants to learn its own address.
        if call.data.args[1] as i32 & libc::SOCK_NONBLOCK != 0 {
            self.shared.reports.add(Blocked::Lookup);
        }
        Verdict::refuse(Errno::PERM)
    }

    /// For a command with no broker, as in `full-access`.
    fn keep_from_own_server(&self, call: &libc::seccomp_notif) -> Verdict {
        let address = Caller::of(call).read_address(call.data.args[1], call.data.args[2]);
        let is_own = |target: &std::net::SocketAddr| {
            let ip = target.ip().to_canonical();
            (ip.is_loopback() || ip.is_unspecified())
                && self.shared.layout.ports.barred.contains(&target.port())
        };
        let Some(server) = address.ok().and_then(|it| parse_ip(&it)).filter(is_own) else {
            return Verdict::Pass;
        };
        self.shared.reports.add(Blocked::OwnServer(server.port()));
        Verdict::refuse(Errno::CONNREFUSED)
    }
}

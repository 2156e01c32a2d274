//! Makes the calls that a command may make only on certain sockets or files.
//!
//! A read-only mount does not stop a connection to a unix socket, Landlock has no network of its
//! own to give, and a seccomp filter cannot see an address. So the filter hands `connect` and
//! `listen`, by way of the keeper, to a thread of the runner. That makes the call itself, on the command's
//! socket and with its own copy of the address, so the command cannot swap either after the check.

use std::os::unix::net::UnixStream;
use std::sync::{Arc, mpsc};
use std::{io, thread};

use super::caller::Caller;
use super::connections::Connections;
use super::notify::{self, Notifier};
use super::{metadata, watcher};
use crate::attempt::Host;
use crate::layout::Layout;
use crate::protocol::Abilities;

const SOCKET_CALLS: [i64; 2] = [libc::SYS_connect, libc::SYS_listen];

struct Broker {
    notifier: Notifier,
    layout: Arc<Layout>,
    connections: Connections,
}

/// Installs the filter, and answers the calls that `keeper` passes on.
pub fn start(
    keeper: UnixStream,
    host: Option<Host>,
    layout: &Layout,
    is_landlock: bool,
) -> io::Result<Abilities> {
    if Caller::with_id(std::process::id()).borrow_socket(0).is_err() {
        let is_watched = watcher::hand_over(&keeper, layout, is_landlock, &[])?.is_some();
        return Ok(Abilities { own_sockets: false, is_watched });
    }
    // The thread must exist before the filter does, or it would be filtered too.
    let (hand_over, handed) = mpsc::channel::<(Broker, UnixStream)>();
    thread::Builder::new()
        .spawn(move || handed.recv().map(|(broker, keeper)| Arc::new(broker).serve(&keeper)))?;
    let mut calls = SOCKET_CALLS.to_vec();
    if is_landlock {
        calls.extend(metadata::calls());
    }
    let Some(notifier) = watcher::hand_over(&keeper, layout, is_landlock, &calls)? else {
        return Ok(Abilities { own_sockets: false, is_watched: false });
    };
    let layout = Arc::new(layout.clone());
    let broker = Broker {
        notifier,
        connections: Connections::new(layout.clone(), host, is_landlock),
        layout,
    };
    Ok(Abilities { own_sockets: hand_over.send((broker, keeper)).is_ok(), is_watched: true })
}

impl Broker {
    fn serve(self: Arc<Self>, keeper: &UnixStream) -> io::Result<()> {
        let searched = self.clone();
        thread::Builder::new().spawn(move || searched.connections.answer_searches())?;
        loop {
            let call = notify::read_passed_on(keeper)?;
            if !SOCKET_CALLS.contains(&call.data.nr.into()) {
                self.notifier.answer(call.id, self.change_metadata(&call));
                continue;
            }
            // A connection can take long, and other calls must not wait for it.
            let broker = self.clone();
            let answer = move || broker.notifier.answer(call.id, broker.perform(&call));
            if let Err(error) = thread::Builder::new().spawn(answer) {
                self.notifier.answer(call.id, Err(error));
            }
        }
    }

    fn change_metadata(&self, call: &libc::seccomp_notif) -> io::Result<()> {
        let request = metadata::Request::read(call)?;
        self.notifier.confirm(call.id)?;
        request.perform(&self.layout)
    }

    fn perform(&self, call: &libc::seccomp_notif) -> io::Result<()> {
        let caller = Caller::of(call);
        let [descriptor, second, third, ..] = call.data.args;
        let socket = caller.borrow_socket(descriptor as i32)?;
        if i64::from(call.data.nr) == libc::SYS_listen {
            self.notifier.confirm(call.id)?;
            return self.connections.listen(&caller, &socket, second as i32);
        }
        let address = caller.read_address(second, third)?;
        self.notifier.confirm(call.id)?;
        self.connections.connect(&caller, &socket, &address)
    }
}

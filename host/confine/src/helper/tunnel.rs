//! Carries TCP connections from the host's loopback to that of a sandbox with its own network.
//!
//! The keeper listens on a job's ports, and hands over what it accepts. The runner connects to the same
//! port on its own loopback, and copies bytes both ways.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crate::handover;

const LOOPBACK: [IpAddr; 2] = [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];
/// The keeper must never run out of descriptors: it needs some to end a command.
const MOST_CONNECTIONS: usize = 256;
const CHUNK_BYTES: usize = 128 * 1024;
const AFTER_A_FAILED_ACCEPT: Duration = Duration::from_millis(50);

/// On loopback only, in both families where the system has both.
pub fn listen(ports: &BTreeSet<u16>) -> io::Result<Vec<TcpListener>> {
    let mut listeners = Vec::new();
    for (&port, ip) in ports.iter().flat_map(|port| LOOPBACK.map(|ip| (port, ip))) {
        match TcpListener::bind((ip, port)) {
            Ok(listener) => listeners.push(listener),
            Err(error) if error.kind() == ErrorKind::AddrInUse => {
                return Err(io::Error::other(format!(
                    "port {port} is in use on this machine; choose another"
                )));
            }
            Err(_) if ip.is_ipv6() => {}
            Err(error) => {
                return Err(io::Error::other(format!("cannot listen on port {port}: {error}")));
            }
        }
    }
    Ok(listeners)
}

/// In the keeper. Its threads last as long as the process.
pub fn offer(channel: UnixStream, listeners: Vec<TcpListener>) -> io::Result<()> {
    let channel = Arc::new(channel);
    for listener in listeners {
        let channel = channel.clone();
        thread::Builder::new().spawn(move || hand_over(&listener, &channel))?;
    }
    Ok(())
}

/// In the runner. `served` are the ports that the host may reach.
pub fn serve(channel: UnixStream, served: BTreeSet<u16>) -> io::Result<()> {
    thread::Builder::new().spawn(move || take_over(&channel, &served)).map(drop)
}

fn hand_over(listener: &TcpListener, channel: &UnixStream) {
    for client in listener.incoming() {
        if client.and_then(|client| handover::send(channel, &[client.as_fd()])).is_err() {
            thread::sleep(AFTER_A_FAILED_ACCEPT);
        }
    }
}

fn take_over(channel: &UnixStream, served: &BTreeSet<u16>) {
    let open = Arc::new(());
    loop {
        let client = match handover::receive(channel) {
            Ok([client]) => TcpStream::from(client),
            Err(error) if error.kind() == ErrorKind::Other => continue,
            Err(_) => return,
        };
        let port = client.local_addr().map(|address| address.port()).unwrap_or_default();
        if served.contains(&port) && Arc::strong_count(&open) <= MOST_CONNECTIONS {
            let counted = open.clone();
            // Without a thread, the client is dropped, as it is past the limit.
            let _ = thread::Builder::new().spawn(move || (join(&client, port), drop(counted)));
        }
    }
}

fn join(client: &TcpStream, port: u16) -> io::Result<()> {
    // A server for "localhost" may listen in either family.
    let server = TcpStream::connect(&LOOPBACK.map(|ip| SocketAddr::new(ip, port))[..])?;
    relay(client, &server)
}

/// Copies both ways, until both have ended.
pub fn relay(client: &TcpStream, server: &TcpStream) -> io::Result<()> {
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, || copy(client, server))?;
        copy(server, client);
        Ok(())
    })
}

fn copy(from: &TcpStream, mut to: &TcpStream) {
    let mut from = io::BufReader::with_capacity(CHUNK_BYTES, from);
    let copied = to.set_nodelay(true).and_then(|()| io::copy(&mut from, &mut to));
    // Either end may be gone already.
    let _ = to.shutdown(if copied.is_ok() { Shutdown::Write } else { Shutdown::Both });
}

//! Finds who listens on a port of this machine: one of a session's commands, or someone else.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use sideroom_confine::{Server, Servers};

/// What one running command serves.
pub struct Serving {
    /// None if its sandbox keeps no track of them.
    pub servers: Option<Servers>,
    /// Those that the user has opened on this machine.
    pub ports: Vec<u16>,
}

/// The running commands and jobs of each session.
#[derive(Default)]
pub struct SessionServers(Mutex<HashMap<String, Vec<Weak<Serving>>>>);

impl SessionServers {
    /// The command counts until what this returns is dropped.
    pub fn add(&self, session: &str, serving: Serving) -> Arc<Serving> {
        let (serving, mut sessions) = (Arc::new(serving), self.0.lock());
        sessions.values_mut().for_each(|running| running.retain(|it| it.strong_count() > 0));
        sessions.retain(|_, running| !running.is_empty());
        sessions.entry(session.into()).or_default().push(Arc::downgrade(&serving));
        serving
    }

    /// Gives none unless it is one of the session's. A TCP server comes with a connection to it.
    pub async fn find(&self, session: &str, server: &Server) -> Option<Option<TcpStream>> {
        for servers in self.of(session).iter().filter_map(|it| it.servers.as_ref()) {
            if let Some(found) = servers.find(server).await {
                return Some(found);
            }
        }
        None
    }

    pub fn has_opened(&self, session: &str, port: u16) -> bool {
        self.of(session).iter().any(|it| it.ports.contains(&port))
    }

    fn of(&self, session: &str) -> Vec<Arc<Serving>> {
        self.0.lock().get(session).into_iter().flatten().filter_map(Weak::upgrade).collect()
    }
}

/// Whether any program outside the sandboxes listens on a TCP port. It blocks, and connects to nothing.
pub fn is_listening(port: u16) -> bool {
    const LISTEN: &str = "0A";
    let ending = format!(":{port:04X}");
    ["/proc/net/tcp", "/proc/net/tcp6"].iter().filter_map(|table| File::open(table).ok()).any(
        |table| {
            let rows = BufReader::new(table).lines().skip(1).map_while(Result::ok);
            let column =
                |row: &str, at| row.split_whitespace().nth(at).unwrap_or_default().to_owned();
            // The kernel lists those that listen first.
            rows.take_while(|row| column(row, 3) == LISTEN)
                .any(|row| column(&row, 1).ends_with(&ending))
        },
    )
}

//! A running command.

use std::io;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::connection::{Connection, Event};
use crate::protocol::{Reply, Request};
use crate::temporary::{Fleeting, Loan};
use crate::watch::Watch;
use crate::{Attempt, Ending, Progress, Servers};

/// Dropping it kills the command's whole tree, and returns once that is gone.
pub struct Process {
    /// Present until the command has ended.
    connection: Option<Connection>,
    watches: Vec<Arc<Watch>>,
    loan: Option<Loan>,
    attempts: Option<UnboundedSender<Attempt>>,
    /// Where the helper goes afterwards, if its shell is still there.
    idle: Weak<Mutex<Option<Connection>>>,
    ending: Ending,
    _temporary: Option<Arc<Fleeting>>,
}

impl Process {
    pub(crate) async fn start(
        connection: Connection,
        watches: Vec<Arc<Watch>>,
        (loan, _temporary): (Option<Loan>, Option<Arc<Fleeting>>),
        idle: Weak<Mutex<Option<Connection>>>,
    ) -> io::Result<Self> {
        let mut process = Self {
            connection: None,
            watches,
            loan,
            attempts: None,
            idle,
            ending: Ending::default(),
            _temporary,
        };
        // The command may be running already, so from here on a drop must clean up after it.
        match process.connection.insert(connection).reply().await? {
            Reply::Started => Ok(process),
            other => Err(other.into_error()),
        }
    }

    /// What the command attempts from now on, as [`Process::next`] hears of it. Until this is called,
    /// it gets only what its reach allows.
    pub fn attempts(&mut self) -> UnboundedReceiver<Attempt> {
        let (sender, attempts) = mpsc::unbounded_channel();
        self.attempts = Some(sender);
        attempts
    }

    /// The servers that the command starts, if its sandbox keeps track of them.
    pub fn servers(&self) -> Option<Servers> {
        self.connection.as_ref()?.servers()
    }

    /// Cancel-safe. After the end, it returns the same ending again. A command whose output is not
    /// taken blocks once the pipe is full.
    pub async fn next(&mut self) -> Progress {
        while let Some(connection) = &mut self.connection {
            let pass_on = |attempt| _ = self.attempts.as_ref().map(|to| to.send(attempt));
            let output = match connection.event().await {
                Event::Output(output) => output,
                Event::Attempt(Attempt::Connect { server, answer, .. })
                    if self.attempts.is_none() =>
                {
                    if connection.has_network_for(&server) {
                        answer.allow(None);
                    }
                    continue;
                }
                Event::Attempt(attempt) => {
                    pass_on(attempt);
                    continue;
                }
                Event::Reply(reply) => {
                    connection.remaining_attempts().for_each(pass_on);
                    let output = connection.remaining_output();
                    self.finish(reply);
                    output
                }
            };
            if !output.is_empty() {
                return Progress::Output(output);
            }
        }
        Progress::Ended(self.ending.clone())
    }

    /// Sends TERM to the whole tree, and KILL two seconds later. Returns at once:
    /// [`Process::next`] gives the remaining output and the ending.
    pub fn stop(&self) {
        if let Some(connection) = &self.connection {
            connection.tell(&Request::Stop);
        }
    }

    fn finish(&mut self, reply: io::Result<Reply>) {
        let connection = self.connection.take();
        let lost = |error: io::Error| Ending {
            notes: vec![format!("The command's result was lost: {error}.")],
            ..Ending::default()
        };
        self.ending = match reply {
            Ok(Reply::Ended(ending)) => {
                match (connection, self.idle.upgrade()) {
                    (Some(serving), _) if serving.serves_ports() => drop(serving.quit_and_wait()),
                    (connection, Some(idle)) => *idle.lock() = connection,
                    (_, None) => {}
                }
                ending
            }
            Ok(Reply::Lost(ending)) => ending,
            Ok(other) => lost(other.into_error()),
            Err(error) => lost(error),
        };
        self.put_back();
    }

    fn put_back(&mut self) {
        self.ending.notes.extend(self.watches.drain(..).filter_map(|watch| watch.put_back()));
        self.ending.notes.extend(self.loan.take().iter_mut().flat_map(|it| it.notes.drain(..)));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            // A keeper that is slow to answer still goes on killing.
            let _ = connection.quit_and_wait();
            self.put_back();
        }
    }
}

//! The user's slash commands, `!commands` and input hooks while they run, so that a stop reaches them and a second
//! try at sending one does not run it twice.

use std::collections::VecDeque;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use sideroom_protocol::{Error, Failure, Sent, SessionId};
use tokio_util::sync::{CancellationToken, DropGuard};

/// How many answers are kept for clients that may try again.
const ANSWERS_KEPT: usize = 64;

/// A send's session, key and text.
type SendId = (SessionId, String, String);
type Answer = Result<Sent, Failure>;
type Answers = VecDeque<(SendId, Shared<BoxFuture<'static, Answer>>)>;

#[derive(Default)]
pub struct RunningCommands {
    running: Mutex<Vec<Entry>>,
    answers: Mutex<Answers>,
}

#[derive(Clone)]
struct Entry {
    session: SessionId,
    is_shell: bool,
    stop: CancellationToken,
    ended: CancellationToken,
}

/// A command counts as running until this is dropped.
pub struct Running {
    pub stop: CancellationToken,
    _ends: DropGuard,
}

impl RunningCommands {
    pub fn begin(&self, session: &SessionId, is_shell: bool) -> Running {
        let (stop, ended) = (CancellationToken::new(), CancellationToken::new());
        let mut running = self.running.lock();
        running.retain(|command| !command.ended.is_cancelled());
        running.push(Entry {
            session: session.clone(),
            is_shell,
            stop: stop.clone(),
            ended: ended.clone(),
        });
        Running { stop, _ends: ended.drop_guard() }
    }

    /// Stops the commands that `is_meant` accepts, by their session and whether each is a `!command`, and
    /// waits until they have ended.
    pub async fn stop(&self, is_meant: impl Fn(&SessionId, bool) -> bool) {
        let meant: Vec<_> = self
            .running
            .lock()
            .iter()
            .filter(|it| is_meant(&it.session, it.is_shell))
            .cloned()
            .collect();
        meant.iter().for_each(|command| command.stop.cancel());
        for command in meant {
            command.ended.cancelled().await;
        }
    }

    /// Runs a command to its end, whoever waits for it, unless this send has been seen: then it gives
    /// the first one's answer. So it does for one that failed, which may have done a part of its work.
    pub async fn run_once(
        &self,
        send: SendId,
        run: impl Future<Output = Answer> + Send + 'static,
    ) -> Answer {
        let answer = {
            let mut answers = self.answers.lock();
            let earlier = answers.iter().find(|(other, _)| *other == send);
            earlier.map(|(_, answer)| answer.clone()).unwrap_or_else(|| {
                let answer = spawn(run);
                answers.truncate(ANSWERS_KEPT - 1);
                answers.push_front((send, answer.clone()));
                answer
            })
        };
        answer.await
    }
}

fn spawn(run: impl Future<Output = Answer> + Send + 'static) -> Shared<BoxFuture<'static, Answer>> {
    let panicked = |panic| Err(Error::Other(format!("a bug ended the command: {panic}")).into());
    tokio::spawn(run).map(move |ended| ended.unwrap_or_else(panicked)).boxed().shared()
}

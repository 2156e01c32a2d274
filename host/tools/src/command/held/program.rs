//! One program that stays running, with the buffers between it and its plugin.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::Mutex;
use sideroom_api::capability::ProcessStreams;
use sideroom_api::{Error, Exec, Portion, ProcessInfo, Result, limit_advice};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::framing::{self, Frame};
use crate::command::Gate;
use crate::command::program::{Spawned, status};
use crate::command::watch::supervise;
use crate::output::push_note;

const CHUNK_BYTES: usize = 64 * 1024;
const STDERR_KEPT: usize = 16 * 1024;
/// The status of a program whose outcome was lost.
const UNKNOWN_STATUS: i32 = -1;

pub struct HeldProgram {
    pub command: Exec,
    pub gate: Gate,
    pub last_used: Mutex<Instant>,
    name: String,
    /// Of the input, and of the output.
    capacity: usize,
    stop: CancellationToken,
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    input: Vec<u8>,
    is_input_closed: bool,
    output: Vec<u8>,
    stderr: Vec<u8>,
    notes: Vec<String>,
    /// Set once its whole tree is gone.
    status: Option<i32>,
    /// Whether it is gone, and all that it wrote is in the buffers.
    is_drained: bool,
}

impl HeldProgram {
    /// Also returns the task that serves it, which ends with it.
    pub fn new(
        name: &str,
        command: Exec,
        spawned: Spawned,
        capacity: usize,
        stop: CancellationToken,
    ) -> (Arc<Self>, impl Future<Output = ()> + use<>) {
        let Spawned { process, gate, stdin, stdout, stderr, serving } = spawned;
        let (name, last_used) = (name.into(), Mutex::new(Instant::now()));
        let (state, changed) = Default::default();
        let held =
            Arc::new(Self { command, gate, last_used, name, capacity, stop, state, changed });
        let own = held.clone();
        let task = async move {
            let run = async {
                let (ending, _) = supervise(process, &own.gate, own.stop.cancelled(), |_| {}).await;
                drop(serving);
                own.change(|state| {
                    state.status = Some(status(&own.name, &ending).unwrap_or(UNKNOWN_STATUS));
                    state.notes.extend(ending.notes);
                });
            };
            tokio::join!(
                run,
                own.feed(stdin),
                own.collect_output(stdout),
                own.collect_errors(stderr)
            );
            own.change(|state| state.is_drained = true);
        };
        (held, task)
    }

    /// False from the moment that it is told to end.
    pub fn is_running(&self) -> bool {
        !self.stop.is_cancelled() && self.state.lock().status.is_none()
    }

    /// Returns at once. The plugin can read `why`.
    pub fn end(&self, why: &str) {
        if self.is_running() {
            self.change(|state| state.notes.push(why.into()));
        }
        self.stop.cancel();
    }

    pub async fn ended(&self) {
        self.wait_for(|state| state.is_drained.then_some(())).await;
    }

    pub fn info(&self) -> ProcessInfo {
        self.describe(&self.state.lock())
    }

    fn describe(&self, state: &State) -> ProcessInfo {
        let mut stderr = String::from_utf8_lossy(&state.stderr).into_owned();
        state.notes.iter().chain(&self.gate.refusals()).for_each(|it| push_note(&mut stderr, it));
        ProcessInfo { name: self.name.clone(), status: state.status, stderr }
    }

    async fn feed(&self, mut stdin: pipe::Sender) {
        let mut written = 0;
        loop {
            let next = self.wait_for(|state| {
                state.input.drain(..std::mem::take(&mut written));
                let chunk = &state.input[..state.input.len().min(CHUNK_BYTES)];
                let is_last = state.is_input_closed || state.status.is_some();
                (is_last || !chunk.is_empty()).then(|| chunk.to_vec())
            });
            let chunk = next.await;
            if chunk.is_empty() || stdin.write_all(&chunk).await.is_err() {
                return self
                    .change(|state| (state.input, state.is_input_closed) = (Vec::new(), true));
            }
            written = chunk.len();
        }
    }

    async fn collect_output(&self, mut stdout: pipe::Receiver) {
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            // Once it is gone, no more is left than a pipe holds.
            let room = self.wait_for(|state| match state.status {
                Some(_) => Some(CHUNK_BYTES),
                None => self.capacity.checked_sub(state.output.len()).filter(|room| *room > 0),
            });
            let room = room.await.min(CHUNK_BYTES);
            let Ok(length @ 1..) = stdout.read(&mut chunk[..room]).await else { return };
            self.change(|state| state.output.extend(&chunk[..length]));
        }
    }

    async fn collect_errors(&self, mut stderr: pipe::Receiver) {
        let mut chunk = vec![0; STDERR_KEPT];
        while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
            let kept = &mut self.state.lock().stderr;
            kept.extend(&chunk[..length]);
            kept.drain(..kept.len().saturating_sub(STDERR_KEPT));
        }
    }

    /// Gives none if more output may yet complete the portion.
    fn take(&self, state: &mut State, portion: Portion) -> Option<Result<Vec<u8>>> {
        let name = &self.name;
        Some(match framing::find(portion, &state.output, state.is_drained) {
            Ok(Some(Frame { content, end })) => {
                let taken = state.output[content].to_vec();
                state.output.drain(..end);
                Ok(taken)
            }
            Err(headers) => Err(Error::Invalid(format!(
                "`{name}` wrote a message with no Content-Length, which starts with \"{:.200}\"; take it with `read`",
                headers.escape_debug().to_string()
            ))),
            Ok(None) if state.is_drained => Err(self.has_ended(state)),
            Ok(None) if state.output.len() >= self.capacity => Err(Error::TooLarge(format!(
                "a line or message of `{name}` does not fit its buffer: {}",
                limit_advice("process_buffer_bytes", self.capacity)
            ))),
            Ok(None) => return None,
        })
    }

    fn has_ended(&self, state: &State) -> Error {
        let ProcessInfo { name, status, stderr } = self.describe(state);
        let status = status.unwrap_or(UNKNOWN_STATUS);
        let message = format!("`{name}` has ended with status {status}; start it again. {stderr}");
        Error::Conflict(message.trim_end().into())
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.lock());
        self.changed.notify_waiters();
    }

    /// Tries `ready` now and after each change.
    async fn wait_for<T>(&self, mut ready: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(found) = ready(&mut self.state.lock()) {
                return found;
            }
            changed.await;
        }
    }
}

#[async_trait]
impl ProcessStreams for HeldProgram {
    fn write(&self, data: Vec<u8>) -> Result<()> {
        let (mut state, name) = (self.state.lock(), &self.name);
        if state.status.is_some() {
            return Err(self.has_ended(&state));
        }
        if state.is_input_closed || self.stop.is_cancelled() {
            return Err(Error::Conflict(format!("`{name}` takes no more input; start it again")));
        }
        if state.input.len() + data.len() > self.capacity {
            return Err(Error::TooLarge(format!(
                "that is more than `{name}` has room for until it reads on: {}",
                limit_advice("process_buffer_bytes", self.capacity)
            )));
        }
        state.input.extend(data);
        self.changed.notify_waiters();
        Ok(())
    }

    fn close_input(&self) {
        self.change(|state| state.is_input_closed = true);
    }

    async fn read(&self, portion: Portion, wait: Duration) -> Result<Option<Vec<u8>>> {
        let taking = self.wait_for(|state| self.take(state, portion));
        let taken = tokio::time::timeout(wait, taking).await.ok().transpose()?;
        if taken.is_some() {
            self.changed.notify_waiters();
        }
        Ok(taken)
    }
}

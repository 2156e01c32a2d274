//! Numbers the frames and keeps the latest. A client is only a position in them, so a slow one costs
//! nobody else time or memory.

use std::collections::VecDeque;

use axum::extract::ws::Utf8Bytes;
use serde::Serialize;
use sideroom_protocol::{Frame, Notice, Observer, Update};
use sideroom_terminal as terminal;
use tokio::sync::watch;

/// How many frames a client takes while others wait for the lock.
const BATCH: usize = 256;

pub struct Hub {
    /// Tells this process's numbers from those of an earlier one.
    pub stream: String,
    capacity: usize,
    backlog: watch::Sender<Backlog>,
}

#[derive(Default)]
pub struct Backlog {
    /// The number of the newest frame. The first is 1.
    seq: u64,
    frames: VecDeque<Utf8Bytes>,
    bytes: usize,
}

#[derive(Serialize)]
struct Numbered<T> {
    seq: u64,
    #[serde(flatten)]
    frame: T,
}

impl Hub {
    pub fn new(capacity: usize) -> Self {
        let stream = format!("{:x}", jiff::Timestamp::now().as_nanosecond());
        Self { stream, capacity, backlog: watch::Sender::default() }
    }

    pub fn seq(&self) -> u64 {
        self.backlog.borrow().seq
    }

    /// Waits for frames after `seq`. None if they are no longer kept, or `seq` was never given.
    pub async fn after(&self, seq: u64) -> Option<Vec<Utf8Bytes>> {
        let mut watched = self.backlog.subscribe();
        let backlog = watched.wait_for(|backlog| backlog.seq != seq).await.ok()?;
        let missed = usize::try_from(backlog.seq.checked_sub(seq)?).ok()?;
        let first = backlog.frames.len().checked_sub(missed)?;
        Some(backlog.frames.range(first..).take(BATCH).cloned().collect())
    }

    fn push(&self, frame: &impl Serialize) {
        self.backlog.send_modify(|backlog| {
            backlog.seq += 1;
            let frame = encode(backlog.seq, frame);
            while backlog.bytes > self.capacity {
                backlog.bytes -= backlog.frames.pop_front().map_or(backlog.bytes, |old| old.len());
            }
            backlog.bytes += frame.len();
            backlog.frames.push_back(frame.into());
        });
    }
}

pub fn encode(seq: u64, frame: &impl Serialize) -> String {
    serde_json::to_string(&Numbered { seq, frame }).expect("a frame has a JSON form")
}

impl Observer for Hub {
    fn update(&self, update: Update) {
        self.push(&update);
        // What concerns no session is the server's own news, such as a grant at launch.
        if let Update::Notice(notice @ Notice { session: None, workspace: None, .. }) = update {
            terminal::notice(&notice);
        }
    }

    fn frame(&self, frame: Frame) {
        self.push(&frame);
    }
}

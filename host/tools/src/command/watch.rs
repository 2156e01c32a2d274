//! Follows a running command to its end.

use std::pin::pin;

use futures_util::FutureExt;
use futures_util::stream::{FuturesUnordered, StreamExt};
use sideroom_api::FileDiff;
use sideroom_confine::{Attempt, Ending, Process, Progress};

use super::{Decoder, Gate};
use crate::mask::Mask;

const STOPPED: &str = "Stopped before it finished";

pub struct Outcome {
    pub failed: bool,
    /// How it ended, as in "Exit code 1".
    pub summary: String,
    pub notes: Vec<String>,
    pub diffs: Vec<FileDiff>,
}

/// Ends the command when `stopped` completes or its time is up, and returns once it is gone. A question
/// that is still open then is withdrawn.
pub async fn watch(
    process: Process,
    gate: &Gate,
    mask: &Mask,
    stopped: impl Future<Output = ()>,
    mut on_text: impl FnMut(&str),
) -> Outcome {
    let (mut decoder, mut pending) = (Decoder::default(), String::new());
    let mut take = |bytes: &[u8], is_last| {
        decoder.append(bytes, is_last, &mut pending);
        let text = mask.take_safe(&mut pending, is_last);
        if !text.is_empty() {
            on_text(&text);
        }
    };
    let (ending, interruption) =
        supervise(process, gate, stopped, |bytes| take(bytes, false)).await;
    take(&[], true);
    gate.tell_user();

    let failed = interruption.is_some() || ending.code != Some(0);
    let summary = interruption.unwrap_or_else(|| describe(&ending));
    let notes = [ending.notes, gate.notes(failed), gate.plan.notes.clone()].concat();
    Outcome { failed, summary, notes, diffs: ending.diffs }
}

/// Has the gate decide on what a process attempts, until that is gone. Also returns why it was
/// interrupted, if it was.
pub async fn supervise(
    mut process: Process,
    gate: &Gate,
    stopped: impl Future<Output = ()>,
    mut on_output: impl FnMut(&[u8]),
) -> (Ending, Option<String>) {
    let mut interrupted = pin!(interruption(gate, stopped));
    let mut interruption = None;
    let (mut attempts, mut deciding) = (process.attempts(), FuturesUnordered::new());
    let ending = loop {
        tokio::select! {
            why = &mut interrupted, if interruption.is_none() => {
                interruption = Some(why);
                // This refuses what waits, so that the command can act on the signal.
                deciding.clear();
                process.stop();
            }
            Some(attempt) = attempts.recv() => deciding.push(gate.decide(attempt)),
            Some(()) = deciding.next() => {}
            progress = process.next() => match progress {
                Progress::Output(bytes) => on_output(&bytes),
                Progress::Ended(ending) => break ending,
            },
        }
    };
    // What has only just been reported still counts.
    while let Some(Some(())) = deciding.next().now_or_never() {}
    drop(deciding);
    while let Ok(attempt) = attempts.try_recv() {
        if matches!(attempt, Attempt::Blocked(_)) {
            gate.decide(attempt).await;
        }
    }
    (ending, interruption)
}

async fn interruption(gate: &Gate, stopped: impl Future<Output = ()>) -> String {
    let Some(timeout) = gate.plan.timeout else {
        stopped.await;
        return STOPPED.into();
    };
    let timed_out = async {
        // The time that the user takes to answer is not the command's.
        let mut left = Some(timeout);
        while let Some(time) = left {
            tokio::time::sleep(time).await;
            left = Some(gate.time_waited().await.min(timeout)).filter(|waited| !waited.is_zero());
        }
    };
    tokio::select! {
        () = stopped => STOPPED.into(),
        () = timed_out => {
            let or_else = if gate.plan.is_job { "" } else { ", or set background" };
            format!("Timed out after {} s. Give a longer timeout{or_else}", timeout.as_secs_f64())
        }
    }
}

fn describe(ending: &Ending) -> String {
    match (ending.code, ending.signal) {
        (Some(code), _) => format!("Exit code {code}"),
        (None, Some(signal)) => format!("Ended by signal {signal}"),
        (None, None) => "Lost, with an unknown outcome".into(),
    }
}

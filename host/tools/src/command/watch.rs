//! Follows a running command to its end.

use std::pin::pin;

use sideroom_api::FileDiff;
use sideroom_confine::{Ending, Process, Progress};

use super::{Decoder, Plan, hint};

/// A denial is looked for in this much of a command's last output.
const RECENT_BYTES: usize = 16 * 1024;

pub struct Outcome {
    pub failed: bool,
    /// How it ended, as in "Exit code 1".
    pub summary: String,
    pub notes: Vec<String>,
    pub diffs: Vec<FileDiff>,
}

/// Ends the command when `stopped` completes or its time is up, and returns once it is gone.
pub async fn watch(
    mut process: Process,
    plan: &Plan,
    stopped: impl Future<Output = ()>,
    mut on_text: impl FnMut(&str),
) -> Outcome {
    let mut interrupted = pin!(interruption(plan, stopped));
    let mut interruption = None;
    let mut decoder = Decoder::default();
    let mut recent = String::new();
    let mut take = |bytes: &[u8], is_last| {
        recent.drain(..recent.ceil_char_boundary(recent.len().saturating_sub(RECENT_BYTES)));
        let start = recent.len();
        decoder.append(bytes, is_last, &mut recent);
        if recent.len() > start {
            on_text(&recent[start..]);
        }
    };
    let ending = loop {
        let progress = tokio::select! {
            biased;
            why = &mut interrupted, if interruption.is_none() => {
                interruption = Some(why);
                process.stop();
                continue;
            }
            progress = process.next() => progress,
        };
        match progress {
            Progress::Output(bytes) => take(&bytes, false),
            Progress::Ended(ending) => break ending,
        }
    };
    take(&[], true);

    let failed = interruption.is_some() || ending.code != Some(0);
    let summary = interruption.unwrap_or_else(|| describe(&ending));
    let mut notes = ending.notes;
    if failed {
        notes.extend(hint::for_failure(plan, ending.code, &recent));
    }
    Outcome { failed, summary, notes, diffs: ending.diffs }
}

async fn interruption(plan: &Plan, stopped: impl Future<Output = ()>) -> String {
    match plan.timeout {
        None => stopped.await,
        Some(timeout) => {
            if tokio::time::timeout(timeout, stopped).await.is_err() {
                let seconds = timeout.as_secs_f64();
                let or_else = if plan.is_job { "" } else { ", or set background" };
                return format!("Timed out after {seconds} s. Give a longer timeout{or_else}");
            }
        }
    }
    "Stopped before it finished".into()
}

fn describe(ending: &Ending) -> String {
    match (ending.code, ending.signal) {
        (Some(code), _) => format!("Exit code {code}"),
        (None, Some(signal)) => format!("Ended by signal {signal}"),
        (None, None) => "Lost, with an unknown outcome".into(),
    }
}

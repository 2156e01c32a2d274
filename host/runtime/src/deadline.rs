//! A wall-clock limit on a call, since epochs do not count the time spent in host calls.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Poll, ready};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::error::Cause;
use crate::pace::Pace;
use crate::plugin::Profile;

/// How often a paused call with little time left is looked at.
const SHORTEST_WAIT: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Budget {
    Hook,
    Call,
    /// As long as a call. It is not stopped with the plugin, since a disabled one is checked too.
    Start,
}

/// Counts the time that one instance spends waiting for a person, a tool or a model.
#[derive(Default)]
pub(crate) struct Pauses {
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    finished: Duration,
    current_since: Option<Instant>,
}

impl Pauses {
    pub async fn during<T>(&self, wait: impl Future<Output = T>) -> T {
        self.tally.lock().current_since = Some(Instant::now());
        let value = wait.await;
        let finished = self.total();
        *self.tally.lock() = Tally { finished, current_since: None };
        value
    }

    pub async fn during_if<T>(&self, pauses: bool, wait: impl Future<Output = T>) -> T {
        if pauses { self.during(wait).await } else { wait.await }
    }

    fn total(&self) -> Duration {
        let tally = self.tally.lock();
        tally.finished + tally.current_since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    /// A guest that computes yields after each time slice, so the clock is read only for a call
    /// that does not finish at once.
    pub async fn limit<T>(
        &self,
        budget: Budget,
        Profile { limits, pace, switch, .. }: &Profile,
        call: impl Future<Output = T>,
    ) -> Result<T, Cause> {
        // Declared first, so that it is dropped after the call and all that the call waits for.
        let mut running;
        let mut call = pin!(call);
        if let Poll::Ready(value) = poll_fn(|cx| Poll::Ready(call.as_mut().poll(cx))).await {
            return Ok(value);
        }
        let (key, limit_ms) = match budget {
            Budget::Hook => ("hook_ms", limits.hook_ms),
            Budget::Call | Budget::Start => ("plugin_call_ms", limits.plugin_call_ms),
        };
        running = switch.enter();
        let mut call = Box::pin(self.paced(pace, call));
        let (started, paused_before) = (Instant::now(), self.total());
        loop {
            let used = started.elapsed().saturating_sub(self.total() - paused_before);
            let Some(left) = Duration::from_millis(limit_ms).checked_sub(used) else {
                return Err(Cause::TimedOut { key, limit_ms });
            };
            let wait = Box::pin(async {
                tokio::select! {
                    biased;
                    () = running.stopped(), if budget != Budget::Start => Some(Err(Cause::Stopped)),
                    value = call.as_mut() => Some(Ok(value)),
                    () = tokio::time::sleep(left.max(SHORTEST_WAIT)) => None,
                }
            });
            if let Some(outcome) = wait.await {
                return outcome;
            }
        }
    }

    async fn paced<T>(&self, pace: &Pace, mut call: Pin<&mut impl Future<Output = T>>) -> T {
        let mut rest = pin!(None::<tokio::time::Sleep>);
        poll_fn(|cx| {
            loop {
                if let Some(rest) = rest.as_mut().as_pin_mut() {
                    ready!(rest.poll(cx));
                }
                let began = Instant::now();
                if let Poll::Ready(value) = call.as_mut().poll(cx) {
                    return Poll::Ready(value);
                }
                let until = pace.charge_computing(began..Instant::now());
                rest.set(until.map(|until| tokio::time::sleep_until(until.into())));
                if until.is_none() {
                    return Poll::Pending;
                }
            }
        })
        .await
    }
}

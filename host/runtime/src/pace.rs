//! Keeps one plugin, however many calls it is in, from crowding out all else. Its long calls
//! together get half of the cores, and those that keep writing get a fifth of the database's time.

use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A guest that waits again sooner than this is following I/O, not computing.
const SHORTEST_CHARGED: Duration = Duration::from_millis(1);

/// How often one call may write without a rest. Each write keeps other processes from the database
/// until the disk has answered.
const FREE_WRITES: usize = 100;
const COST_OF_WRITING: u32 = 5;

static CORES_ALLOWED: LazyLock<u32> = LazyLock::new(|| {
    std::thread::available_parallelism().map_or(1, |cores| cores.get() / 2).max(1) as u32
});

/// When one plugin will have paid for the time that it has had.
#[derive(Default)]
pub(crate) struct Pace(Mutex<Option<Instant>>);

impl Pace {
    /// Charges a time for which a guest ran without waiting. Returns until when it must rest, if it must.
    pub fn charge_computing(&self, time: Range<Instant>) -> Option<Instant> {
        let took = time.end - time.start;
        (took >= SHORTEST_CHARGED).then(|| self.charge(time, took / *CORES_ALLOWED))?
    }

    /// Waits for a call's `nth` write, and then for as long as the call must rest.
    pub async fn write<T>(&self, nth: usize, write: impl Future<Output = T>) -> T {
        let began = Instant::now();
        let written = write.await;
        if let Some(until) = self.charge_write(nth, began..Instant::now()) {
            tokio::time::sleep_until(until.into()).await;
        }
        written
    }

    fn charge_write(&self, nth: usize, time: Range<Instant>) -> Option<Instant> {
        let cost = (time.end - time.start) * COST_OF_WRITING;
        (nth > FREE_WRITES).then(|| self.charge(time, cost))?
    }

    fn charge(&self, time: Range<Instant>, cost: Duration) -> Option<Instant> {
        let mut paid_until = self.0.lock();
        let until = paid_until.map_or(time.start, |until| until.max(time.start)) + cost;
        *paid_until = Some(until);
        (until > time.end).then_some(until)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SLICE: Duration = Duration::from_millis(5);

    fn slice(began: Instant) -> Range<Instant> {
        began..began + SLICE
    }

    #[test]
    fn a_call_that_computes_alone_never_rests() {
        let (pace, start) = (Pace::default(), Instant::now());
        assert!((0..100).all(|it| pace.charge_computing(slice(start + SLICE * it)).is_none()));
    }

    #[test]
    fn calls_that_compute_at_once_share_the_cores_allowed() {
        let (pace, start) = (Pace::default(), Instant::now());
        let rests = (0..*CORES_ALLOWED * 10).filter_map(|_| pace.charge_computing(slice(start)));
        assert!(rests.last().unwrap() > start + SLICE * 9);
        let short = start..start + SHORTEST_CHARGED / 2;
        assert_eq!(pace.charge_computing(short), None, "its short calls do not wait behind them");
    }

    #[test]
    fn a_call_that_keeps_writing_leaves_the_database_free_most_of_the_time() {
        let (pace, start) = (Pace::default(), Instant::now());
        assert_eq!(pace.charge_write(FREE_WRITES, slice(start)), None);
        assert_eq!(pace.charge_write(FREE_WRITES + 1, slice(start)), Some(start + SLICE * 5));
    }
}

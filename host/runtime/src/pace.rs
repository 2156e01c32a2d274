//! Keeps one plugin, however many calls it is in, from crowding out all else. Its long calls
//! together get half of the cores, and those that keep writing get a fifth of the database's time.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A guest that waits again sooner than this is following I/O, not computing.
const SHORTEST_CHARGED: Duration = Duration::from_millis(1);

/// Of one call. Each write keeps every session from the database until the disk has answered.
const FREE_WRITES: usize = 100;
const COST_OF_WRITING: u32 = 5;

static CORES_ALLOWED: LazyLock<u32> = LazyLock::new(|| {
    std::thread::available_parallelism().map_or(1, |cores| cores.get() / 2).max(1) as u32
});

/// When one plugin will have paid for the time that it has had.
#[derive(Default)]
pub(crate) struct Pace(Mutex<Option<Instant>>);

/// A time for which a guest ran without waiting.
pub(crate) struct Stretch {
    pub began: Instant,
    pub ended: Instant,
    /// How many writes its call has made so far, if any of them fell in it.
    pub writes: usize,
}

impl Pace {
    /// Returns until when the call must rest, if it must.
    pub fn charge(&self, Stretch { began, ended, writes }: Stretch) -> Option<Instant> {
        let took = ended - began;
        let cost = match writes > FREE_WRITES {
            true => took * COST_OF_WRITING,
            false if took < SHORTEST_CHARGED => return None,
            false => took / *CORES_ALLOWED,
        };
        let mut paid_until = self.0.lock();
        let until = paid_until.map_or(began, |until| until.max(began)) + cost;
        *paid_until = Some(until);
        (until > ended).then_some(until)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SLICE: Duration = Duration::from_millis(5);

    fn slice(began: Instant, writes: usize) -> Stretch {
        Stretch { began, ended: began + SLICE, writes }
    }

    #[test]
    fn a_call_that_computes_alone_never_rests() {
        let (pace, start) = (Pace::default(), Instant::now());
        assert!((0..100).all(|it| pace.charge(slice(start + SLICE * it, FREE_WRITES)).is_none()));
    }

    #[test]
    fn calls_that_compute_at_once_share_the_cores_allowed() {
        let (pace, start) = (Pace::default(), Instant::now());
        let rests = (0..*CORES_ALLOWED * 10).filter_map(|_| pace.charge(slice(start, 0)));
        assert!(rests.last().unwrap() > start + SLICE * 9);
        let short = Stretch { began: start, ended: start + SHORTEST_CHARGED / 2, writes: 0 };
        assert_eq!(pace.charge(short), None, "its short calls do not wait behind them");
    }

    #[test]
    fn a_call_that_keeps_writing_leaves_the_database_free_most_of_the_time() {
        let start = Instant::now();
        assert_eq!(Pace::default().charge(slice(start, FREE_WRITES + 1)), Some(start + SLICE * 5));
    }
}

//! A value that both sync and async tests can wait on.

use std::fmt::Display;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tokio::sync::Notify;

/// Long enough for a cold compile on a busy machine. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

#[derive(Default)]
pub(crate) struct Watched<T> {
    value: Mutex<T>,
    threads: Condvar,
    tasks: Notify,
}

impl<T: Display> Watched<T> {
    pub fn read<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        read(&self.value.lock())
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let result = change(&mut self.value.lock());
        self.threads.notify_all();
        self.tasks.notify_waiters();
        result
    }

    #[track_caller]
    pub fn wait<R>(&self, ready: impl Fn(&T) -> Option<R>) -> R {
        let deadline = Instant::now() + PATIENCE;
        let mut value = self.value.lock();
        loop {
            if let Some(result) = ready(&value) {
                return result;
            }
            if self.threads.wait_until(&mut value, deadline).timed_out() {
                give_up(&*value);
            }
        }
    }

    pub async fn wait_async<R>(&self, ready: impl Fn(&T) -> Option<R>) -> R {
        let result = tokio::time::timeout(PATIENCE, self.wait_forever(ready)).await;
        result.unwrap_or_else(|_| give_up(&*self.value.lock()))
    }

    pub async fn wait_forever<R>(&self, ready: impl Fn(&T) -> Option<R>) -> R {
        loop {
            let changed = self.tasks.notified();
            if let Some(result) = self.read(&ready) {
                return result;
            }
            changed.await;
        }
    }
}

#[track_caller]
fn give_up(seen: &dyn Display) -> ! {
    panic!("waited {PATIENCE:?} on the mock model; {seen}")
}

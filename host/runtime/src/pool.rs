//! A plugin's idle instances, and the crashes that keep it from getting any.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::error::Cause;
use crate::instance::Instance;

/// A plugin is quarantined while this many of its calls have crashed within the window.
const CRASHES_ALLOWED: usize = 5;
const CRASH_WINDOW: Duration = Duration::from_secs(600);

const IDLE_INSTANCES: usize = 8;
/// Linear memory never shrinks, so an instance that has grown past this is not kept.
const IDLE_INSTANCE_BYTES: usize = 128 << 20;

#[derive(Default)]
pub(crate) struct Pool {
    #[expect(clippy::vec_box, reason = "each call moves an instance out and back")]
    idle: Vec<Box<Instance>>,
    crashes: VecDeque<(Instant, String)>,
}

impl Pool {
    pub fn take(&mut self) -> Result<Option<Box<Instance>>, Cause> {
        if self.is_quarantined() { Err(Cause::Quarantined) } else { Ok(self.idle.pop()) }
    }

    /// Returns an instance that is not kept, so that it can be dropped outside the pool's lock.
    pub fn offer(&mut self, instance: Box<Instance>) -> Option<Box<Instance>> {
        if self.idle.len() == IDLE_INSTANCES
            || instance.store.data().account.bytes() > IDLE_INSTANCE_BYTES
        {
            return Some(instance);
        }
        self.idle.push(instance);
        None
    }

    pub fn count_crash(&mut self, text: String) {
        if self.crashes.len() == CRASHES_ALLOWED {
            self.crashes.pop_front();
        }
        self.crashes.push_back((Instant::now(), text));
    }

    pub fn last_crash(&self) -> Option<String> {
        self.crashes.back().map(|(_, text)| text.clone())
    }

    pub fn is_quarantined(&self) -> bool {
        self.crashes.len() == CRASHES_ALLOWED && self.crashes[0].0.elapsed() < CRASH_WINDOW
    }
}

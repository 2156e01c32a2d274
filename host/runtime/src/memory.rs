//! Caps guest memory. wasmtime's own limits are per memory, and a component can have many.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use sideroom_api::{Limits, limit_advice};
use wasmtime::{ResourceLimiter, bail};

use crate::error::Cause;

/// What all instances use together.
#[derive(Default)]
pub(crate) struct Totals {
    instances: AtomicUsize,
    bytes: AtomicUsize,
}

impl Totals {
    /// Idle instances may fill half of each limit, so that they never shut out a call.
    pub fn has_room_for_idle(&self, limits: &Limits) -> bool {
        self.instances.load(Relaxed) <= limits.live_instances / 2
            && self.bytes.load(Relaxed) <= limits.total_guest_memory_bytes / 2
    }
}

/// One instance's share of the totals, given back when it is dropped.
pub(crate) struct Account {
    totals: Arc<Totals>,
    bytes: usize,
    own_limit: usize,
    total_limit: usize,
}

impl Account {
    pub fn open(totals: &Arc<Totals>, limits: &Limits) -> Result<Self, Cause> {
        let others = totals.instances.fetch_add(1, Relaxed);
        let account = Self {
            totals: totals.clone(),
            bytes: 0,
            own_limit: limits.guest_memory_bytes,
            total_limit: limits.total_guest_memory_bytes,
        };
        if others < limits.live_instances {
            Ok(account)
        } else {
            Err(Cause::TooManyInstances(limits.live_instances))
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Traps rather than failing the allocation, so that the message names the limit.
    pub fn charge(&mut self, bytes: usize) -> wasmtime::Result<()> {
        if self.bytes.saturating_add(bytes) > self.own_limit {
            bail!("it ran out of memory: {}", limit_advice("guest_memory_bytes", self.own_limit));
        }
        self.bytes += bytes;
        if self.totals.bytes.fetch_add(bytes, Relaxed) + bytes > self.total_limit {
            let advice = limit_advice("total_guest_memory_bytes", self.total_limit);
            bail!("plugins together ran out of memory: {advice}");
        }
        Ok(())
    }

    /// wasmtime also asks about growth past the guest's own maximum, which then does not happen.
    fn grow(&mut self, bytes: usize, is_possible: bool) -> wasmtime::Result<bool> {
        if is_possible {
            self.charge(bytes)?;
        }
        Ok(is_possible)
    }

    pub fn refund(&mut self, bytes: usize) {
        self.bytes -= bytes;
        self.totals.bytes.fetch_sub(bytes, Relaxed);
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.refund(self.bytes);
        self.totals.instances.fetch_sub(1, Relaxed);
    }
}

impl ResourceLimiter for Account {
    fn memory_growing(
        &mut self,
        now: usize,
        to: usize,
        most: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow(to - now, most.is_none_or(|most| to <= most))
    }

    fn table_growing(
        &mut self,
        now: usize,
        to: usize,
        most: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow((to - now).saturating_mul(size_of::<usize>()), most.is_none_or(|most| to <= most))
    }

    /// Each one reserves gigabytes of address space.
    fn memories(&self) -> usize {
        16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_that_cannot_happen_is_not_charged() {
        let Ok(mut account) = Account::open(&Arc::default(), &Limits::default()) else { panic!() };
        assert!(account.memory_growing(0, 1 << 16, Some(1 << 16)).unwrap());
        assert!(!account.memory_growing(1 << 16, 1 << 20, Some(1 << 16)).unwrap());
        assert!(!account.table_growing(0, 2, Some(1)).unwrap());
        assert_eq!(account.bytes(), 1 << 16);
    }
}

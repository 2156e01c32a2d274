//! Signals the processes beneath this one.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, wait};

use super::system;

/// A process stuck in the kernel, or one that became another user, may never die.
const KILL_DEADLINE: Duration = Duration::from_secs(5);

/// Spares the first `generations` of descendants.
pub fn signal_below(generations: usize, signals: &[Signal]) {
    let mut children = HashMap::<i32, Vec<i32>>::new();
    for (child, parent) in system::parents() {
        children.entry(parent).or_default().push(child);
    }
    let mut pending = vec![(getpid().as_raw_pid(), 0)];
    while let Some((process, generation)) = pending.pop() {
        if let Some(pid) = Pid::from_raw(process).filter(|_| generation > generations) {
            for &signal in signals {
                // It may have exited since the listing.
                let _ = kill_process(pid, signal);
            }
        }
        let offspring = children.remove(&process).unwrap_or_default();
        pending.extend(offspring.into_iter().map(|child| (child, generation + 1)));
    }
}

/// Kills and reaps every descendant, those that are forked meanwhile included.
pub fn kill_all() {
    let started = Instant::now();
    while started.elapsed() < KILL_DEADLINE {
        match wait(WaitOptions::NOHANG) {
            Err(Errno::CHILD) => return,
            Ok(Some(_)) => {}
            _ => {
                signal_below(0, &[Signal::KILL]);
                std::thread::sleep(Duration::from_millis(2));
            }
        }
    }
}

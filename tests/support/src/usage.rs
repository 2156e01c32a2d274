//! What a process holds and has spent, from Linux's /proc.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use crate::Process;

#[derive(Debug, Clone, Copy)]
pub struct Usage {
    pub resident_kib: usize,
    pub peak_kib: usize,
    pub mappings: usize,
    pub threads: usize,
    pub descriptors: usize,
    /// Of the threads that are alive. Unlike the clock's time, it hardly depends on other processes.
    pub processor_time: Duration,
}

impl Process {
    pub fn usage(&self) -> Usage {
        let process = PathBuf::from(format!("/proc/{}", self.id()));
        let read = |name| fs::read_to_string(process.join(name)).unwrap();
        let list = |name| process.join(name).read_dir().unwrap().flatten();
        let status = read("status");
        let kib = |field| {
            status.split_whitespace().skip_while(|it| *it != field).nth(1).unwrap().parse().unwrap()
        };
        let nanoseconds = list("task").filter_map(|thread| {
            let times = fs::read_to_string(thread.path().join("schedstat")).ok()?;
            times.split(' ').next()?.parse::<u64>().ok()
        });
        Usage {
            resident_kib: kib("VmRSS:"),
            peak_kib: kib("VmHWM:"),
            mappings: read("maps").lines().count(),
            threads: list("task").count(),
            descriptors: list("fd").count(),
            processor_time: Duration::from_nanos(nanoseconds.sum()),
        }
    }
}

//! Tells the host what the sandbox has stopped, each thing once for a command.

use std::collections::HashSet;

use parking_lot::Mutex;

use crate::Blocked;
use crate::attempt::Host;

/// A command that is stopped at every step must not keep the host busy.
const MOST_FOR_A_COMMAND: usize = 256;

pub struct Reports {
    /// None in a helper that only tries the back end.
    pub host: Option<Host>,
    told: Mutex<HashSet<Blocked>>,
}

impl Reports {
    pub fn new(host: Option<Host>) -> Self {
        Self { host, told: Mutex::default() }
    }

    pub fn begin_command(&self) {
        self.told.lock().clear();
    }

    pub fn add(&self, blocked: Blocked) {
        let mut told = self.told.lock();
        if told.len() < MOST_FOR_A_COMMAND && told.insert(blocked.clone()) {
            self.host.iter().for_each(|host| host.report(blocked.clone()));
        }
    }
}

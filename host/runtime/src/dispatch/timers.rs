//! A timer is a sleeping task that queues one event.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use sideroom_api::{Author, Call, Error, Happening, Result, now};
use tokio::task::AbortHandle;

use super::events::{self, Key};
use crate::Runtime;

/// For one plugin in one session.
const MOST_TIMERS: usize = 64;
const LONGEST_NAME: usize = 4096;

#[derive(Default)]
pub(crate) struct Timers(Mutex<HashMap<Key, HashMap<String, AbortHandle>>>);

impl Timers {
    pub fn cancel(&self, key: &Key, name: &str) {
        let mut all = self.0.lock();
        let Some(own) = all.get_mut(key) else { return };
        own.remove(name).inspect(AbortHandle::abort);
        if own.is_empty() {
            all.remove(key);
        }
    }
}

impl Runtime {
    pub(crate) fn start_timer(
        &self,
        key: Key,
        name: String,
        after: Duration,
        call: &Call,
    ) -> Result<()> {
        if name.len() > LONGEST_NAME {
            return Err(Error::TooLarge(format!(
                "a timer's name has at most {LONGEST_NAME} bytes"
            )));
        }
        let mut all = self.events.timers.0.lock();
        let own = all.entry(key.clone()).or_default();
        if own.len() >= MOST_TIMERS && !own.contains_key(&name) {
            return Err(Error::TooMany(format!(
                "a plugin has at most {MOST_TIMERS} timers in a session"
            )));
        }
        let task = tokio::spawn(self.clone().ring(key, name.clone(), after, call.clone()));
        own.insert(name, task.abort_handle()).inspect(AbortHandle::abort);
        Ok(())
    }

    async fn ring(self, key: Key, name: String, after: Duration, call: Call) {
        tokio::time::sleep(after).await;
        // Aborting a task that never waits again changes nothing.
        self.events.timers.cancel(&key, &name);
        let Ok(session) = call.agent.sessions().and_then(|all| all.header(&key.1)) else { return };
        let call = Call::new(call.agent, Some(Arc::new(session)), call.locale, Author::Host);
        events::push(&self, key, &Arc::new(call), now(), &Happening::Timer { name });
    }
}

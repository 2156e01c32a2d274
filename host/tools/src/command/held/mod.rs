//! The programs that plugins keep running, by session, plugin and name.

mod framing;
mod program;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use sideroom_api::{Error, Exec, Limits, PluginId, ProcessInfo, Result, limit_advice};
use sideroom_confine::Access;

use self::program::HeldProgram;
use super::{Commands, Launch};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub session: String,
    pub plugin: PluginId,
    pub name: String,
}

#[derive(Default)]
pub struct HeldPrograms {
    all: Mutex<HashMap<Key, Arc<HeldProgram>>>,
    /// Held throughout a start, so that two calls cannot both start one name.
    starting: tokio::sync::Mutex<()>,
}

impl Commands {
    /// Returns false if a program runs under this key already.
    pub async fn hold_program(
        &self,
        key: Key,
        command: Exec,
        launch: Launch,
        limits: &Limits,
    ) -> Result<bool> {
        let (_running, _alone) = (self.running.token(), self.held.starting.lock().await);
        if self.closing.is_cancelled() {
            return Err(Error::Other("Nothing was started: Sideroom is shutting down.".into()));
        }
        if self.held.find(&key).is_some_and(|held| held.is_running()) {
            return Ok(false);
        }
        self.held.make_room(&key, limits.plugin_processes)?;
        let shell = self.confiner.shell();
        let spawned = self.spawn_program(&shell, launch).await?;
        let (capacity, stop) = (limits.process_buffer_bytes, self.closing.child_token());
        let (held, task) = HeldProgram::new(&key.name, command, spawned, capacity, stop);
        self.held.all.lock().insert(key, held);
        self.running.spawn(async move {
            let _kept = shell;
            task.await;
        });
        Ok(true)
    }
}

impl HeldPrograms {
    /// This counts as a use of it.
    pub fn find(&self, key: &Key) -> Option<Arc<HeldProgram>> {
        let held = self.all.lock().get(key)?.clone();
        *held.last_used.lock() = Instant::now();
        Some(held)
    }

    pub fn list(&self, session: &str, plugin: &PluginId) -> Vec<ProcessInfo> {
        let all = self.all.lock();
        let own = all.iter().filter(|(key, _)| key.session == session && key.plugin == *plugin);
        let mut infos = Vec::from_iter(own.map(|(_, held)| held.info()));
        infos.sort_by(|a, b| a.name.cmp(&b.name));
        infos
    }

    /// Returns once its whole tree is gone. Until then it keeps its room.
    pub async fn stop(&self, key: &Key) {
        let Some(held) = self.find(key) else { return };
        held.end("Its plugin stopped it");
        held.ended().await;
        self.all.lock().retain(|_, other| !Arc::ptr_eq(other, &held));
    }

    pub fn busy_sessions(&self) -> Vec<String> {
        let all = self.all.lock();
        all.iter()
            .filter(|(_, held)| held.is_running())
            .map(|(key, _)| key.session.clone())
            .collect()
    }

    pub fn end_beyond(&self, session: &str, now: &Access) {
        let all = self.all.lock();
        for (_, held) in all.iter().filter(|(key, _)| key.session == session) {
            if held.is_running() && held.gate.plan.writes_beyond(now) {
                held.end("It could write to a folder that is no longer writable");
            }
        }
    }

    pub fn end_ungranted(&self, may_run: impl Fn(&PluginId, &Exec) -> bool) {
        self.forget(
            |key, held| !may_run(&key.plugin, &held.command),
            "Its plugin may no longer run it",
        );
    }

    pub fn end_session(&self, session: &str) {
        self.forget(|key, _| key.session == session, "Its session has ended");
    }

    fn forget(&self, is_meant: impl Fn(&Key, &HeldProgram) -> bool, why: &str) {
        self.all
            .lock()
            .extract_if(|key, held| is_meant(key, held))
            .for_each(|(_, held)| held.end(why));
    }

    /// A server has more sessions than a plugin has room for, and none of them ends by itself.
    fn make_room(&self, new: &Key, most: usize) -> Result<()> {
        let mut all = self.all.lock();
        all.remove(new);
        let own = || all.iter().filter(|(key, _)| key.plugin == new.plugin);
        if own().count() < most {
            return Ok(());
        }
        let spare = own()
            .filter(|(key, held)| key.session != new.session || !held.is_running())
            .min_by_key(|(_, held)| (held.is_running(), *held.last_used.lock()))
            .map(|(key, _)| key.clone());
        let evicted = spare.and_then(|key| all.remove(&key)).ok_or_else(|| {
            let advice = limit_advice("plugin_processes", most);
            Error::TooMany(format!(
                "the plugin runs too many programs, and must stop one: {advice}"
            ))
        })?;
        evicted.end("Another session needed its room");
        Ok(())
    }
}

/// Nothing runs on unwatched.
impl Drop for HeldPrograms {
    fn drop(&mut self) {
        self.forget(|_, _| true, "Sideroom is shutting down");
    }
}

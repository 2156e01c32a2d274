//! The shells that are kept for a turn, which spares each command the sandbox's set-up.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use sideroom_confine::{Confiner, Shell};
use tokio::time::Instant;

/// Plugins also run programs between turns, where no turn's end would drop the shell.
const LONGEST_IDLE: Duration = Duration::from_secs(30);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    session: String,
    user: User,
}

/// A shell serves one sandbox at a time, so those who need different ones do not share.
#[derive(Clone, PartialEq, Eq, Hash)]
enum User {
    Model,
    Plugin { private_folder: Option<PathBuf> },
}

type Kept = Mutex<HashMap<Key, (Arc<Shell>, Instant)>>;

pub struct Shells {
    confiner: Confiner,
    /// Each with when it was last taken.
    kept: Arc<Kept>,
}

impl Shells {
    pub fn new(confiner: Confiner) -> Self {
        Self { confiner, kept: Arc::default() }
    }

    pub fn for_commands(&self, session: &str) -> Arc<Shell> {
        self.take(session, User::Model)
    }

    pub fn for_programs(&self, session: &str, private_folder: Option<&Path>) -> Arc<Shell> {
        self.take(session, User::Plugin { private_folder: private_folder.map(Path::to_owned) })
    }

    /// Returns whether the turn had a shell.
    pub fn end_turn(&self, session: &str) -> bool {
        let ended: Vec<_> = self.kept.lock().extract_if(|key, _| key.session == session).collect();
        !ended.is_empty()
    }

    pub fn clear(&self) {
        self.kept.lock().clear();
    }

    fn take(&self, session: &str, user: User) -> Arc<Shell> {
        let mut kept = self.kept.lock();
        let key = Key { session: session.to_owned(), user };
        let (shell, taken) = kept.entry(key).or_insert_with_key(|key| {
            let shell = Arc::new(self.confiner.shell());
            if key.user != User::Model {
                tokio::spawn(expire(Arc::downgrade(&self.kept), key.clone()));
            }
            (shell, Instant::now())
        });
        *taken = Instant::now();
        shell.clone()
    }
}

async fn expire(kept: Weak<Kept>, key: Key) -> Option<()> {
    loop {
        let due = kept.upgrade()?.lock().get(&key)?.1 + LONGEST_IDLE;
        if due <= Instant::now() {
            let expired = kept.upgrade()?.lock().remove(&key);
            return expired.map(drop);
        }
        tokio::time::sleep_until(due).await;
    }
}

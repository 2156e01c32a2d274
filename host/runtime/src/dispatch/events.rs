//! Delivers events in order for each plugin and session, without holding up a turn.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use sideroom_api::{Call, Happening, News, PluginId, SessionId, Timestamp};
use sideroom_manifest::EventKind;
use tokio::sync::Notify;

use super::timers::Timers;
use super::warn;
use crate::bindings::guest::events::Event;
use crate::deadline::Budget;
use crate::error::{CallError, Cause};
use crate::imports::State;
use crate::plugin::{Plugin, invoke};
use crate::{Permission, Runtime};

/// A plugin this far behind in one session misses events.
const LONGEST_QUEUE: usize = 1024;

pub(crate) type Key = (PluginId, SessionId);

/// A queue exists while a task works on it.
#[derive(Default)]
pub(crate) struct EventQueues {
    queues: Mutex<HashMap<Key, VecDeque<Pending>>>,
    emptied: Notify,
    /// Until the end of the session's running turn.
    followed: Mutex<HashSet<Key>>,
    pub timers: Timers,
}

struct Pending {
    call: Arc<Call>,
    at: Timestamp,
    happening: Happening,
}

impl EventQueues {
    pub fn follow_turn(&self, plugin: &PluginId, session: &SessionId) {
        self.followed.lock().insert((plugin.clone(), session.clone()));
    }

    pub async fn settle(&self) -> bool {
        let mut waited = false;
        loop {
            let emptied = self.emptied.notified();
            if self.queues.lock().is_empty() {
                return waited;
            }
            emptied.await;
            waited = true;
        }
    }

    fn next(&self, key: &Key) -> Option<Pending> {
        let mut queues = self.queues.lock();
        let next = queues.get_mut(key).and_then(VecDeque::pop_front);
        if next.is_none() {
            queues.remove(key);
            self.emptied.notify_waiters();
        }
        next
    }
}

pub(super) fn enqueue(runtime: &Runtime, call: &Arc<Call>, at: Timestamp, happening: &Happening) {
    let Some(session) = &call.session else { return };
    let mut followed = runtime.events.followed.lock();
    for plugin in runtime
        .plugin_set()
        .enabled
        .iter()
        .filter(|it| it.manifest().events.contains(&kind_of(happening)))
    {
        let key = (plugin.id().clone(), session.id.clone());
        let is_owner = session.owner.as_ref() == Some(plugin.id());
        let grants = |permission| plugin.manifest().grants(permission);
        let follows_user = session.owner.is_none() && grants(Permission::Loop);
        if is_owner || follows_user || followed.contains(&key) || grants(Permission::AllSessions) {
            push(runtime, key, call, at, happening);
        }
    }
    if matches!(happening, Happening::TurnEnded { .. } | Happening::Closed { .. }) {
        followed.retain(|(_, id)| *id != session.id);
    }
}

pub(super) fn push(
    runtime: &Runtime,
    key: Key,
    call: &Arc<Call>,
    at: Timestamp,
    happening: &Happening,
) {
    let mut queues = runtime.events.queues.lock();
    let queue = match queues.entry(key.clone()) {
        Entry::Occupied(busy) => busy.into_mut(),
        Entry::Vacant(idle) => {
            tokio::spawn(drain(runtime.clone(), key.clone()));
            idle.insert(VecDeque::new())
        }
    };
    let has_room = queue.len() < LONGEST_QUEUE;
    match (queue.back_mut().map(|last| &mut last.happening), happening) {
        (
            Some(Happening::Text { run: earlier_run, text: earlier }),
            Happening::Text { run, text },
        ) if earlier_run == run => earlier.push_str(text),
        _ if has_room => {
            queue.push_back(Pending { call: call.clone(), at, happening: happening.clone() })
        }
        _ => runtime.log_line(&key.0, "warning: too far behind, so an event was dropped"),
    }
}

async fn drain(runtime: Runtime, key: Key) {
    while let Some(Pending { call, at, happening }) = runtime.events.next(&key) {
        // Looked up for each event, so that a reload takes over and a disabled plugin hears no more.
        let plugin_set = runtime.plugin_set();
        let found = plugin_set.exporting("events").find(|plugin| *plugin.id() == key.0);
        let (Some(plugin), Some(session)) = (found, &call.session) else { continue };
        let about = (!matches!(happening, Happening::Closed { .. })).then_some(&session.id);
        let (session, parent) = (session.id.to_string(), session.parent.clone().map(String::from));
        let event = Event { session, parent, at, happening: happening.into() };
        let mut outcome = deliver(plugin, &call, &event, about).await;
        if let Err(CallError { cause: Cause::Trapped(_), .. }) = outcome {
            outcome = deliver(plugin, &call, &event, about).await;
        }
        if let Some(error) = outcome.err().filter(|it| !matches!(it.cause, Cause::Stopped)) {
            warn(plugin, &call, &format!("It missed an event: {error}"));
        }
    }
}

async fn deliver(
    plugin: &Plugin,
    call: &Arc<Call>,
    event: &Event,
    about: Option<&SessionId>,
) -> Result<(), CallError> {
    let hold = |state: &mut State| state.holds_frames = true;
    let release = |state: &mut State| state.release_frames(about);
    invoke!(plugin, call, Budget::Call, events.call_on_event(event), hold, release).await
}

pub(crate) fn kind_of(happening: &Happening) -> EventKind {
    match happening {
        Happening::TurnStarted { .. } => EventKind::TurnStarted,
        Happening::Text { .. } => EventKind::Text,
        Happening::TurnEnded { .. } => EventKind::TurnEnded,
        Happening::Inbox { .. } => EventKind::Inbox,
        Happening::Closed { .. } => EventKind::Closed,
        Happening::Timer { .. } => EventKind::Timer,
        Happening::Other(news) => match news {
            News::ToolStarted { .. } => EventKind::ToolStarted,
            News::ToolEnded { .. } => EventKind::ToolEnded,
            News::ApprovalRequested { .. } => EventKind::ApprovalRequested,
            News::ApprovalSettled { .. } => EventKind::ApprovalSettled,
            News::ModelChanged { .. } => EventKind::ModelChanged,
            News::TitleChanged { .. } => EventKind::TitleChanged,
            News::ProviderReplied { .. } => EventKind::ProviderReplied,
        },
    }
}

//! What a model is sent, kept in memory for the sessions that ran last. A message is parsed at most
//! once and encoded once for each model, and a fork shares its parent's.

mod compactor;
mod context;

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use sideroom_api::{Header, Message, Result, Role, Section, Seq, SessionId};
use sideroom_models::{Cached, Prompt};
use sideroom_store::{Compaction, Entry, Kind, Logged, MessageEntry, Reader, Store};

pub use self::compactor::{Compactor, Keep};
pub use self::context::Context;
use self::context::{ContextMessage, LoggedPrompt, MessageKind};
use crate::context_edits::ContextEdits;

const SESSIONS_KEPT: NonZeroUsize = NonZeroUsize::new(16).unwrap();

pub struct Histories {
    store: Arc<Store>,
    kept: Mutex<LruCache<SessionId, Arc<History>>>,
}

pub struct History {
    store: Arc<Store>,
    session: SessionId,
    read: Mutex<ReadSoFar>,
    /// Taken out while the hooks run, so that one which fails or is stopped leaves no half of its edits.
    pub edits: Mutex<ContextEdits>,
}

/// The entries of a log that bear on a request, as far as it has been read.
#[derive(Default)]
struct ReadSoFar {
    items: Vec<(Seq, Item)>,
    read_up_to: Seq,
    /// The number of the last compaction. What that has replaced is not here.
    compacted_at: Seq,
}

#[derive(Clone)]
pub enum Item {
    Message(Arc<ContextMessage>),
    Withdrawn(Seq),
    Prompt(Arc<LoggedPrompt>),
    SectionsTold(Arc<[Section]>),
    Compaction,
}

impl Histories {
    pub fn new(store: Arc<Store>) -> Self {
        Self { store, kept: Mutex::new(LruCache::new(SESSIONS_KEPT)) }
    }

    /// A session's history. A running turn holds on to it, so eviction costs that turn little.
    pub fn of(&self, session: &Header) -> Arc<History> {
        let parent = {
            let mut kept = self.kept.lock();
            if let Some(history) = kept.get(&session.id) {
                return history.clone();
            }
            session.parent.as_ref().and_then(|parent| kept.peek(parent).cloned())
        };
        // With its parent's edits, a fork's request starts with its parent's bytes.
        let edits =
            Mutex::new(parent.as_ref().map(|it| it.edits.lock().clone()).unwrap_or_default());
        let inherited = parent.and_then(|parent| parent.read.lock().up_to(session.cut));
        let read = Mutex::new(inherited.unwrap_or_default());
        let history = Arc::new(History {
            store: self.store.clone(),
            session: session.id.clone(),
            read,
            edits,
        });
        self.kept.lock().put(session.id.clone(), history.clone());
        history
    }

    /// Adds entries that have just been logged, which spares reading them back. A history that is
    /// behind or busy reads them later.
    pub fn extend(&self, session: &SessionId, logged: &[Logged]) {
        let Some(history) = self.kept.lock().peek(session).cloned() else { return };
        let Some(mut read) = history.read.try_lock() else { return };
        if logged.first().is_some_and(|first| first.seq == read.read_up_to + 1) {
            logged.iter().cloned().for_each(|logged| read.add(logged));
        }
    }

    pub fn forget(&self, session: &SessionId) {
        self.kept.lock().pop(session);
    }
}

impl History {
    /// The context as the log has it now, whichever process has added to that.
    pub fn context(&self) -> Result<Context> {
        self.context_as_of(None)
    }

    /// Like [`History::context`]. If the log is known to end at `last_seq`, it need not be read.
    pub fn context_as_of(&self, last_seq: Option<Seq>) -> Result<Context> {
        let mut read = self.read.lock();
        if read.read_up_to == 0 {
            read.skip_to_last_compaction(&self.store, &self.session)?;
        }
        if last_seq != Some(read.read_up_to) {
            let newer = self.store.entries_after(&self.session, read.read_up_to)?;
            newer.into_iter().for_each(|logged| read.add(logged));
        }
        Ok(Context::new(&read.items))
    }
}

impl ReadSoFar {
    fn skip_to_last_compaction(&mut self, store: &Reader, session: &SessionId) -> Result<()> {
        let last = store.last(session, Kind::Compaction, 0..Seq::MAX)?;
        if let Some(Logged { entry: Entry::Compaction(Compaction { first_kept, .. }), .. }) = last {
            store.framing_before(session, first_kept)?.into_iter().for_each(|it| self.add(it));
            self.read_up_to = first_kept - 1;
        }
        Ok(())
    }

    fn add(&mut self, Logged { seq, entry, .. }: Logged) {
        self.read_up_to = seq;
        let item = match entry {
            Entry::Message(MessageEntry { message, usage, key, summary, .. }) => {
                let kind = if summary { MessageKind::Summary } else { MessageKind::Plain };
                Item::Message(ContextMessage::new(seq, message, kind, key, usage))
            }
            Entry::Boundary(text) => {
                let message = Message::from_text(Role::Notice, text);
                Item::Message(ContextMessage::new(seq, message, MessageKind::Boundary, None, None))
            }
            Entry::Withdrawn(seq) => Item::Withdrawn(seq),
            Entry::SectionsTold(sections) => Item::SectionsTold(sections.into()),
            Entry::Prompt(entry) => {
                let texts: Vec<_> = entry.sections.iter().map(|it| it.text.as_str()).collect();
                let prompt = Prompt { system: texts.join("\n\n"), tools: entry.tools.clone() };
                Item::Prompt(Arc::new(LoggedPrompt { entry, encoded: Cached::new(prompt).into() }))
            }
            Entry::Compaction(compaction) => {
                self.forget_what_is_replaced(compaction);
                self.compacted_at = seq;
                Item::Compaction
            }
            _ => return,
        };
        self.items.push((seq, item));
    }

    /// The summary is the entry just before its compaction.
    fn forget_what_is_replaced(&mut self, Compaction { first_kept }: Compaction) {
        let summary = self.items.last().map(|(seq, _)| *seq);
        self.items.retain(|(seq, item)| match item {
            Item::Prompt(_) => true,
            Item::Message(it) if it.kind == MessageKind::Boundary => true,
            Item::Message(it) if it.kind == MessageKind::Summary => Some(*seq) == summary,
            Item::Compaction => false,
            _ => *seq >= first_kept,
        });
    }

    fn up_to(&self, cut: Seq) -> Option<Self> {
        let end = self.items.partition_point(|(seq, _)| *seq <= cut);
        (self.compacted_at <= cut).then(|| Self {
            items: self.items[..end].to_vec(),
            read_up_to: self.read_up_to.min(cut),
            compacted_at: self.compacted_at,
        })
    }
}

//! What a model is sent, kept in memory for the sessions that ran last. A message is parsed once and
//! encoded once for each model, and a fork shares its parent's.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use sideroom_api::{Header, Message, Result, Role, Section, Seq};
use sideroom_models::{Cached, Prompt};

use crate::context::{Context, LoggedPrompt, Spoken, SpokenKind};
use crate::log::{Compaction, Entry, Log, Logged, MessageEntry, kind};

const SESSIONS_KEPT: NonZeroUsize = NonZeroUsize::new(16).unwrap();

pub struct Histories(Mutex<LruCache<String, Arc<Mutex<History>>>>);

#[derive(Default)]
pub struct History {
    items: Vec<(Seq, Item)>,
    read_up_to: Seq,
    /// What the compaction with this number has replaced is not here.
    compacted_at: Seq,
}

#[derive(Clone)]
pub enum Item {
    Message(Arc<Spoken>),
    Withdrawn(Seq),
    Prompt(Arc<LoggedPrompt>),
    SectionsTold(Arc<[Section]>),
    Compaction,
}

impl Default for Histories {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(SESSIONS_KEPT)))
    }
}

impl Histories {
    /// A running turn holds on to it, so eviction costs that turn nothing.
    pub fn of(&self, session: &Header) -> Arc<Mutex<History>> {
        let parent = {
            let mut kept = self.0.lock();
            if let Some(history) = kept.get(&session.id) {
                return history.clone();
            }
            session.parent.as_ref().and_then(|parent| kept.peek(parent).cloned())
        };
        let inherited = parent.and_then(|parent| parent.lock().up_to(session.cut));
        let history = Arc::new(Mutex::new(inherited.unwrap_or_default()));
        self.0.lock().put(session.id.clone(), history.clone());
        history
    }

    pub fn forget(&self, session: &str) {
        self.0.lock().pop(session);
    }
}

impl History {
    /// Reads what has been logged since the last time, by whichever process.
    pub fn catch_up(&mut self, log: &Log, session: &str) -> Result<Context> {
        if self.read_up_to == 0 {
            self.skip_to_last_compaction(log, session)?;
        }
        log.entries_after(session, self.read_up_to)?
            .into_iter()
            .for_each(|logged| self.add(logged));
        Ok(Context::new(&self.items))
    }

    fn skip_to_last_compaction(&mut self, log: &Log, session: &str) -> Result<()> {
        let last = log.last(session, kind::COMPACTION, 0)?;
        if let Some(Logged { entry: Entry::Compaction(Compaction { first_kept, .. }), .. }) = last {
            log.framing_before(session, first_kept)?
                .into_iter()
                .for_each(|logged| self.add(logged));
            self.read_up_to = first_kept - 1;
        }
        Ok(())
    }

    fn add(&mut self, Logged { seq, entry, .. }: Logged) {
        self.read_up_to = seq;
        let item = match entry {
            Entry::Message(MessageEntry { message, usage, key, summary, .. }) => {
                let kind = if summary { SpokenKind::Summary } else { SpokenKind::Plain };
                Item::Message(Spoken::new(seq, message, kind, key, usage))
            }
            Entry::Boundary(text) => {
                let message = Message::from_text(Role::Notice, text);
                Item::Message(Spoken::new(seq, message, SpokenKind::Boundary, None, None))
            }
            Entry::Withdrawn(seq) => Item::Withdrawn(seq),
            Entry::SectionsTold(sections) => Item::SectionsTold(sections.into()),
            Entry::Prompt(entry) => {
                let texts: Vec<_> = entry.sections.iter().map(|it| it.text.as_str()).collect();
                let prompt = Prompt { system: texts.join("\n\n"), tools: entry.tools.clone() };
                Item::Prompt(Arc::new(LoggedPrompt { entry, encoded: Cached::new(prompt) }))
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
            Item::Message(it) if it.kind == SpokenKind::Boundary => true,
            Item::Message(it) if it.kind == SpokenKind::Summary => Some(*seq) == summary,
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

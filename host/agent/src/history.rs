//! What a model is sent, kept in memory for the sessions that ran last. A message is parsed once and
//! encoded once for each model, and a fork shares its parent's.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use sideroom_api::{Header, Message, Result, Role, Section, Seq};
use sideroom_models::{Cached, Prompt};

use crate::log::{Entry, Log, PromptEntry};

const SESSIONS_KEPT: NonZeroUsize = NonZeroUsize::new(16).unwrap();

pub struct Histories(Mutex<LruCache<String, Arc<Mutex<History>>>>);

#[derive(Default)]
pub struct History {
    items: Vec<(Seq, Item)>,
    read_up_to: Seq,
}

#[derive(Clone)]
enum Item {
    Message { message: Arc<Cached<Message>>, key: Option<Arc<str>> },
    Withdrawn(Seq),
    Prompt(Arc<LoggedPrompt>),
    SectionsTold(Arc<[Section]>),
}

pub struct LoggedPrompt {
    pub entry: PromptEntry,
    pub encoded: Cached<Prompt>,
}

/// A history at one moment.
#[derive(Default)]
pub struct Context {
    pub prompt: Option<Arc<LoggedPrompt>>,
    pub messages: Vec<Arc<Cached<Message>>>,
    /// What notices have brought a frozen prompt's sections up to.
    pub sections_told: Option<Arc<[Section]>>,
    /// Of the notices that the model has yet to answer.
    pub fresh_keys: Vec<Arc<str>>,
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
        let inherited = parent.map(|parent| parent.lock().up_to(session.cut)).unwrap_or_default();
        let history = Arc::new(Mutex::new(inherited));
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
        for logged in log.entries_after(session, self.read_up_to)? {
            self.read_up_to = logged.seq;
            self.items.extend(Item::from_entry(logged.entry).map(|item| (logged.seq, item)));
        }
        Ok(self.context())
    }

    fn up_to(&self, cut: Seq) -> Self {
        let end = self.items.partition_point(|(seq, _)| *seq <= cut);
        Self { items: self.items[..end].to_vec(), read_up_to: self.read_up_to.min(cut) }
    }

    fn context(&self) -> Context {
        let mut context = Context::default();
        let (mut withdrawn, mut is_fresh) = (Vec::new(), true);
        for (seq, item) in self.items.iter().rev() {
            match item {
                Item::Withdrawn(seq) => withdrawn.push(*seq),
                Item::Message { .. } if withdrawn.contains(seq) => {}
                Item::Message { message, key } => {
                    is_fresh = is_fresh && message.role != Role::Assistant;
                    context.fresh_keys.extend(key.iter().filter(|_| is_fresh).cloned());
                    context.messages.push(message.clone());
                }
                Item::Prompt(prompt) => drop(context.prompt.get_or_insert_with(|| prompt.clone())),
                Item::SectionsTold(sections) if context.prompt.is_none() => {
                    context.sections_told.get_or_insert_with(|| sections.clone());
                }
                Item::SectionsTold(_) => {}
            }
        }
        context.messages.reverse();
        context
    }
}

impl Item {
    fn from_entry(entry: Entry) -> Option<Self> {
        let message = |message, key| Self::Message { message: Arc::new(Cached::new(message)), key };
        Some(match entry {
            Entry::Message(entry) => message(entry.message, entry.key.map(Arc::from)),
            Entry::Boundary(text) => message(Message::from_text(Role::Notice, text), None),
            Entry::Withdrawn(seq) => Self::Withdrawn(seq),
            Entry::SectionsTold(sections) => Self::SectionsTold(sections.into()),
            Entry::Prompt(entry) => {
                let texts: Vec<_> =
                    entry.sections.iter().map(|section| section.text.as_str()).collect();
                let prompt = Prompt { system: texts.join("\n\n"), tools: entry.tools.clone() };
                Self::Prompt(Arc::new(LoggedPrompt { entry, encoded: Cached::new(prompt) }))
            }
            _ => return None,
        })
    }
}

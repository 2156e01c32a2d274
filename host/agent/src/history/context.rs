//! A history at one moment, in the order in which the model reads it. Pure.

use std::sync::Arc;

use sideroom_api::{File, Message, Part, Role, Section, Seq, Usage};
use sideroom_models::{Cached, Prompt};
use sideroom_store::PromptEntry;

use super::Item;
use crate::context_edits::Conversation;

/// Rough figures, for what no provider has counted yet.
const BYTES_PER_TOKEN: usize = 4;
const TOKENS_PER_IMAGE: usize = 1500;

pub struct LoggedPrompt {
    pub entry: PromptEntry,
    pub encoded: Arc<Cached<Prompt>>,
}

/// A message in a history.
pub struct ContextMessage {
    pub seq: Seq,
    /// The message as a model reads it, with its images as links.
    pub message: Arc<Cached<Message>>,
    /// The message as it was logged, if it has files.
    with_files: Option<Message>,
    pub kind: MessageKind,
    /// A guess at its own size.
    pub tokens: u64,
    key: Option<String>,
    /// The provider's count of the whole context, up to and with this reply.
    counted: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MessageKind {
    Plain,
    /// A fork's boundary, which outlasts any compaction.
    Boundary,
    /// A summary, which comes first, though it was logged after the messages that its compaction kept.
    Summary,
}

#[derive(Default)]
pub struct Context {
    pub prompt: Option<Arc<LoggedPrompt>>,
    pub messages: Vec<Arc<ContextMessage>>,
    /// What notices have brought a frozen prompt's sections up to.
    pub sections_told: Option<Arc<[Section]>>,
    compacted_at: Seq,
}

impl ContextMessage {
    pub fn new(
        seq: Seq,
        mut message: Message,
        kind: MessageKind,
        key: Option<String>,
        usage: Option<Usage>,
    ) -> Arc<Self> {
        message
            .parts
            .iter_mut()
            .filter_map(Part::image_mut)
            .for_each(|it| it.base64 = String::new());
        let bytes = |part: &Part| match part {
            Part::Text { text } => text.len(),
            Part::Image(_) => TOKENS_PER_IMAGE * BYTES_PER_TOKEN,
            Part::File(file) => file.text.len(),
            Part::Thinking(thinking) => thinking.text.len(),
            Part::ToolCall(call) => call.arguments.len(),
            Part::ToolResult(result) => result.text.len(),
        };
        let tokens =
            message.parts.iter().map(bytes).sum::<usize>().div_ceil(BYTES_PER_TOKEN) as u64;
        let counted = usage.filter(|usage| usage.input > 0).map(|usage| usage.input + usage.output);
        let with_files =
            message.parts.iter().any(|it| matches!(it, Part::File(_))).then(|| message.clone());
        let message = Arc::new(Cached::new(with_files_as_text(message)));
        Arc::new(Self { seq, message, with_files, kind, tokens, key, counted })
    }

    pub fn as_logged(&self) -> Message {
        self.with_files.as_ref().unwrap_or(&self.message).clone()
    }
}

impl Context {
    pub fn new(items: &[(Seq, Item)]) -> Self {
        let mut context = Self::default();
        for (seq, item) in items {
            match item {
                Item::Message(it) if it.kind == MessageKind::Summary => {
                    context.messages.insert(0, it.clone())
                }
                Item::Message(it) => context.messages.push(it.clone()),
                Item::Withdrawn(seq) => context.messages.retain(|it| it.seq != *seq),
                Item::Prompt(prompt) => {
                    (context.prompt, context.sections_told) = (Some(prompt.clone()), None)
                }
                Item::SectionsTold(sections) => context.sections_told = Some(sections.clone()),
                Item::Compaction => context.compacted_at = *seq,
            }
        }
        context
    }

    /// What the model is sent, before any context hook.
    pub fn conversation(&self) -> Conversation {
        let blank = || Arc::new(Cached::new(Prompt::default()));
        let prompt = self.prompt.as_ref().map_or_else(blank, |prompt| prompt.encoded.clone());
        Conversation {
            prompt,
            messages: self.messages.iter().map(|it| it.message.clone()).collect(),
        }
    }

    /// The model that has replied last.
    pub fn last_model(&self) -> Option<&str> {
        self.messages.iter().rev().find_map(|it| it.message.model.as_deref())
    }

    /// Whether a notice with this key has come since the model last spoke.
    pub fn has_fresh_notice(&self, key: &str) -> bool {
        let mut fresh =
            self.messages.iter().rev().take_while(|it| it.message.role != Role::Assistant);
        fresh.any(|it| it.key.as_deref() == Some(key))
    }

    /// The provider's last count that still holds, and a guess at what has come since.
    pub fn tokens(&self) -> u64 {
        let mut since = 0;
        for message in self.messages.iter().rev() {
            match message.counted {
                Some(counted) if message.seq > self.compacted_at => return counted + since,
                _ => since += message.tokens,
            }
        }
        let prompt = self.prompt.as_ref().map_or(0, |prompt| {
            let tools = prompt.entry.tools.iter().map(|it| it.description.len() + it.schema.len());
            prompt.encoded.system.len() + tools.sum::<usize>()
        });
        since + (prompt / BYTES_PER_TOKEN) as u64
    }

    /// How many messages to replace so that the rest has at most `tokens`, and starts at a whole
    /// step. A request of the user's that the model has yet to answer is always kept.
    pub fn replaceable(&self, tokens: u64) -> usize {
        let unanswered = self
            .messages
            .iter()
            .enumerate()
            .rev()
            .take_while(|(_, it)| matches!(it.message.role, Role::User | Role::Notice));
        let mut split = unanswered
            .filter(|(_, it)| it.message.role == Role::User)
            .map(|(at, _)| at)
            .next()
            .unwrap_or(self.messages.len());
        let mut kept = 0;
        for (at, message) in self.messages.iter().enumerate().rev() {
            kept += message.tokens;
            if kept > tokens || message.kind != MessageKind::Plain {
                break;
            }
            if message.message.role != Role::Tool {
                split = split.min(at);
            }
        }
        split
    }
}

fn with_files_as_text(mut message: Message) -> Message {
    for part in &mut message.parts {
        if let Part::File(File { path, text }) = part {
            *part = Part::Text { text: format!("\n\n<file path={path:?}>\n{text}\n</file>") };
        }
    }
    message
}

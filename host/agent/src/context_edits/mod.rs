//! Lets the plugins' context hooks edit a request, one after another.
//!
//! Each plugin's edits are kept from request to request, so that it sees only what is new, and a message
//! that stays as it was is not encoded again.

mod layer;
mod slot;

use std::sync::Arc;

use parking_lot::Mutex;
use sideroom_api::{
    Call, ContextEditor, ContextHook, Error, Message, Piece, PieceEdit, PluginId, Plugins, Result,
    Role,
};
use sideroom_models::{Cached, Prompt};

use self::layer::Layer;

/// It is the same message for as long as it is the same allocation.
type SharedMessage = Arc<Cached<Message>>;
type SharedPrompt = Arc<Cached<Prompt>>;

/// What a model is sent.
#[derive(Clone)]
pub struct Conversation {
    pub prompt: SharedPrompt,
    pub messages: Vec<SharedMessage>,
}

/// What the hooks have made of one session's last request.
#[derive(Clone, Default)]
pub struct ContextEdits {
    layers: Vec<(ContextHook, Layer)>,
    /// The last prompt, with its system text as the message that the first hook is given.
    given: Option<(SharedPrompt, SharedMessage)>,
    /// That prompt with its system text as the last hook has left it.
    edited: Option<(SharedPrompt, SharedMessage)>,
}

impl ContextEdits {
    /// Also returns the plugins that have changed what an earlier request had sent.
    pub async fn apply(
        &mut self,
        plugins: &dyn Plugins,
        call: &Arc<Call>,
        conversation: Conversation,
    ) -> Result<(Conversation, Vec<PluginId>)> {
        let (hooks, mut earlier) = (plugins.context_hooks(call), std::mem::take(&mut self.layers));
        if hooks.is_empty() {
            return Ok((conversation, Vec::new()));
        }
        let (mut messages, mut revisers) = (self.flatten(conversation), Vec::new());
        for hook in hooks {
            let kept = earlier.iter().position(|(known, _)| *known == hook);
            let mut layer =
                kept.map_or_else(|| Layer::of(hook.plugin.clone()), |at| earlier.remove(at).1);
            if layer.follow(messages) {
                let lent = Arc::new(Lent(Mutex::new(layer)));
                plugins.edit_context(call, &hook, lent.clone()).await.map_err(Error::Other)?;
                layer = std::mem::replace(&mut lent.0.lock(), Layer::of(hook.plugin.clone()));
            }
            if layer.settle() {
                revisers.push(hook.plugin.clone());
            }
            messages = layer.output();
            self.layers.push((hook, layer));
        }
        Ok((self.unflatten(messages), revisers))
    }

    /// All of a conversation's pieces, as a hook would see them.
    pub fn pieces(conversation: Conversation) -> Vec<Piece> {
        let mut layer = Layer::of(crate::notices::the_host());
        layer.follow(Self::default().flatten(conversation));
        layer.fresh()
    }

    /// Puts the system text before the messages, so that hooks can edit it like them.
    fn flatten(
        &mut self,
        Conversation { prompt, mut messages }: Conversation,
    ) -> Vec<SharedMessage> {
        let kept = self.given.take().filter(|(known, _)| Arc::ptr_eq(known, &prompt));
        let (_, system) = self.given.insert(kept.unwrap_or_else(|| {
            let system = Arc::new(Cached::new(Message::from_text(Role::Notice, &prompt.system)));
            self.edited = Some((prompt.clone(), system.clone()));
            (prompt, system)
        }));
        messages.insert(0, system.clone());
        messages
    }

    fn unflatten(&mut self, mut messages: Vec<SharedMessage>) -> Conversation {
        let system = messages.remove(0);
        let (prompt, known) = self.edited.as_mut().expect("`flatten` has set it");
        if !Arc::ptr_eq(known, &system) {
            let tools = prompt.tools.clone();
            *prompt = Arc::new(Cached::new(Prompt { system: system.text(), tools }));
            *known = system;
        }
        Conversation { prompt: prompt.clone(), messages }
    }
}

/// A layer while its plugin's hook runs.
struct Lent(Mutex<Layer>);

impl ContextEditor for Lent {
    fn fresh(&self) -> Vec<Piece> {
        self.0.lock().fresh()
    }

    fn pieces(&self, before: Option<&str>, limit: usize) -> Result<Vec<Piece>> {
        self.0.lock().pieces(before, limit)
    }

    fn edit(&self, id: &str, edit: PieceEdit) -> Result<()> {
        self.0.lock().edit(id, edit)
    }

    fn restore(&self) {
        self.0.lock().restore();
    }
}

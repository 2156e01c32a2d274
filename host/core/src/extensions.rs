use std::ops::Range;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use sideroom_agent::blocking;
use sideroom_api::{Author, Call, Plugins};
use sideroom_protocol::view::{Interaction, Reaction};
use sideroom_protocol::{
    Cards, Completions, Error, Failure, RemoteClaim, RenderedView, Result, Screen, SessionId,
    ToolDefinition, ToolOutput,
};
use sideroom_runtime::{Place, RemoteTarget};

use crate::Host;
use crate::card_sources::CardSources;

/// What the enabled plugins offer to clients: their views, remotes and tools.
pub struct Extensions<'a>(pub(crate) &'a Host);

/// A plugin's JSON method, with the parameters of the path that led to it.
pub struct Remote(RemoteTarget);

impl Extensions<'_> {
    /// What the plugins show on a screen.
    pub async fn render(&self, screen: Screen) -> Result<Vec<RenderedView>> {
        let (call, place) = self.open(screen)?;
        Ok(self.0.runtime().render(&call, &place).await)
    }

    /// Passes on what the user did in a plugin's view.
    pub async fn interact(
        &self,
        plugin: &str,
        screen: Screen,
        interaction: &Interaction,
    ) -> Result<Reaction, Failure> {
        let (call, place) = self.open(screen)?;
        self.0.act(self.0.runtime().act(&call, plugin, &place, interaction)).await
    }

    /// The cards of the entries whose numbers lie within a range, or of the newest among them.
    pub async fn cards(&self, session: &SessionId, within: Range<u64>) -> Result<Cards> {
        let store = self.0.parts.store.clone();
        let call = self.0.user_call(Some(store.header(session)?));
        // Read first, so that a plugin which wakes meanwhile has stored nothing within the range.
        let before = within.end.min(store.last_seq(session)? + 1);
        let drawers = self.0.runtime().card_drawers(call);
        let (entries, tools, session) =
            (drawers.draw_entries(), drawers.draw_tools(), session.clone());
        let mut sources = CardSources::new(within.start.min(before)..before);
        if entries || tools {
            let read = move || {
                if entries {
                    sources.add_entries(&store, &session)?;
                }
                if tools {
                    sources.add_tool_calls(&store, &session)?;
                }
                Ok(sources)
            };
            sources = blocking(read).await?;
        }
        let (from, plugins) = (sources.within.start, drawers.names.clone());
        let (cards, errors) = drawers.draw(sources.oldest_first()).await;
        Ok(Cards { cards, from, before, plugins, errors })
    }

    /// What the plugins suggest for the word that ends at the composer's caret.
    pub async fn complete(&self, screen: Screen, word: &str) -> Result<Completions> {
        let (call, _) = self.open(screen)?;
        Ok(self.0.runtime().complete(&call, word).await)
    }

    pub fn remotes(&self) -> Vec<RemoteClaim> {
        let enabled = self.0.runtime().plugins().into_iter().filter(|it| it.enabled);
        enabled.flat_map(|it| it.manifest.remotes).collect()
    }

    /// `name` is `namespace/method`.
    pub fn remote_named(&self, name: &str) -> Result<Remote, Failure> {
        self.0.runtime().find_remote(name).map(Remote)
    }

    /// The remote that a plugin offers at this HTTP method and percent-encoded path.
    pub fn remote_at(&self, method: &str, path: &str) -> Option<Remote> {
        let mut target = self.0.runtime().find_route(method, path)?;
        for (_, value) in &mut target.parameters {
            *value = percent_decode_str(value).decode_utf8_lossy().into_owned();
        }
        Some(Remote(target))
    }

    /// The parameters of the remote's path win over the body's.
    pub async fn run_remote(
        &self,
        Remote(target): Remote,
        mut body: Map<String, Value>,
    ) -> Result<Box<RawValue>, Failure> {
        body.extend(target.parameters.into_iter().map(|(name, value)| (name, value.into())));
        let named = target.session_field.and_then(|field| body.get(&field)?.as_str());
        let session = match named.map(|id| self.0.parts.store.header(&id.into())) {
            // The plugin says in its own words that there is no such session.
            None | Some(Err(Error::NotFound(_))) => None,
            Some(found) => Some(found?),
        };
        let (call, body) = (self.0.user_call(session), Value::Object(body).to_string());
        self.0.act(self.0.runtime().run_remote(&call, &target.name, &body)).await
    }

    /// The plugins' tools, as a model in this session is given them.
    pub async fn tools(&self, session: &SessionId) -> Result<Vec<Arc<ToolDefinition>>> {
        Ok(self.0.runtime().tools(&self.model_call(session)?).await)
    }

    /// Runs a plugin's tool for another agent's model, past the session's guards.
    pub async fn call_tool(
        &self,
        session: &SessionId,
        name: &str,
        arguments: &str,
    ) -> Result<ToolOutput> {
        let call = self.model_call(session)?;
        self.0.act(self.0.parts.agent.tools.run_of_plugin(&call, name, arguments)).await
    }

    fn model_call(&self, session: &SessionId) -> Result<Arc<Call>> {
        Ok(self.0.parts.agent.calls.for_session(session, Author::Model)?.0)
    }

    fn open(
        &self,
        Screen { session, workspace, states, draft }: Screen,
    ) -> Result<(Arc<Call>, Place)> {
        let session = session.map(|id| self.0.parts.store.header(&id)).transpose()?;
        let workspace = match (&session, workspace) {
            (Some(session), _) => session.workspace.clone(),
            (None, Some(path)) => self.0.folders().resolve(path.as_ref())?,
            (None, None) => return Err(Error::Invalid("give a `session` or a `workspace`".into())),
        };
        Ok((self.0.user_call(session), Place { workspace, states, draft }))
    }
}

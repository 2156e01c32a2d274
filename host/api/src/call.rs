use std::sync::Arc;

use crate::capability::Capabilities;
use crate::{Author, Header, RunningTool};

/// The circumstances of a call into a plugin.
#[derive(Clone)]
pub struct Call {
    /// Answers what the plugin asks for meanwhile.
    pub agent: Arc<Capabilities>,
    pub session: Option<Arc<Header>>,
    /// A BCP 47 tag.
    pub locale: Arc<str>,
    pub caller: Author,
    /// How many plugin calls are waiting for this one.
    pub depth: usize,
    /// The tool call that this call answers or hooks.
    pub tool: Option<Arc<RunningTool>>,
}

impl Call {
    /// A call that no other is waiting for.
    pub fn new(
        agent: Arc<Capabilities>,
        session: Option<Arc<Header>>,
        locale: Arc<str>,
        caller: Author,
    ) -> Self {
        Self { agent, session, locale, caller, depth: 0, tool: None }
    }

    /// The calling session, if it is one that must leave nothing on disk.
    pub fn ephemeral_session(&self) -> Option<&Header> {
        self.session.as_deref().filter(|session| session.ephemeral)
    }
}

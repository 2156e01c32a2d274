use std::sync::Arc;

use crate::capability::Capabilities;
use crate::{Author, Header};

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
}

impl Call {
    /// The calling session, if it is one that must leave nothing on disk.
    pub fn ephemeral_session(&self) -> Option<&Header> {
        self.session.as_deref().filter(|session| session.ephemeral)
    }
}

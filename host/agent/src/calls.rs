//! Makes the circumstances of a call into a plugin, and reads a plugin's call back.

use std::sync::{Arc, OnceLock, Weak};

use sideroom_api::capability::Capabilities;
use sideroom_api::{Author, Call, Error, Header, Result, SessionId, ToolSet};
use sideroom_store::Store;

pub struct Calls {
    pub(crate) store: Arc<Store>,
    /// Set once the capabilities exist, which need this in turn.
    pub(crate) capabilities: OnceLock<Weak<Capabilities>>,
    /// The locale of a call that no client has made.
    pub(crate) locale: Arc<str>,
}

impl Calls {
    pub fn make(&self, session: Option<Header>, caller: Author) -> Call {
        // Once the agent is gone, a late call is offered nothing.
        let agent = self.capabilities.get().and_then(Weak::upgrade).unwrap_or_default();
        Call::new(agent, session.map(Arc::new), self.locale.clone(), caller)
    }

    /// A call with the session as it is now, so that a change of its settings holds from here on.
    pub fn for_session(&self, id: &SessionId, caller: Author) -> Result<(Arc<Call>, Arc<Header>)> {
        let header = Arc::new(self.store.header(id)?);
        Ok((Arc::new(Call { session: Some(header.clone()), ..self.make(None, caller) }), header))
    }

    /// The session in which a plugin's call writes or runs something. It is read anew, since the
    /// call of an event may be old.
    pub(crate) fn acting_session(&self, call: &Call) -> Result<Header> {
        let sessionless = || {
            Error::Denied("only a call that is made for a session can write or run anything".into())
        };
        let session = self.store.header(&call.session.as_ref().ok_or_else(sessionless)?.id)?;
        if session.settings.posture.tools == ToolSet::None {
            return Err(Error::Denied("nothing is written or run in this conversation".into()));
        }
        Ok(session)
    }
}

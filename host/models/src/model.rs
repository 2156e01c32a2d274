//! One model, ready to be asked.

use std::fmt;
use std::num::NonZeroU64;
use std::sync::Arc;

use sideroom_api::{Part, Usage};

use crate::remote::Remote;
use crate::{Figures, Finish, ModelError, OFFLINE, Progress, Reply, Request, call_ids, offline};

/// Cheap to clone. The models of one provider share its connections.
#[derive(Clone)]
pub struct Model(pub(crate) Backend);

#[derive(Clone)]
pub(crate) enum Backend {
    Offline,
    Remote(Arc<Remote>),
}

impl Model {
    /// `provider/name`, or `offline`.
    pub fn id(&self) -> &str {
        match &self.0 {
            Backend::Offline => OFFLINE,
            Backend::Remote(remote) => remote.id(),
        }
    }

    /// How many tokens a request and its reply may hold together, if that is known.
    pub fn context_window(&self) -> Option<u64> {
        self.figures()?.context_window.map(NonZeroU64::get)
    }

    /// In US dollars, if each kind of token in `usage` has a known price. Give it the usage of one
    /// request and not a sum, since a long request may have higher prices.
    pub fn cost(&self, usage: Usage) -> Option<f64> {
        self.figures()?.cost(usage)
    }

    fn figures(&self) -> Option<&Figures> {
        match &self.0 {
            Backend::Offline => None,
            Backend::Remote(remote) => Some(&remote.figures),
        }
    }

    /// Streams one reply, retrying what may pass. Dropping the future closes the connection.
    pub async fn complete(
        &self,
        request: Request<'_>,
        on_progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Reply, ModelError> {
        let mut reply = match &self.0 {
            Backend::Offline => offline::complete(request, on_progress),
            Backend::Remote(remote) => remote.complete(request, on_progress).await?,
        };
        reply.message.model = Some(self.id().to_owned());
        let parts = &mut reply.message.parts;
        parts.retain(|part| !matches!(part, Part::Text { text } if text.is_empty()));
        call_ids::make_unique(parts, request.messages);
        if reply.finish == Finish::Complete {
            fill_in_empty_arguments(parts);
        }
        Ok(reply)
    }
}

/// A call that takes no arguments streams none.
fn fill_in_empty_arguments(parts: &mut [Part]) {
    for part in parts {
        if let Part::ToolCall(call) = part
            && call.arguments.trim().is_empty()
        {
            call.arguments = "{}".into();
        }
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.id()).finish()
    }
}

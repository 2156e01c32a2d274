use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use sideroom_api::{Call, Error, Failure, Result, limit_advice};

use crate::deadline::Budget;
use crate::error::Cause;
use crate::imports::{State, check_json};
use crate::plugin::{Plugin, invoke};

/// Depth alone does not bound plugins that each answer a broadcast with another.
const MOST_CALLS: usize = 1000;

/// Counts the calls to services that one call into a plugin has led to, at any depth.
#[derive(Clone, Default)]
pub(crate) struct Chain(Arc<AtomicUsize>);

impl Chain {
    pub fn count_call(&self) -> Result<()> {
        if self.0.fetch_add(1, Relaxed) < MOST_CALLS {
            return Ok(());
        }
        Err(Error::TooMany(format!(
            "one call can lead to at most {MOST_CALLS} calls between plugins"
        )))
    }
}

impl Plugin {
    pub fn offers(&self, service: &str) -> bool {
        self.manifest().services.iter().any(|offered| offered == service)
    }

    /// `budget` and `chain` are the caller's.
    pub async fn serve(
        &self,
        call: &Arc<Call>,
        budget: Budget,
        chain: &Chain,
        service: &str,
        argument: &String,
    ) -> Result<String> {
        let join = |state: &mut State| state.chain = Some(chain.clone());
        let served =
            invoke!(self, call, budget, services.call_serve(service, argument), join, |_| {});
        let answer = served.await.map_err(Failure::from).map_err(as_error)?.map_err(|failure| {
            let (plugin, longest) = (self.id().name(), self.profile.limits.notice_bytes);
            let why = &failure.message[..failure.message.floor_char_boundary(longest)];
            as_error(Failure {
                message: format!("{plugin}/{service} failed: {why}"),
                ..failure.into()
            })
        })?;
        let checked = self.profile.check_service_json(&answer, "its answer");
        checked.map_err(|why| as_error(self.error(Cause::Failed(why.to_string())).into()))?;
        Ok(answer)
    }
}

impl crate::plugin::Profile {
    pub fn check_service_json(&self, json: &str, what: &str) -> Result<()> {
        let limit = self.limits.message_bytes;
        if json.len() > limit {
            let advice = limit_advice("message_bytes", limit);
            return Err(Error::TooLarge(format!("{what} is too large: {advice}")));
        }
        check_json(json, what)
    }
}

fn as_error(Failure { status, message, .. }: Failure) -> Error {
    match status {
        400 => Error::Invalid(message),
        403 => Error::Denied(message),
        404 => Error::NotFound(message),
        409 => Error::Conflict(message),
        413 => Error::TooLarge(message),
        429 => Error::TooMany(message),
        504 => Error::TimedOut(message),
        _ => Error::Other(message),
    }
}

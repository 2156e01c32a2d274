use std::sync::Arc;

use sideroom_api::Error;

use super::{Answer, State};
use crate::bindings::host::grants::Host;
use crate::plugin::Role;

/// In one call. Each makes the manifest, and so the next request, larger.
const MOST_GRANTS: usize = 512;

impl Host for State {
    async fn request(&mut self, name: String) -> Answer<()> {
        let held = self.manifest().requested_grants();
        if held.iter().any(|grant| grant.name == name) {
            return Ok(());
        }
        if !self.profile.manifest.asks_at_first_use {
            return Err(self.ungranted("ask for a grant", "`asks-at-first-use = true`").into());
        }
        if held.len() >= MOST_GRANTS {
            return Err(Error::TooMany(format!("a call has at most {MOST_GRANTS} grants")).into());
        }
        if self.role == Role::Draws {
            return Err(Error::Conflict("a view, a card or a completion cannot ask".into()).into());
        }
        self.check_notice_size(name.len())?;
        let wider = self.manifest().with_grant(&name).map_err(Error::Invalid)?;
        let meaning = wider.grant_named(&name).map(|grant| grant.meaning).unwrap_or_default();
        let call = self.call()?.clone();
        let asking =
            call.agent.questions()?.approve_grant(&call, &self.profile.id, &name, &meaning);
        self.pauses.during(asking).await?;
        self.widened = Some(Arc::new(wider));
        Ok(())
    }
}

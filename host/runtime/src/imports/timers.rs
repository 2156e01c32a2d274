use std::time::Duration;

use sideroom_api::{Error, Result, SessionId};
use sideroom_manifest::EventKind;

use super::{Answer, State};
use crate::Permission;
use crate::bindings::host::timers::Host;

const SHORTEST: Duration = Duration::from_millis(100);

impl State {
    fn timed_session(&self) -> Result<SessionId> {
        self.require(Permission::Timers)?;
        if !self.profile.manifest.events.contains(&EventKind::Timer) {
            return Err(self.ungranted("hear of timers", "\"timer\" under `events`"));
        }
        let sessionless =
            || Error::Invalid("a timer belongs to a session, and this call has none".into());
        Ok(self.calling_session().ok_or_else(sessionless)?.id.clone())
    }
}

impl Host for State {
    fn start(&mut self, name: String, after_ms: u32) -> Answer<()> {
        let key = (self.plugin().clone(), self.timed_session()?);
        let after = Duration::from_millis(after_ms.into()).max(SHORTEST);
        Ok(self.runtime()?.start_timer(key, name, after, self.call()?)?)
    }

    fn cancel(&mut self, name: String) -> Answer<()> {
        let key = (self.plugin().clone(), self.timed_session()?);
        self.runtime()?.events.timers.cancel(&key, &name);
        Ok(())
    }
}

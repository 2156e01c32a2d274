use sideroom_api::{Author, Error, Signal};
use sideroom_view::Compose;

use super::{Answer, State};
use crate::Permission;
use crate::bindings::host::composer::Host;
use crate::deadline::Budget;

impl Host for State {
    fn text(&mut self) -> Answer<Option<String>> {
        self.require(Permission::Composer)?;
        self.has_read_draft = true;
        Ok(self.draft.clone())
    }

    fn set_text(&mut self, text: String) -> Answer<()> {
        self.require(Permission::Composer)?;
        // Text that came unasked could slip in just before the user presses Enter.
        if self.call()?.caller != Author::User || self.budget == Budget::Hook {
            let why = "only a user's command, action or remote can change the composer's text";
            return Err(Error::Denied(why.into()).into());
        }
        let sessionless = || Error::Invalid("this call has no session, and so no composer".into());
        let session = self.calling_session().ok_or_else(sessionless)?.id.to_string();
        let replaces = self.draft.clone().filter(|_| self.has_read_draft && self.opened.is_none());
        let session = self.opened.clone().unwrap_or(session);
        self.check_frame_size(text.len() + replaces.as_ref().map_or(0, String::len))?;
        if replaces.is_some() {
            self.draft = Some(text.clone());
        }
        let plugin = self.plugin().name().into();
        Ok(self.announce(Signal::Compose(Compose { plugin, session, text, replaces }))?)
    }
}

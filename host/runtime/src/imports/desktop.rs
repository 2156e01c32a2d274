use sideroom_api::{Error, Signal};
use sideroom_view::Notify;

use super::{Answer, State};
use crate::Permission;
use crate::bindings::host::desktop::Host;

const MOST_CHARACTERS: usize = 200;

impl Host for State {
    fn notify(&mut self, text: String) -> Answer<()> {
        self.require(Permission::Desktop)?;
        if self.is_private() {
            let why = "an ephemeral session can send no notification, since a desktop keeps them";
            return Err(Error::Denied(why.into()).into());
        }
        let notify = Notify {
            plugin: self.plugin().name().into(),
            session: self.calling_session().map(|it| it.id.to_string()),
            text: text.chars().take(MOST_CHARACTERS).collect(),
        };
        Ok(self.announce(Signal::Notify(notify))?)
    }
}

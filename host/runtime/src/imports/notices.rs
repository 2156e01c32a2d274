use sideroom_api::{self as api, limit_advice};

use super::{Answer, State};
use crate::Permission;
use crate::bindings::host::notices::{Audience, Host};
use crate::bindings::host::types::Level;

impl State {
    pub(super) fn check_notice_size(&self, bytes: usize) -> api::Result<()> {
        let limit = self.profile.limits.notice_bytes;
        if bytes > limit {
            let advice = limit_advice("notice_bytes", limit);
            return Err(api::Error::TooLarge(format!("the text has {bytes} bytes, and {advice}")));
        }
        Ok(())
    }

    /// Also says whether all of that audience is ephemeral.
    fn admit_notice(&self, to: Audience, bytes: usize) -> api::Result<(api::Audience, bool)> {
        self.require(Permission::Notices)?;
        self.check_notice_size(bytes)?;
        Ok(match to {
            Audience::Session(id) => {
                let ephemeral = self.reach_session(&id)?.ephemeral;
                (api::Audience::Session(id), ephemeral)
            }
            Audience::Workspace(path) => {
                (api::Audience::Workspace(self.reach_workspace(&path)?), false)
            }
        })
    }
}

impl Host for State {
    fn tell_model(&mut self, to: Audience, key: Option<String>, text: String) -> Answer<()> {
        let bytes = text.len() + key.as_ref().map_or(0, String::len);
        let (to, is_ephemeral) = self.admit_notice(to, bytes)?;
        if !is_ephemeral {
            self.check_may_persist()?;
        }
        Ok(self.agent_to_write()?.tell_model(self.plugin(), to, key.as_deref(), &text)?)
    }

    fn tell_user(&mut self, to: Audience, level: Level, text: String) -> Answer<()> {
        let (to, _) = self.admit_notice(to, text.len())?;
        self.count_announcement()?;
        self.agent()?.tell_user(self.plugin(), Some(to), level.into(), &text);
        Ok(())
    }
}

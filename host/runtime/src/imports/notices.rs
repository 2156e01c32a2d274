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
                let session = self.reach_session(&id.into())?;
                (api::Audience::Session(session.id), session.ephemeral)
            }
            Audience::Workspace(path) => {
                (api::Audience::Workspace(self.reach_workspace(&path)?), false)
            }
        })
    }
}

impl Host for State {
    async fn tell_model(&mut self, to: Audience, key: Option<String>, text: String) -> Answer<()> {
        let bytes = text.len() + key.as_ref().map_or(0, String::len);
        let (to, is_ephemeral) = self.admit_notice(to, bytes)?;
        if !is_ephemeral {
            self.check_may_persist()?;
        }
        let (agent, plugin) = (self.agent()?, self.plugin().clone());
        Ok(self.write(agent.notices()?.tell_model(&plugin, to, key, text)).await?)
    }

    fn tell_user(&mut self, to: Audience, level: Level, text: String) -> Answer<()> {
        let (to, _) = self.admit_notice(to, text.len())?;
        self.count_announcement()?;
        if let Some(ui) = &self.agent()?.ui {
            ui.tell_user(self.plugin(), Some(to), level.into(), &text);
        }
        Ok(())
    }
}

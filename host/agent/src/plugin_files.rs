//! Files for plugins, under the calling session's posture and roots.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use sideroom_api::{
    Call, Error, HOME_ALIAS, Header, Located, Mode, Result, Root, ToolSet, expand_home,
};
use sideroom_tools::Scope;

use crate::LocalAgent;
use crate::folders::normalize;
use crate::tool_call::scope;

/// What the user keeps in Sideroom's home for the model to read.
const SHARED_FROM_HOME: [&str; 2] = ["AGENTS.md", "skills"];

impl LocalAgent {
    pub(crate) async fn locate_for(
        &self,
        call: &Arc<Call>,
        path: &Path,
        with_roots: bool,
    ) -> Result<Located> {
        if path.starts_with(HOME_ALIAS) {
            return self.unaliased(path).map(|_| Located { path: path.into(), from_root: None });
        }
        let Some(session) = &call.session else {
            if !expand_home(path).is_absolute() {
                return Err(Error::Invalid(
                    "this call is made for no session, so give an absolute path".into(),
                ));
            }
            let nowhere = Scope {
                session: "",
                mode: Mode::ReadOnly,
                workspace: Path::new("/"),
                roots: Vec::new(),
            };
            return self
                .toolbox
                .locate(nowhere, path)
                .map(|located| Located { from_root: None, ..located });
        };
        let roots = if with_roots { self.roots_of(call).await? } else { Vec::new() };
        self.toolbox.locate(scope(session, roots), path)
    }

    /// The real place of a located path.
    pub(crate) fn unaliased(&self, path: &Path) -> Result<PathBuf> {
        let Ok(inside) = path.strip_prefix(HOME_ALIAS) else { return Ok(path.into()) };
        let is_shared = |inside: &Path| {
            SHARED_FROM_HOME.iter().any(|shared| inside.starts_with(shared))
                && inside.components().all(|part| matches!(part, Component::Normal(_)))
        };
        // It may be a link into the user's dotfiles, but not to anything else that is shut.
        let real = normalize(&self.home.join(inside))?;
        let stays_shared =
            || real.strip_prefix(normalize(&self.home).unwrap_or_default()).is_ok_and(is_shared);
        if is_shared(inside) && (stays_shared() || !self.toolbox.is_protected(&real)) {
            return Ok(real);
        }
        Err(Error::Denied(format!(
            "of Sideroom's home, a plugin can read only {}",
            SHARED_FROM_HOME.join(" and ")
        )))
    }

    pub(crate) async fn write_for(
        &self,
        call: &Arc<Call>,
        path: &Path,
        content: Option<&[u8]>,
    ) -> Result<()> {
        let session = self.acting_session(call)?;
        if path.starts_with(HOME_ALIAS) {
            return Err(Error::Denied("no plugin can write in Sideroom's home".into()));
        }
        let scope = scope(&session, self.roots_of(call).await?);
        self.toolbox.write_file(scope, path, content, self.turn_log_for(&session)?)
    }

    pub(crate) async fn roots_of(&self, call: &Arc<Call>) -> Result<Vec<Root>> {
        self.plugins.roots(call).await.map_err(Error::Denied)
    }

    /// As it is now, since an event's call may be old.
    pub(crate) fn acting_session(&self, call: &Call) -> Result<Header> {
        let sessionless = || {
            Error::Denied("only a call that is made for a session can write or run anything".into())
        };
        let session = self.log.header(&call.session.as_ref().ok_or_else(sessionless)?.id)?;
        if session.settings.posture.tools == ToolSet::None {
            return Err(Error::Denied("nothing is written or run in this conversation".into()));
        }
        Ok(session)
    }
}

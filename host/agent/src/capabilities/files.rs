//! Files for plugins, under the calling session's posture and roots.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::{
    Call, Error, FileInfo, HOME_ALIAS, Limits, Located, Mode, Plugins, Result, capability,
    expand_home,
};
use sideroom_tools::{Scope, Toolbox};

use crate::calls::Calls;
use crate::folders::normalize;
use crate::journal::TurnLogs;

/// What the user keeps in Sideroom's home for the model to read.
const SHARED_FROM_HOME: [&str; 2] = ["AGENTS.md", "skills"];

pub struct PluginFiles {
    pub home: PathBuf,
    pub calls: Arc<Calls>,
    pub plugins: Arc<dyn Plugins>,
    pub toolbox: Arc<Toolbox>,
    pub turn_logs: Arc<TurnLogs>,
    pub limits: Limits,
}

#[async_trait]
impl capability::Files for PluginFiles {
    async fn locate(&self, call: &Arc<Call>, path: &Path, with_roots: bool) -> Result<Located> {
        if path.starts_with(HOME_ALIAS) {
            return self.unaliased(path).map(|_| Located { path: path.into(), from_root: None });
        }
        let Some(session) = &call.session else {
            if !expand_home(path).is_absolute() {
                return Err(Error::Invalid(
                    "this call is made for no session, so give an absolute path".into(),
                ));
            }
            let located =
                self.toolbox.locate(Scope::sessionless(Mode::ReadOnly, Path::new("/")), path);
            return located.map(|located| Located { from_root: None, ..located });
        };
        let roots = match with_roots {
            true => self.plugins.roots(call).await.map_err(Error::Denied)?,
            false => Vec::new(),
        };
        self.toolbox.locate(Scope::of(session, roots), path)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.toolbox.read_file(&self.unaliased(path)?, self.limits.storage_value_bytes)
    }

    fn stat(&self, path: &Path) -> Result<Option<FileInfo>> {
        self.toolbox.stat(&self.unaliased(path)?)
    }

    fn list_folder(&self, path: &Path) -> Result<Vec<FileInfo>> {
        self.toolbox.list_folder(&self.unaliased(path)?)
    }

    async fn write(&self, call: &Arc<Call>, path: &Path, content: Option<&[u8]>) -> Result<()> {
        let session = self.calls.acting_session(call)?;
        if path.starts_with(HOME_ALIAS) {
            return Err(Error::Denied("no plugin can write in Sideroom's home".into()));
        }
        let scope = Scope::of(&session, self.plugins.roots(call).await.map_err(Error::Denied)?);
        self.toolbox.write_file(scope, path, content, self.turn_logs.current_in(&session)?)
    }
}

impl PluginFiles {
    /// The real place of a located path.
    fn unaliased(&self, path: &Path) -> Result<PathBuf> {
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
}

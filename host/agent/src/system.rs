//! Files and programs for plugins, under the calling session's posture and roots.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use sideroom_api::{
    Call, Error, Exec, ExecOutput, HOME_ALIAS, Header, Located, Mode, PluginId, Result, Root,
    ToolSet,
};
use sideroom_tools::Scope;

use crate::tool_call::scope;
use crate::{LocalAgent, expand_home};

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
        let real = crate::folders::normalize(&self.home.join(inside))?;
        let stays_shared = || {
            real.strip_prefix(crate::folders::normalize(&self.home).unwrap_or_default())
                .is_ok_and(is_shared)
        };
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
        self.toolbox.write_file(scope(&session, self.roots_of(call).await?), path, content)
    }

    pub(crate) async fn exec_for(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        command: Exec,
    ) -> Result<ExecOutput> {
        let session = self.acting_session(call)?;
        let private = self.data_folder_path(&session, plugin).ok().filter(|folder| folder.is_dir());
        let output = self
            .toolbox
            .exec(scope(&session, self.roots_of(call).await?), command, private.as_deref())
            .await;
        self.release_idle_shell(&session.id);
        output
    }

    pub(crate) fn make_data_folder(&self, call: &Call, plugin: &PluginId) -> Result<PathBuf> {
        let folder = self.data_folder_path(&self.acting_session(call)?, plugin)?;
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
        made.map_err(|error| Error::Other(format!("cannot make {}: {error}", folder.display())))?;
        Ok(folder)
    }

    pub(crate) async fn writable_roots_for(&self, call: &Arc<Call>) -> Result<Vec<PathBuf>> {
        let session = self.acting_session(call)?;
        if session.settings.posture.mode == Mode::ReadOnly {
            return Ok(Vec::new());
        }
        let others = self
            .roots_of(call)
            .await?
            .into_iter()
            .filter(|root| root.writable)
            .map(|root| root.path);
        Ok([session.workspace].into_iter().chain(others).collect())
    }

    /// Erases what a plugin has stored, in every scope and folder.
    pub fn forget_plugin(&self, plugin: &PluginId) -> Result<()> {
        self.log.erase_plugin(plugin)?;
        match std::fs::remove_dir_all(self.data_folders_of(plugin)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(Error::Other(error.to_string()))
            }
            _ => Ok(()),
        }
    }

    /// A shell is kept for a turn, and outside one nothing would end it.
    pub(crate) fn release_idle_shell(&self, session: &str) {
        if !self.slots.is_running(session) {
            self.toolbox.end_turn(session);
        }
    }

    async fn roots_of(&self, call: &Arc<Call>) -> Result<Vec<Root>> {
        self.plugins.roots(call).await.map_err(Error::Denied)
    }

    /// As it is now, since an event's call may be old.
    fn acting_session(&self, call: &Call) -> Result<Header> {
        let sessionless = || {
            Error::Denied("only a call that is made for a session can write or run anything".into())
        };
        let session = self.log.header(&call.session.as_ref().ok_or_else(sessionless)?.id)?;
        if session.settings.posture.tools == ToolSet::None {
            return Err(Error::Denied("nothing is written or run in this conversation".into()));
        }
        Ok(session)
    }

    fn data_folder_path(&self, session: &Header, plugin: &PluginId) -> Result<PathBuf> {
        if session.ephemeral || session.settings.posture.mode == Mode::ReadOnly {
            return Err(Error::Denied(
                "a plugin has no data folder in a read-only or ephemeral session".into(),
            ));
        }
        let folder = self
            .data_folders_of(plugin)
            .join(digest(session.workspace.as_os_str().as_encoded_bytes()));
        crate::folders::normalize(&folder)
    }

    fn data_folders_of(&self, plugin: &PluginId) -> PathBuf {
        self.home.join("plugin-data").join(format!(
            "{}-{}",
            plugin.name(),
            digest(plugin.as_str().as_bytes())
        ))
    }
}

fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..32].into()
}

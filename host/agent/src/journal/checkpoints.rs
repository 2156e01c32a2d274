//! Migrates format 1's record of turns into the journal.
//!
//! Format 1 has, for each workspace, a bundled plugin's stored list of the git trees before and after
//! each turn, and in that plugin's data folder `roots/ROOT/shadow.git` with the trees. A workspace is
//! migrated when its journal is first used or one of its sessions is deleted, so no start waits for it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use serde::Deserialize;
use sideroom_api::{Error, LockedFile, PluginId, Result, SessionId, Timestamp};
use sideroom_journal::{Import, ImportedVersion};
use sideroom_store::Store;
use sideroom_tools::Toolbox;
use tokio::runtime::Handle;

use super::TurnLogs;
use super::git_trees::Objects;
use crate::blocking;
use crate::plugin_data::PluginData;

/// A file's clock lags behind the system's.
const CLOCK_SLACK: Duration = Duration::from_millis(50);

const NO_END: &str =
    "An earlier Sideroom was killed before it recorded the turn's end, so its changes are unknown";
const OLDER_THAN_TURN: &str =
    "is older than the turn, though the snapshot before it had left it out";

/// One root in one turn.
#[derive(Deserialize)]
struct Snapshots {
    session: SessionId,
    run: String,
    root: PathBuf,
    before: String,
    after: Option<String>,
}

pub struct CheckpointImport {
    pub store: Arc<Store>,
    pub toolbox: Arc<Toolbox>,
    pub turn_logs: Arc<TurnLogs>,
    pub data: Arc<PluginData>,
}

impl CheckpointImport {
    /// Imports a workspace's checkpoints, if it has any. A turn that cannot be read is named as such
    /// by an undo, and is tried again the next time.
    pub async fn import(self: &Arc<Self>, workspace: PathBuf) -> Result<()> {
        let (import, plugins) = (self.clone(), self.store.bundled_plugins_storing_for(&workspace)?);
        match plugins.is_empty() {
            true => Ok(()),
            false => blocking(move || import.import_from(plugins, &workspace)).await,
        }
    }

    fn import_from(&self, plugins: Vec<PluginId>, workspace: &Path) -> Result<()> {
        for plugin in plugins {
            let folder = self.data.folder_in(&plugin, workspace);
            let Ok(repositories) = File::open(folder.join("roots")) else { continue };
            // Another process may be at it. Its work shows in the list, which is read after the wait.
            let _ = repositories.lock();
            let _alone = LockedFile(repositories);
            self.adopt(&plugin, workspace, &folder)?;
        }
        Ok(())
    }

    fn adopt(&self, plugin: &PluginId, workspace: &Path, folder: &Path) -> Result<()> {
        let stored = self.store.workspace_values(plugin, workspace)?;
        let all =
            stored.iter().filter_map(|value| serde_json::from_slice::<Vec<Snapshots>>(value).ok());
        let mut turns = Vec::<Vec<Snapshots>>::new();
        for snapshots in all.flatten() {
            match turns.iter_mut().find(|turn| turn[0].run == snapshots.run) {
                Some(turn) => turn.push(snapshots),
                None => turns.push(vec![snapshots]),
            }
        }
        let failed = |error| {
            Error::Other(format!("cannot move {} into the journal: {error}", folder.display()))
        };
        let mut is_whole = true;
        for (place, turn) in (-(turns.len() as i64)..).zip(&turns) {
            let Snapshots { session, run, .. } = &turn[0];
            let Some(started) = self.store.turn_start(session, run)? else { continue };
            let Ok(owner) = self.turn_logs.owner_of(session) else { continue };
            // A subagent's changes are in the snapshots of the turn that it worked for.
            if owner != *session && self.store.had_turn_running(&owner, started)? {
                continue;
            }
            let journal = self.turn_logs.journal.session(owner.as_str());
            let Some(mut import) = Import::begin(&journal, place, run).map_err(failed)? else {
                continue;
            };
            let read = self.read_turn(turn, workspace, folder, started, &mut import);
            is_whole &= read.is_ok();
            import.finish(read).map_err(failed)?;
        }
        if is_whole {
            // Without the folder, the list means nothing, so a kill between the two does no harm.
            std::fs::remove_dir_all(folder)
                .or_else(|error| if folder.exists() { Err(failed(error)) } else { Ok(()) })?;
            let (plugin, workspace) = (plugin.clone(), workspace.to_owned());
            let erase = self.store.write(move |it| it.erase_workspace_values(&plugin, &workspace));
            Handle::current().block_on(erase)?;
        }
        Ok(())
    }

    fn read_turn(
        &self,
        turn: &[Snapshots],
        workspace: &Path,
        folder: &Path,
        started: Timestamp,
        import: &mut Import,
    ) -> io::Result<()> {
        // Nested roots hold the same changes, and a path that changed its kind is listed twice.
        let mut versions = BTreeMap::<PathBuf, [ImportedVersion; 2]>::new();
        for Snapshots { root, before, after, .. } in turn {
            let Some(after) = after else {
                import.note_gap(NO_END);
                continue;
            };
            let inside = root.strip_prefix("/").map_err(io::Error::other)?;
            let git = self.toolbox.find_program(workspace, "git")?;
            let objects =
                Objects::open(git, folder.join("roots").join(inside).join("shadow.git/objects"))?;
            let mut reader = objects.reader()?;
            for difference in objects.differences(before, after)? {
                let both = versions.entry(root.join(difference.path)).or_default();
                for (version, object) in both.iter_mut().zip([difference.before, difference.after])
                {
                    if !object.is_absent() {
                        *version = reader.version(&object)?;
                    }
                }
            }
        }
        for (path, [before, after]) in versions {
            // Such as an ignored file that the turn has moved, or has taken out of a .gitignore.
            if matches!(before, ImportedVersion::Absent) && is_older(&path, started) {
                import.note(&path, OLDER_THAN_TURN);
            } else {
                import.add(&path, before, after)?;
            }
        }
        Ok(())
    }
}

fn is_older(path: &Path, than: Timestamp) -> bool {
    let born = path.symlink_metadata().and_then(|file| file.created().or_else(|_| file.modified()));
    born.is_ok_and(|born| born + CLOCK_SLACK < UNIX_EPOCH + Duration::from_millis(than))
}

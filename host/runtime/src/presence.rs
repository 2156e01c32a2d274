//! Tells whether a plugin applies to a call, by the files that its manifest names under `only-with`.
//! Where it does not, it is neither compiled nor run.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::Deserialize;
use sideroom_api::{Call, RunId, expand_home};
use sideroom_manifest::MarkerPlace;

use crate::plugin::Plugin;

/// Past this many, all answers are dropped. Most are those of turns that have ended.
const ANSWERS_KEPT: usize = 4096;

/// What running turns have found. With no folder, an answer is for the workspace as a whole.
#[derive(Default)]
pub(crate) struct Presence(Mutex<HashMap<(RunId, Option<PathBuf>), bool>>);

impl Presence {
    /// Looks once in a turn, and each time outside one.
    fn recall(&self, call: &Call, folder: Option<&Path>, look: impl FnOnce() -> bool) -> bool {
        let run = || call.agent.sessions.as_ref()?.running_turn(&call.session.as_ref()?.id);
        let Some(run) = run() else { return look() };
        let key = (run, folder.map(Path::to_owned));
        if let Some(&known) = self.0.lock().get(&key) {
            return known;
        }
        let (found, mut answers) = (look(), self.0.lock());
        if answers.len() >= ANSWERS_KEPT {
            answers.clear();
        }
        answers.insert(key, found);
        found
    }
}

impl Plugin {
    /// Whether its hooks are asked in the call's session.
    pub fn applies(&self, call: &Call) -> bool {
        match &call.session {
            Some(session) if !self.manifest().only_with.is_empty() => {
                self.presence.recall(call, None, || self.applies_in(call, &session.workspace))
            }
            _ => true,
        }
    }

    /// Like [`Plugin::applies`], but the folders between the workspace and the call's `path` count too.
    pub fn applies_to_tool(&self, call: &Call, arguments: &str) -> bool {
        #[derive(Deserialize)]
        struct Arguments {
            path: PathBuf,
        }
        let lies_below = || {
            let workspace = &call.session.as_ref()?.workspace;
            let path = serde_json::from_str::<Arguments>(arguments).ok()?.path;
            let path = workspace.join(expand_home(&path));
            let is_below = |folder: &&Path| folder.starts_with(workspace) && *folder != workspace;
            let mut folders = path.ancestors().skip(1).take_while(is_below);
            Some(folders.any(|it| self.presence.recall(call, Some(it), || self.has_marker_in(it))))
        };
        self.applies(call) || lies_below() == Some(true)
    }

    /// Looks at the files as they are now.
    pub fn applies_in(&self, call: &Call, workspace: &Path) -> bool {
        let markers = &self.manifest().only_with;
        let is_shipped = |path| {
            let enabled = self.profile.runtime.upgrade().map(|runtime| runtime.plugin_set());
            enabled.is_some_and(|it| it.enabled.iter().any(|it| it.manifest().ships.has(path)))
        };
        markers.is_empty()
            || workspace.ancestors().any(|folder| self.has_marker_in(folder))
            || markers.iter().any(|marker| match &marker.place {
                MarkerPlace::Project(_) => false,
                MarkerPlace::Machine(path) => may_exist(&expand_home(Path::new(path))),
                MarkerPlace::Home(path) => (call.agent.files())
                    .is_ok_and(|files| !matches!(files.stat(Path::new(path)), Ok(None))),
                MarkerPlace::Shipped(path) => is_shipped(path),
            })
    }

    fn has_marker_in(&self, folder: &Path) -> bool {
        self.manifest().only_with.iter().any(|marker| {
            matches!(&marker.place, MarkerPlace::Project(path) if may_exist(&folder.join(path)))
        })
    }
}

/// A guard must not be passed over because its file cannot be looked at.
fn may_exist(path: &Path) -> bool {
    let kind = path.symlink_metadata().err().map(|error| error.kind());
    !matches!(kind, Some(ErrorKind::NotFound | ErrorKind::NotADirectory))
}

//! A workspace's list. It trusts no argument.

use serde::{Deserialize, Serialize};
use sideroom_sdk::notices::{self, Audience};
use sideroom_sdk::storage::Scope;
use sideroom_sdk::{Call, Caller, Failure, Result, Stored, clip, to_json, ui, workspaces};

/// Also the key of the notice, so that a fork is told of a change once.
pub const SECTION: &str = "secondary-dirs";

const NOTICE_BYTES: usize = 16 * 1024;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    /// Canonical.
    pub path: String,
    pub read_only: bool,
    /// The user wants the model to read its AGENTS.md.
    pub instructions: bool,
}

/// Its paths are as the user spelled them.
pub enum Request {
    List,
    Add(Folder),
    Remove {
        path: String,
    },
    /// Without `read_only`, a folder that stays keeps its flags.
    Set {
        paths: Vec<String>,
        read_only: Option<Vec<String>>,
    },
}

pub struct Listing {
    pub workspace: String,
    pub folders: Vec<Folder>,
    pub changed: bool,
}

impl Folder {
    /// It was deleted or moved, or is now a link to somewhere else.
    pub fn has_vanished(&self) -> bool {
        workspaces::resolve(&self.path).ok().as_ref() != Some(&self.path)
    }
}

pub fn stored(canonical_workspace: &str) -> Stored<Vec<Folder>> {
    Stored::new(Scope::Workspace(canonical_workspace.into()), "folders")
}

pub fn handle(call: &Call, workspace: &str, request: &Request) -> Result<Listing> {
    let workspace = existing(workspace)?;
    let (folders, changed) = stored(&workspace).update(|folders| {
        let mut new = apply(folders, request)?;
        new.retain(|folder| folder.path != workspace);
        let changed = !same_set(&new, folders);
        if changed {
            check_may_change(call)?;
            *folders = new;
        }
        Ok((folders.clone(), changed))
    })?;
    if changed {
        ui::invalidate();
        let text = format!("The user has changed the folders. {}", describe_to_model(&folders));
        let everyone = Audience::Workspace(workspace.clone());
        notices::tell_model(&everyone, Some(SECTION), &clip(&text, NOTICE_BYTES))?;
    }
    Ok(Listing { workspace, folders, changed })
}

pub fn describe_to_model(folders: &[Folder]) -> String {
    if folders.is_empty() {
        return "This workspace has no secondary folders.".into();
    }
    let mut text = String::from(
        "This workspace has secondary folders. Your tools work in them as in the workspace, under \
        the same mode. Use absolute paths there; one command may touch several.",
    );
    for Folder { path, read_only, .. } in folders {
        // Quoted, since a path can hold a line break.
        text += &format!("\n- {}{}", to_json(path), if *read_only { " (read-only)" } else { "" });
    }
    text
}

fn apply(old: &[Folder], request: &Request) -> Result<Vec<Folder>> {
    let mut new = old.to_vec();
    match request {
        Request::List => {}
        Request::Add(folder) => put(&mut new, Folder { path: secondary(&folder.path)?, ..*folder }),
        Request::Remove { path } => {
            let path = as_listed(old, path)?;
            new.retain(|folder| folder.path != path);
        }
        Request::Set { paths, read_only } => {
            new.clear();
            for path in paths {
                let mut folder = with_old_flags(old, secondary(path)?);
                folder.read_only &= read_only.is_none();
                put(&mut new, folder);
            }
            for path in read_only.iter().flatten() {
                put(&mut new, Folder { read_only: true, ..with_old_flags(old, secondary(path)?) });
            }
        }
    }
    Ok(new)
}

/// A listed folder may have become a link, so its own spelling comes first.
fn as_listed(folders: &[Folder], path: &str) -> Result<String> {
    match folders.iter().find(|folder| folder.path == path.trim_end_matches('/')) {
        Some(folder) => Ok(folder.path.clone()),
        None => Ok(workspaces::normalize(path)?),
    }
}

fn with_old_flags(old: &[Folder], path: String) -> Folder {
    let listed = old.iter().find(|folder| folder.path == path).cloned();
    listed.unwrap_or(Folder { path, read_only: false, instructions: false })
}

fn put(folders: &mut Vec<Folder>, new: Folder) {
    match folders.iter_mut().find(|folder| folder.path == new.path) {
        Some(folder) => *folder = new,
        None => folders.push(new),
    }
}

fn same_set(a: &[Folder], b: &[Folder]) -> bool {
    a.len() == b.len() && a.iter().all(|folder| b.contains(folder))
}

fn check_may_change(call: &Call) -> Result<()> {
    if !matches!(call.caller(), Caller::User) {
        return Err(Failure::new(403, "denied", "only the user can change the folders"));
    }
    if call.is_ephemeral() {
        let advice = "nothing is saved here; use the main conversation";
        return Err(Failure::new(409, "conflict", advice));
    }
    Ok(())
}

fn existing(path: &str) -> Result<String> {
    workspaces::resolve(path)
        .map_err(|error| Failure::new(400, "bad-path", Failure::from(error).message))
}

fn secondary(path: &str) -> Result<String> {
    match existing(path)? {
        root if root == "/" => {
            Err(Failure::new(400, "bad-path", "that is the whole file system; name a folder in it"))
        }
        folder => Ok(folder),
    }
}

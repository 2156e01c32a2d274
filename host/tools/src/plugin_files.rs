//! Files, as plugins use them. These calls block. Past `locate`, none of them follows a link.
//!
//! The user has consented to the paths that a plugin names, so of the hidden ones only the protected are shut.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::{Component, Path};
use std::time::UNIX_EPOCH;

use cap_std::fs::Metadata;
use sideroom_api::{Error, FileInfo, Located, Result};
use sideroom_journal::{Effect, TurnLog};

use crate::files::handle::{
    create_folder, explain, if_present, open_folder, open_to_change, open_to_read, read_whole,
    split, sync_folder,
};
use crate::files::recording::Recording;
use crate::files::save::{lock, save};
use crate::place::Place;
use crate::{Rejection, Scope, Toolbox};

impl Toolbox {
    /// Where `path` leads, which need not exist. A protected place is denied.
    pub fn locate(&self, scope: Scope<'_>, path: &Path) -> Result<Located> {
        if path.as_os_str().as_encoded_bytes().contains(&0) {
            return Err(Error::Invalid("A path may not hold a NUL character.".into()));
        }
        let access = self.access(scope).with_only_protected_shut();
        let Place { path, .. } = Place::find_readable(path, &access)?;
        let beneath = access.roots().iter().filter_map(|root| path.strip_prefix(&root.path).ok());
        let from_root = beneath.min_by_key(|rest| rest.components().count()).map(Path::to_owned);
        Ok(Located { path, from_root })
    }

    /// The caller has allowed `canonical`.
    pub fn read_file(&self, canonical: &Path, limit: usize) -> Result<Vec<u8>> {
        let read = open_to_read(canonical).and_then(|(file, size)| read_whole(file, size, limit));
        read.map_err(|error| failure("read", canonical, &error))?.ok_or_else(|| {
            let path = canonical.display();
            Error::TooLarge(format!("Cannot read {path}: it has more than {limit} bytes."))
        })
    }

    /// The caller has allowed `canonical`.
    pub fn stat(&self, canonical: &Path) -> Result<Option<FileInfo>> {
        let name = canonical.file_name().unwrap_or_default();
        let metadata = match canonical.parent() {
            Some(parent) => open_folder(parent).and_then(|folder| folder.symlink_metadata(name)),
            None => open_folder(canonical).and_then(|top| top.dir_metadata()),
        };
        match metadata {
            Ok(metadata) => Ok(Some(describe(name, &metadata))),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            Err(error) => Err(failure("look at", canonical, &error)),
        }
    }

    /// Sorted by name. A link to a folder counts as a folder. The caller has allowed `canonical`.
    pub fn list_folder(&self, canonical: &Path) -> Result<Vec<FileInfo>> {
        list(canonical).map_err(|error| failure("list", canonical, &error))
    }

    /// Replaces the file as `write` does. `None` removes it, if it is there.
    pub fn write_file(
        &self,
        scope: Scope<'_>,
        canonical: &Path,
        content: Option<&[u8]>,
        journal: Option<TurnLog>,
    ) -> Result<()> {
        if !canonical.is_absolute() || canonical.components().any(|c| c == Component::ParentDir) {
            return Err(Error::Invalid(format!("{} is not canonical.", canonical.display())));
        }
        let access = self.access(scope).with_only_protected_shut();
        let root = access.check_write(canonical).map_err(Rejection::from)?;
        if access.is_guarded(canonical) {
            return Err(Error::Denied(format!(
                "The user's tools later run {}, so a change takes their approval; make it with the `write` tool.",
                canonical.display()
            )));
        }
        let _one_at_a_time = lock(canonical);
        let mut recording = Recording::new(journal);
        let (verb, done) = match content {
            Some(content) => ("write", write(root, canonical, content, &mut recording)),
            None => ("remove", if_present(remove(canonical, &mut recording)).map(drop)),
        };
        recording.finish();
        done.map_err(|error| failure(verb, canonical, &error))
    }
}

fn list(canonical: &Path) -> io::Result<Vec<FileInfo>> {
    let folder = open_folder(canonical)?;
    let mut listed = Vec::new();
    for entry in folder.entries()? {
        let name = entry?.file_name();
        let Some(metadata) = if_present(folder.symlink_metadata(&name))? else { continue };
        let mut info = describe(&name, &metadata);
        info.is_folder |= metadata.is_symlink() && canonical.join(&name).is_dir();
        listed.push(info);
    }
    listed.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(listed)
}

fn write(
    root: &Path,
    canonical: &Path,
    content: &[u8],
    recording: &mut Recording,
) -> io::Result<()> {
    let (parent, name) = split(canonical)?;
    let folder = create_folder(parent, root, recording)?;
    let existing = open_to_change(&folder, name)?;
    save(&folder, canonical, existing.as_ref().map(|(file, _)| file), content, recording)
}

fn remove(canonical: &Path, recording: &mut Recording) -> io::Result<()> {
    let (parent, name) = split(canonical)?;
    let folder = open_folder(parent)?;
    if folder.symlink_metadata(name)?.is_dir() {
        return folder.remove_dir(name);
    }
    recording.before(canonical, Effect::Remove, None)?;
    folder.remove_file(name)?;
    sync_folder(&folder);
    Ok(())
}

fn describe(name: &OsStr, metadata: &Metadata) -> FileInfo {
    let modified =
        metadata.modified().ok().and_then(|at| at.into_std().duration_since(UNIX_EPOCH).ok());
    FileInfo {
        name: name.to_string_lossy().into(),
        is_folder: metadata.is_dir(),
        bytes: metadata.len(),
        modified: modified.unwrap_or_default().as_nanos().try_into().unwrap_or(u64::MAX),
    }
}

fn failure(verb: &str, path: &Path, error: &io::Error) -> Error {
    let message = |cause: &str| format!("Cannot {verb} {}: {cause}.", path.display());
    match error.kind() {
        ErrorKind::NotFound => Error::NotFound(message("it does not exist")),
        ErrorKind::IsADirectory => Error::Invalid(message("it is a folder")),
        ErrorKind::NotADirectory | ErrorKind::InvalidInput => {
            Error::Invalid(message(&explain(error)))
        }
        ErrorKind::PermissionDenied => Error::Denied(message(&explain(error))),
        _ => Error::Other(message(&explain(error))),
    }
}

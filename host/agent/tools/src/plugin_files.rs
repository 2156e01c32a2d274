//! Files, as plugins use them. These calls block. Past `locate`, none of them follows a link.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path};
use std::time::UNIX_EPOCH;

use cap_std::fs::Metadata;
use sideroom_api::{Error, FileInfo, Located, Result};

use crate::files::change::{create_folder_beneath, if_present, lock, open_to_change};
use crate::files::handle::{explain, open_folder, open_to_read, split, sync_folder};
use crate::files::save::save;
use crate::place::Place;
use crate::{Rejection, Scope, Toolbox};

impl Toolbox {
    /// Where `path` leads, which need not exist. A protected place is denied.
    pub fn locate(&self, scope: Scope<'_>, path: &Path) -> Result<Located> {
        if path.as_os_str().as_encoded_bytes().contains(&0) {
            return Err(Error::Invalid("A path may not hold a NUL character.".into()));
        }
        let access = self.access(scope);
        let Place { path, .. } = Place::find_readable(path, &access).map_err(|why| match why {
            Rejection::Refused(text) => Error::Denied(text),
            Rejection::Failed(text) => Error::Invalid(text),
        })?;
        let beneath = access.roots().iter().filter_map(|root| path.strip_prefix(&root.path).ok());
        let from_root = beneath.min_by_key(|rest| rest.components().count()).map(Path::to_owned);
        Ok(Located { path, from_root })
    }

    /// The caller has allowed `canonical`.
    pub fn read_file(&self, canonical: &Path, limit: usize) -> Result<Vec<u8>> {
        let failed = |error| failure("read", canonical, &error);
        let (file, size) = open_to_read(canonical).map_err(failed)?;
        let (most, mut content) = (limit as u64, Vec::new());
        if size > most
            || file.take(most.saturating_add(1)).read_to_end(&mut content).map_err(failed)? > limit
        {
            let message =
                format!("Cannot read {}: it has more than {limit} bytes.", canonical.display());
            return Err(Error::TooLarge(message));
        }
        Ok(content)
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
    ) -> Result<()> {
        if !canonical.is_absolute() || canonical.components().any(|c| c == Component::ParentDir) {
            return Err(Error::Invalid(format!("{} is not canonical.", canonical.display())));
        }
        let access = self.access(scope);
        let root = access.check_write(canonical);
        let root = root.map_err(|denial| Error::Denied(format!("Refused: {denial}.")))?;
        let _one_at_a_time = lock(canonical);
        match content {
            Some(content) => {
                write(root, canonical, content).map_err(|e| failure("write", canonical, &e))
            }
            None => if_present(remove(canonical))
                .map(drop)
                .map_err(|e| failure("remove", canonical, &e)),
        }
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

fn write(root: &Path, canonical: &Path, content: &[u8]) -> io::Result<()> {
    let (parent, name) = split(canonical)?;
    let folder = create_folder_beneath(root, parent)?;
    let existing = open_to_change(&folder, name)?;
    save(&folder, name, existing.as_ref().map(|(file, _)| file), content)
}

fn remove(canonical: &Path) -> io::Result<()> {
    let (parent, name) = split(canonical)?;
    let folder = open_folder(parent)?;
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

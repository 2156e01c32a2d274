//! Changes a file in place, where a rename would part it from its other links or its owner.
//!
//! No system makes that atomic. So a whole copy of the old content is on disk for as long as the
//! file could be half written, and is what a kill leaves behind.

use std::ffi::OsStr;
use std::fs::{File, Permissions};
use std::io::{self, ErrorKind, Seek};
use std::os::unix::fs::{FileExt, PermissionsExt};

use cap_std::fs::Dir;
use cap_tempfile::TempFile;

use super::handle::sync_folder;

/// Leaves room for the copy's ending, within the 255 bytes that a name can have.
const LONGEST_STEM: usize = 200;

pub fn overwrite(folder: &Dir, name: &OsStr, file: &File, content: &[u8]) -> io::Result<()> {
    let backup = match Backup::make(folder.try_clone()?, "its folder", name, file) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            let path = std::env::temp_dir();
            let folder = Dir::open_ambient_dir(&path, cap_std::ambient_authority())?;
            Backup::make(folder, path.display(), name, file)?
        }
        made => made?,
    };
    let old_length = file.metadata()?.len();
    let (within, beyond) = content.split_at(old_length.min(content.len() as u64) as usize);
    // Growing comes first, so that a full disk leaves the file as it was.
    if let Err(error) = file.write_all_at(beyond, old_length) {
        file.set_len(old_length).map_err(|error| backup.mention_in(&error))?;
        backup.remove();
        return Err(error);
    }
    (file.write_all_at(within, 0))
        .and_then(|()| file.set_len(content.len() as u64))
        .and_then(|()| file.sync_all())
        .map_err(|error| backup.mention_in(&error))?;
    backup.remove();
    Ok(())
}

struct Backup {
    folder: Dir,
    folder_label: String,
    name: String,
}

impl Backup {
    fn make(folder: Dir, label: impl ToString, of: &OsStr, mut file: &File) -> io::Result<Self> {
        let fresh = TempFile::new(&folder)?;
        let mut copy = fresh.as_file().try_clone()?.into_std();
        copy.set_permissions(Permissions::from_mode(0o600))?;
        file.rewind()?;
        io::copy(&mut file, &mut copy)?;
        copy.sync_all()?;

        let stem = of.to_string_lossy();
        let stem = &stem[..stem.floor_char_boundary(LONGEST_STEM)];
        // One that an earlier kill left may be the only whole copy.
        let name = (1u64..)
            .map(|number| format!("{stem}.before-write-{number}"))
            .find(|name| folder.symlink_metadata(name).is_err())
            .expect("a folder has fewer names than there are numbers");
        fresh.replace(&name)?;
        sync_folder(&folder);
        Ok(Self { folder, folder_label: label.to_string(), name })
    }

    fn mention_in(&self, error: &io::Error) -> io::Error {
        let Self { name, folder_label, .. } = self;
        io::Error::other(format!(
            "{error}; it may be half written, and its old content is in {name}, in {folder_label}"
        ))
    }

    /// The file is whole by now, so a failure is not the write's.
    fn remove(self) {
        let _ = self.folder.remove_file(self.name);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_write_that_breaks_off_leaves_the_old_content_beside_the_file() {
        let folder = cap_tempfile::tempdir(cap_std::ambient_authority()).unwrap();
        for (old, backup) in [("first", "a.before-write-1"), ("second", "a.before-write-2")] {
            folder.write("a", old).unwrap();
            let unwritable = folder.open("a").unwrap().into_std();
            let error = overwrite(&folder, "a".as_ref(), &unwritable, b"new").unwrap_err();
            assert!(error.to_string().contains(backup), "{error}");
            assert_eq!(folder.read_to_string(backup).unwrap(), old);
        }
        assert_eq!(folder.read_to_string("a.before-write-1").unwrap(), "first");
    }
}

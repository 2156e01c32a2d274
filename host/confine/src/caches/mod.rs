//! Gives commands a copy of their own of each usual cache folder, so that the user's never change.
//!
//! Bubblewrap mounts the copy in the folder's place, over the user's where it can. Elsewhere, a
//! variable sends the tool to the copy.

mod prune;
mod user;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cap_std::fs::Dir;
use cap_tempfile::TempFile;
use sideroom_api::LockedFile;

pub use self::prune::prune;
pub(crate) use self::user::UserCache;
use self::user::{DIVERSIONS, PINS, Pointer};
use crate::Access;
use crate::environment::{Variables, add_option};
use crate::layout::{Layout, Source};
use crate::paths::{Identity, is_canonical};
use crate::visibility::Mark;

/// In a workspace's folder. Commands can write the first, which is laid out as a home folder is.
const COPIES: &str = "home";
const LAYERS: &str = "layers";

/// How a back end can put a folder in the place of another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mounting {
    None,
    Folders,
    Overlays,
}

/// One helper's use of a workspace's caches, which keeps them from being pruned.
pub(crate) struct Caches {
    folder: PathBuf,
    /// Two overlays must not write to one folder, so helpers that run at once have a layer each. Each
    /// also sees what the others hold.
    layer: usize,
    _locks: [LockedFile; 2],
}

impl Caches {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let make = |path: &Path| DirBuilder::new().recursive(true).mode(0o700).create(path);
        make(&folder.join(COPIES))?;
        let shared = LockedFile(File::open(folder)?);
        shared.0.lock_shared()?;
        if !is_canonical(folder)
            || Identity::at(folder) != Some(Identity::of(&shared.0.metadata()?))
        {
            return Err(io::Error::other("the folder is a link, or has just been pruned"));
        }
        shared.0.set_modified(SystemTime::now())?;
        let mut layer = 0;
        loop {
            let path = folder.join(LAYERS).join(layer.to_string());
            make(&path)?;
            let own = File::open(path)?;
            match own.try_lock() {
                Ok(()) => {
                    return Ok(Self {
                        folder: folder.into(),
                        layer,
                        _locks: [shared, LockedFile(own)],
                    });
                }
                Err(std::fs::TryLockError::WouldBlock) => layer += 1,
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// Adds the copies to a layout and to a command's variables.
    pub fn set_up(
        &self,
        access: &Access,
        mounting: Mounting,
        layout: &mut Layout,
        variables: &mut Variables,
    ) -> io::Result<()> {
        let copies = self.folder.join(COPIES);
        // Commands can write there, so all is done beneath this handle, where no link leads out.
        let top = Dir::open_ambient_dir(&copies, cap_std::ambient_authority())?;
        variables.retain(|name, value| {
            !DIVERSIONS.iter().any(|it| name == it) || is_in_root(access, value.as_ref())
        });
        let mut mounts = BTreeMap::new();
        for cache in
            access.user_home().caches.iter().filter(|cache| !is_in_root(access, &cache.folder))
        {
            let copy = Copy { top: &top, cache, access, layout };
            let is_mounted = mounting > Mounting::None && cache.exists;
            let prepared = match is_mounted {
                true => copy
                    .mounts(&copies, |part| self.overlay(cache, part, mounting))
                    .map(|it| mounts.extend(it)),
                false => {
                    copy.link_contents().map(|()| point(cache, &copies.join(cache.name), variables))
                }
            };
            prepared.map_err(|error| {
                let (name, folder) = (cache.name, self.folder.display());
                io::Error::other(format!(
                    "cannot prepare the cache {name}: {error}; make room, or remove {folder}"
                ))
            })?;
            let as_seen = if is_mounted { cache.folder.clone() } else { copies.join(cache.name) };
            for (name, usual) in PINS {
                if let Ok(part) = Path::new(usual).strip_prefix(cache.name)
                    && !is_in_root(access, &cache.folder.join(part))
                {
                    variables.entry(name.into()).or_insert(as_seen.join(part).into());
                }
            }
        }
        if !mounts.is_empty() {
            // No hard link leads from one mount to another, and uv would warn of that at each install.
            variables.entry("UV_LINK_MODE".into()).or_insert("copy".into());
        }
        layout.mounts.extend(mounts);
        layout.private.insert(copies);
        Ok(())
    }

    fn overlay(
        &self,
        cache: &UserCache,
        part: &Path,
        mounting: Mounting,
    ) -> io::Result<Option<Source>> {
        if mounting != Mounting::Overlays {
            return Ok(None);
        }
        let inside = Path::new(cache.name).join(part.strip_prefix(&cache.folder).unwrap_or(part));
        let name = inside.to_string_lossy().replace('/', "-");
        let in_layer =
            |layer: usize, kind| self.folder.join(format!("{LAYERS}/{layer}/{name}/{kind}"));
        let (upper, work) = (in_layer(self.layer, "upper"), in_layer(self.layer, "work"));
        [&upper, &work].into_iter().try_for_each(std::fs::create_dir_all)?;
        let others =
            (0..self.folder.join(LAYERS).read_dir()?.count()).rev().filter(|it| *it != self.layer);
        let others = others.map(|layer| in_layer(layer, "upper")).filter(|it| it.is_dir());
        let lower = [part.to_owned()].into_iter().chain(others).collect();
        Ok(Some(Source::Overlay { lower, upper, work }))
    }
}

/// A workspace's copy of one cache.
struct Copy<'a> {
    top: &'a Dir,
    cache: &'a UserCache,
    access: &'a Access,
    layout: &'a Layout,
}

impl Copy<'_> {
    fn mounts(
        &self,
        copies: &Path,
        overlay: impl Fn(&Path) -> io::Result<Option<Source>>,
    ) -> io::Result<Vec<(PathBuf, Source)>> {
        let own =
            |path: &Path| self.make_folder(path).map(|name| Source::Folder(copies.join(name)));
        let mut mounts = vec![(self.cache.folder.clone(), own(&self.cache.folder)?)];
        let caches = self.access.user_home().caches.iter().map(|it| it.folder.as_path());
        let nested =
            caches.filter(|it| it.parent().is_some_and(|up| up.starts_with(&self.cache.folder)));
        for path in self.shown_inside().map(|(path, _)| path).chain(nested) {
            // Bubblewrap would follow a link that a command has left on the way to a mount point.
            let place = self
                .make_folder(path.parent().unwrap_or(path))?
                .join(path.file_name().unwrap_or_default());
            if self
                .top
                .symlink_metadata(&place)
                .is_ok_and(|it| it.is_symlink() || it.is_dir() != path.is_dir())
            {
                self.remove(&place)?;
            }
        }
        for part in self.cache.warm_folders().filter(|part| !is_in_root(self.access, part)) {
            let plain = own(&part)?;
            mounts.push((part.clone(), overlay(&part)?.unwrap_or(plain)));
        }
        Ok(mounts)
    }

    /// Lets a tool that is sent to the copy find its programs and settings there.
    fn link_contents(&self) -> io::Result<()> {
        // A tool may count on the folders that the user has.
        let folders = self.cache.exists.then(|| self.cache.folder.clone()).into_iter();
        for folder in folders.chain(self.cache.warm_folders()) {
            self.make_folder(&folder)?;
        }
        // Cargo also reads the settings above a project, and would join their lists to the copy's.
        let is_found_anyway = |path: &Path| {
            let folder =
                path.parent().filter(|folder| folder.ends_with(".cargo") && path.is_file());
            folder
                .and_then(Path::parent)
                .is_some_and(|above| self.access.workspace().starts_with(above))
        };
        for (path, stand_in) in self.shown_inside().filter(|(path, _)| !is_found_anyway(path)) {
            self.link(path, stand_in)?;
        }
        Ok(())
    }

    fn link(&self, path: &Path, stand_in: Option<&str>) -> io::Result<()> {
        if self.cache.parts.iter().any(|part| part.path == path) {
            return Ok(());
        }
        if self.cache.parts.iter().any(|part| part.path.starts_with(path)) {
            return path.read_dir()?.try_for_each(|entry| self.link(&entry?.path(), None));
        }
        let place = self
            .make_folder(path.parent().unwrap_or(path))?
            .join(path.file_name().unwrap_or_default());
        match stand_in {
            // Another session's build may be reading it.
            Some(text) => {
                let mut fresh = TempFile::new(self.top)?;
                fresh.write_all(text.as_bytes())?;
                fresh.replace(place)
            }
            None if self.top.read_link_contents(&place).is_ok_and(|target| target == path) => {
                Ok(())
            }
            None => self.remove(&place).and_then(|()| self.top.symlink_contents(path, place)),
        }
    }

    /// What commands may see inside the user's folder, each with its stand-in if it has one.
    fn shown_inside(&self) -> impl Iterator<Item = (&Path, Option<&str>)> {
        let (visibility, stand_ins) = (&self.layout.visibility, &self.access.user_home().stand_ins);
        let marked = visibility.beneath(&self.cache.folder).filter(move |(path, _)| {
            let mut above = path.ancestors().skip(1).take_while(|it| *it != self.cache.folder);
            above.all(|it| visibility.own_mark(it).is_none()) && path.symlink_metadata().is_ok()
        });
        marked.filter_map(|(path, mark)| match mark {
            Mark::Open => Some((path, None)),
            _ => Some((path, Some(stand_ins.get(path)?.as_str()))),
        })
    }

    /// Makes the copy's folder for one of the user's, with no link on the way. Returns its path from the top.
    fn make_folder(&self, users: &Path) -> io::Result<PathBuf> {
        let inside = users.strip_prefix(&self.cache.folder).map_err(io::Error::other)?;
        let mut place = PathBuf::new();
        for name in Path::new(self.cache.name).iter().chain(inside) {
            place.push(name);
            if !self.top.symlink_metadata(&place).is_ok_and(|it| it.is_dir()) {
                self.remove(&place).and_then(|()| self.top.create_dir_all(&place))?;
            }
        }
        Ok(place)
    }

    fn remove(&self, place: &Path) -> io::Result<()> {
        match self.top.symlink_metadata(place) {
            Ok(file) if file.is_dir() => self.top.remove_dir_all(place),
            Ok(_) => self.top.remove_file(place),
            Err(_) => Ok(()),
        }
    }
}

/// If so, the user has chosen to let commands write their own cache.
fn is_in_root(access: &Access, path: &Path) -> bool {
    access.check_write(path).is_ok() && access.deepest_root(path).is_some()
}

fn point(cache: &UserCache, copy: &Path, variables: &mut Variables) {
    let (name, value) = match cache.pointer {
        Pointer::Variable(name) => (name, copy),
        Pointer::Above(name, _) => (name, copy.parent().unwrap_or(copy)),
        Pointer::Option(name, start) => {
            return add_option(
                variables,
                name,
                &OsString::from_iter([start.as_ref(), copy.as_os_str()]),
            );
        }
    };
    // npm reads its variables in either case.
    variables.retain(|other, _| !other.eq_ignore_ascii_case(name));
    variables.insert(name.into(), value.into());
}

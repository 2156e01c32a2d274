//! A layout as bubblewrap's mounts.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::{Mode, OFlags};

use crate::helper::Wrapped;
use crate::layout::{Layout, Source, Tmp};
use crate::paths::can_be_mounted_over;
use crate::temporary::TMP;

enum Mount<'a> {
    Writable,
    ReadOnly,
    Hidden,
    /// A link in a hidden folder, to this target.
    Link(PathBuf),
    StandIn(&'a Path),
    /// A folder of the session's or the workspace's own.
    Own(Source),
}

pub(in crate::helper) fn wrap(program: &Path, layout: &Layout) -> io::Result<Wrapped> {
    let mut command = Command::new(program);
    command.args(["--die-with-parent", "--unshare-pid", "--as-pid-1"]);
    if !layout.network {
        command.arg("--unshare-net");
    }
    if layout.is_full_access() {
        command.args(["--dev-bind", "/", "/"]);
    } else {
        let bind = if layout.is_writable(Path::new("/")) { "--bind" } else { "--ro-bind" };
        command.args(["--unshare-ipc", bind, "/", "/", "--dev", "/dev"]);
    }
    command.args(["--proc", "/proc"]);
    if !layout.is_full_access() {
        // Root needs no capability to write the kernel's settings.
        command.args(["--remount-ro", "/proc"]);
    }
    let mut emptied = Vec::new();
    for (path, mount) in mounts(layout) {
        match mount {
            Mount::Writable => command.arg("--bind").arg(&path),
            // The user's entries of `/tmp` come and go.
            Mount::ReadOnly if path.parent() == Some(TMP.as_ref()) => {
                command.arg("--ro-bind-try").arg(&path)
            }
            Mount::ReadOnly => command.arg("--ro-bind").arg(&path),
            Mount::Hidden if path.is_dir() => {
                emptied.push(path.clone());
                command.arg("--tmpfs")
            }
            // The mount allows no devices, so opening this one is refused.
            Mount::Hidden => command.args(["--ro-bind", "/dev/null"]),
            Mount::Link(target) => command.arg("--symlink").arg(target),
            Mount::StandIn(copy) => command.arg("--ro-bind").arg(copy),
            Mount::Own(Source::Folder(own)) => command.arg("--bind").arg(own),
            Mount::Own(Source::Overlay { lower, upper, work }) => {
                lower.iter().for_each(|layer| _ = command.arg("--overlay-src").arg(layer));
                command.arg("--overlay").args([upper, work])
            }
        };
        command.arg(path);
    }
    // They are frozen last, as the mount points of what is open inside are made in them.
    for folder in emptied {
        command.arg("--remount-ro").arg(folder);
    }

    // By descriptor, as the executable's path may be hidden inside, or lead to a newer file.
    let executable = rustix::fs::open(super::executable()?, OFlags::PATH, Mode::empty())?;
    command.arg("--").arg(format!("/proc/self/fd/{}", executable.as_raw_fd()));
    Ok(Wrapped { command, generations: 2, _inherited: Some(executable) })
}

/// Parents come first, so the deepest decides. Each path exists: bubblewrap would make one that
/// does not, and it would stay behind.
fn mounts(layout: &Layout) -> BTreeMap<PathBuf, Mount<'_>> {
    let mut wanted = BTreeMap::<&Path, Mount>::new();
    if let (Tmp::Mounted(users), Some(temporary)) = (&layout.tmp, &layout.temporary) {
        wanted.insert(TMP.as_ref(), Mount::Own(Source::Folder(temporary.slash_tmp())));
        wanted.extend(users.iter().map(|entry| (entry.as_path(), Mount::ReadOnly)));
    }
    let as_root_has_it =
        |path| if layout.is_in_writable_root(path) { Mount::Writable } else { Mount::ReadOnly };
    let reopened = layout.visibility.reopened();
    wanted.extend(
        reopened.map(|path| (path, path.read_link().map_or(as_root_has_it(path), Mount::Link))),
    );
    wanted.extend(writable(layout).map(|folder| (folder, Mount::Writable)));
    let read_only = layout.read_only.iter().chain(&layout.controls).filter(|it| !layout.hides(it));
    wanted.extend(read_only.map(|path| (path.as_path(), Mount::ReadOnly)));
    let temporary =
        layout.temporary_parents.iter().map(PathBuf::as_path).filter(|it| match &layout.tmp {
            Tmp::Mounted(users) if it.parent() == Some(TMP.as_ref()) => users.contains(*it),
            _ => true,
        });
    wanted.extend(layout.visibility.hidden().chain(temporary).map(|path| (path, Mount::Hidden)));
    wanted
        .extend(layout.stand_ins.iter().map(|(file, copy)| (file.as_path(), Mount::StandIn(copy))));
    wanted.extend(layout.private.iter().map(|folder| (folder.as_path(), Mount::Writable)));
    wanted.extend(
        layout.mounts.iter().map(|(at, source)| (at.as_path(), Mount::Own(source.clone()))),
    );

    let mut mounts = BTreeMap::<PathBuf, Mount>::new();
    for (path, mount) in wanted {
        let around = path.ancestors().skip(1).find_map(|above| mounts.get(above));
        let is_replaced = matches!(around, Some(Mount::Hidden | Mount::Own(Source::Folder(_))));
        let is_in_tmp = layout.tmp != Tmp::Real && path.parent() == Some(TMP.as_ref());
        let is_needed = match mount {
            Mount::Link(_) => is_replaced,
            Mount::ReadOnly if is_in_tmp => true,
            // What a folder that has been replaced once held is gone already.
            Mount::Hidden if is_replaced && !is_in_tmp => false,
            _ => can_be_mounted_over(path) && path != Path::new("/"),
        };
        mounts.extend(is_needed.then(|| (path.to_owned(), mount)));
    }
    mounts
}

fn writable(layout: &Layout) -> impl Iterator<Item = &Path> {
    // Files cannot be renamed from one mount to another, so there are no more than needed.
    let roots = layout.writable.iter().map(AsRef::as_ref).filter(|folder: &&Path| {
        layout.is_writable(folder)
            && folder.parent().is_some_and(|up| !layout.is_writable(up) || layout.is_own(up))
    });
    // A mount point cannot be renamed. A folder of the working tree that only holds a repository or
    // hooks is watched instead, or `git mv` out of it would fail.
    let pinned = layout.pinned().into_iter().filter(|folder| {
        folder.iter().any(|part| part.as_encoded_bytes().ends_with(b".git"))
            || layout.read_only.iter().any(|root| root.starts_with(folder))
            || layout.visibility.hides_part_of(folder)
    });
    roots.chain(pinned)
}

//! A layout as bubblewrap's mounts.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::process::Command;

use rustix::fs::{Mode, OFlags};

use crate::helper::Wrapped;
use crate::layout::Layout;
use crate::paths::can_be_mounted_over;

#[derive(Clone, Copy, PartialEq)]
enum Mount {
    Writable,
    ReadOnly,
    Hidden,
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
            Mount::Writable => command.arg("--bind").args([path, path]),
            Mount::ReadOnly => command.arg("--ro-bind").args([path, path]),
            Mount::Hidden if path.is_dir() => {
                emptied.push(path);
                command.arg("--tmpfs").arg(path)
            }
            // The mount allows no devices, so opening this one is refused.
            Mount::Hidden => command.args(["--ro-bind", "/dev/null"]).arg(path),
        };
    }
    // Their mount points are made in the empty folder that hides the rest, before that is frozen.
    for folder in &layout.private {
        command.arg("--bind").args([folder, folder]);
    }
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
fn mounts(layout: &Layout) -> BTreeMap<&Path, Mount> {
    let mut mounts = BTreeMap::new();
    // Files cannot be renamed from one mount to another, so there are no more than needed.
    let writable = layout.writable.iter().map(AsRef::as_ref).filter(|folder: &&Path| {
        layout.is_writable(folder) && folder.parent().is_some_and(|up| !layout.is_writable(up))
    });
    // A mount point cannot be renamed. A folder of the working tree that only holds a repository or
    // hooks is watched instead, or `git mv` out of it would fail.
    let pinned = layout.pinned().into_iter().filter(|folder| {
        let mut barred = layout.read_only.iter().chain(&layout.hidden);
        folder.iter().any(|part| part.as_encoded_bytes().ends_with(b".git"))
            || barred.any(|path| path.starts_with(folder))
    });
    mounts.extend(writable.chain(pinned).map(|folder| (folder, Mount::Writable)));
    let read_only = layout.read_only.iter().chain(&layout.controls);
    mounts.extend(read_only.map(|path| (path.as_path(), Mount::ReadOnly)));
    mounts.extend(layout.hidden.iter().map(|path| (path.as_path(), Mount::Hidden)));
    mounts.retain(|path, _| {
        let is_covered = path.ancestors().skip(1).any(|above| layout.hidden.contains(above));
        can_be_mounted_over(path) && !is_covered && *path != Path::new("/")
    });
    mounts
}

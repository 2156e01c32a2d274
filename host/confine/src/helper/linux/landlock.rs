//! A layout as Landlock's rules.

use std::collections::BTreeSet;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};

use crate::layout::Layout;

/// The first that can deny truncating a file, in Linux 6.2.
const NEEDED: ABI = ABI::V3;

/// The rest of /dev holds the user's terminals and, for root, the disks.
const DEVICES: &[&str] =
    &["/dev/full", "/dev/null", "/dev/random", "/dev/tty", "/dev/urandom", "/dev/zero"];

pub fn restrict(layout: &Layout) -> Result<(), RulesetError> {
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(NEEDED))?
        .set_compatibility(CompatLevel::BestEffort);
    if !layout.is_full_access() {
        ruleset = ruleset.scope(Scope::Signal | Scope::AbstractUnixSocket)?;
    }
    ruleset.create()?.add_rules(rules(layout).map(Ok::<_, RulesetError>))?.restrict_self()?;
    Ok(())
}

fn rules(layout: &Layout) -> impl Iterator<Item = PathBeneath<OwnedFd>> {
    let read = AccessFs::from_read(NEEDED);
    let write = AccessFs::from_all(NEEDED) & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    let visibility = &layout.visibility;
    let hidden = || visibility.hidden();
    let open = || visibility.reopened().chain([Path::new("/")]);
    let readable = all_but(open(), hidden().chain([Path::new("/dev")]).collect());

    let mut writable = Vec::from_iter(layout.writable.union(&layout.private).cloned());
    writable.extend(DEVICES.iter().map(PathBuf::from));
    if layout.is_full_access() {
        writable.retain(|folder| folder != Path::new("/"));
        let read_only = layout.read_only.iter().map(AsRef::as_ref);
        let open = open().filter(|path| layout.is_in_writable_root(path));
        writable.extend(all_but(open, hidden().chain(read_only).collect()));
    }
    // Too many programs list the folders above their own for listing to be denied there.
    (rule(Path::new("/"), AccessFs::ReadDir.into()).into_iter())
        .chain(readable.into_iter().filter_map(move |path| rule(&path, read)))
        .chain(writable.into_iter().filter_map(move |path| rule(&path, write)))
}

/// What is in the `open` folders. Rules only allow, so a path is left out by allowing what lies beside it and
/// beside its ancestors.
fn all_but<'a>(open: impl Iterator<Item = &'a Path>, excluded: BTreeSet<&Path>) -> Vec<PathBuf> {
    let on_the_way: BTreeSet<&Path> = excluded.iter().flat_map(|path| path.ancestors()).collect();
    let (mut pending, mut allowed) = (Vec::from_iter(open.map(Path::to_owned)), Vec::new());
    while let Some(path) = pending.pop() {
        if !on_the_way.contains(path.as_path()) {
            allowed.push(path);
        } else if !excluded.contains(path.as_path()) && !path.is_symlink() {
            pending
                .extend(path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
        }
    }
    allowed
}

/// A link gets no rule: what it leads to has its own, or is not to be allowed.
fn rule(path: &Path, rights: BitFlags<AccessFs>) -> Option<PathBeneath<OwnedFd>> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let handle = rustix::fs::open(path, flags, Mode::empty()).ok()?;
    match FileType::from_raw_mode(rustix::fs::fstat(&handle).ok()?.st_mode) {
        FileType::Symlink => None,
        FileType::Directory => Some(PathBeneath::new(handle, rights)),
        _ => Some(PathBeneath::new(handle, rights & AccessFs::from_file(NEEDED))),
    }
}

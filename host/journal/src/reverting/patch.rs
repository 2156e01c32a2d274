//! What a turn has changed, as a patch in git's format.

use std::fmt::Write;
use std::io::Read;
use std::path::Path;

use rustix::fs::OFlags;

use super::net::Key;
use super::{Contents, Plan};
use crate::diff::read_to_compare;
use crate::state::{FileState, State};
use crate::{Spot, file_diff};

const LARGEST_COMPARED: u64 = 64 << 20;

/// From how each file was to how it is now, so it shows anyone's later edits of those files too.
pub(crate) fn patch(
    Plan { net, .. }: &Plan,
    contents: &Contents,
    workspace: &Path,
    most_bytes: usize,
) -> String {
    let moved =
        net.moves.keys().map(|id| Key::of_anchor(*id)).filter(|key| !net.changes.contains_key(key));
    let mut keys = Vec::from_iter(moved.chain(net.changes.keys().cloned()));
    keys.sort_by_cached_key(|key| net.path_now(key));
    let quoted = |prefix, path: &Path| quoted(prefix, path.strip_prefix(workspace).unwrap_or(path));
    let mut patch = String::new();
    for (index, key) in keys.iter().enumerate() {
        if patch.len() > most_bytes {
            let _ = writeln!(patch, "({} more changes are not shown)", keys.len() - index);
            break;
        }
        let (then, now) = (net.path_then(key), net.path_now(key));
        let (old_name, new_name) = (quoted("a/", &then), quoted("b/", &now));
        let mut lines = String::new();
        if key.path.as_os_str().is_empty() && then != now {
            lines = format!("rename from {}\nrename to {}\n", quoted("", &then), quoted("", &now));
        }
        if let Some(change) = net.changes.get(key) {
            if let Some((old, new)) =
                mode(&change.was).zip(mode(&change.is)).filter(|(old, new)| old != new)
            {
                let _ = write!(lines, "old mode {old:o}\nnew mode {new:o}\n");
            }
            let old = text(&change.was, |file| contents.log().content(file).ok());
            let new = text(&change.is, |_| Spot::find(&now).ok()??.open(OFlags::RDONLY).ok());
            let is_alike = change
                .was
                .file()
                .zip(change.is.file())
                .is_some_and(|(a, b)| contents.hold_the_same(a, b));
            if !is_alike && (old.is_some() || new.is_some()) {
                let diff = file_diff(&now, old.as_deref(), new.as_deref(), most_bytes);
                let old_name = old.map_or("/dev/null", |_| &old_name);
                let new_name = new.map_or("/dev/null", |_| &new_name);
                let rest = match (diff.is_cut, diff.hunks.is_empty()) {
                    (false, _) => "",
                    (true, true) => "(not text, too large, or not kept)\n",
                    (true, false) => "(the rest is not shown)\n",
                };
                let _ = write!(lines, "--- {old_name}\n+++ {new_name}\n{}{rest}", diff.hunks);
            }
        }
        if !lines.is_empty() {
            let _ = write!(patch, "diff --git {old_name} {new_name}\n{lines}");
        }
    }
    patch
}

/// A content that cannot be read is given as one that is not text.
fn text<R: Read>(state: &State, open: impl FnOnce(&FileState) -> Option<R>) -> Option<Vec<u8>> {
    match state {
        State::File(file) => Some(read_to_compare(open(file), file.stamp.bytes, LARGEST_COMPARED)),
        State::Link(target) => Some(target.as_os_str().as_encoded_bytes().into()),
        _ => None,
    }
}

fn mode(state: &State) -> Option<u32> {
    match state {
        State::File(file) => Some(0o100_000 | file.permissions.mode),
        State::Folder { permissions, .. } => Some(0o40_000 | permissions.mode),
        _ => None,
    }
}

/// A name with a line break in it must not pass for more lines of the patch.
fn quoted(prefix: &str, path: &Path) -> String {
    let name = format!("{prefix}{}", path.display()).replacen("//", "/", 1);
    if name.contains(char::is_control) { format!("{name:?}") } else { name }
}

//! Tells a failure that the sandbox caused from an ordinary one.
//!
//! The kernel does not report its denials to us, so the command's own messages are the evidence.
//! A wrong hint sends the model after access that would not help, so in doubt there is none.

use std::path::{Path, PathBuf};

use sideroom_api::Mode;
use sideroom_confine::{Access, Reach, resolve};

use super::Plan;
use crate::place::absolute;

/// What a mount answers. Little but the sandbox causes it.
const READ_ONLY: &str = "read-only file system";
/// What Landlock and Seatbelt answer, and so do a file's own permissions.
const FORBIDDEN: [&str; 2] = ["permission denied", "operation not permitted"];
const NO_NETWORK: [&str; 5] = [
    "network is unreachable",
    "could not resolve host",
    "temporary failure in name resolution",
    "getaddrinfo eai_again",
    "failed to lookup address information",
];
/// The shell's exit code for a file that it may not execute.
const NOT_EXECUTABLE: i32 = 126;
const MOST_LINES_CHECKED: usize = 20;
const MOST_PATHS_CHECKED: usize = 8;

pub fn for_failure(plan: &Plan, code: Option<i32>, output: &str) -> Option<String> {
    let (access, reach) = (&plan.access, plan.command.reach);
    if reach == Reach::Unconfined || code == Some(NOT_EXECUTABLE) {
        return None;
    }
    let folders = folders_entered(&plan.command.line, &plan.command.workdir);
    let mut complaints = output.lines().rev().filter_map(Complaint::parse).take(MOST_LINES_CHECKED);
    if let Some(hint) = complaints.find_map(|complaint| complaint.hint(access, &folders)) {
        return Some(hint);
    }
    let output = output.to_ascii_lowercase();
    let is_offline = reach == Reach::Confined && access.mode() != Mode::FullAccess;
    (is_offline && NO_NETWORK.iter().any(|words| output.contains(words))).then(|| {
        r#"Commands have no network. To ask the user for it, give access "network" and a reason"#.into()
    })
}

/// A line in the shape of a system error, such as `touch: cannot touch 'x': Permission denied`.
struct Complaint<'a> {
    is_read_only: bool,
    paths: Vec<&'a str>,
}

impl<'a> Complaint<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let lower = line.to_ascii_lowercase();
        let mut phrases = [READ_ONLY].into_iter().chain(FORBIDDEN);
        let (phrase, at) = phrases.find_map(|phrase| Some((phrase, lower.find(phrase)?)))?;
        let subject = line[..at].strip_suffix(": ");
        // Python puts "[Errno 30] " before the phrase, and Rust "(os error 30)" after it.
        if subject.is_none() && !line[..at].ends_with("] ") && !lower.contains("(os error ") {
            return None;
        }
        // ssh, of a key that the server did not take.
        if lower.contains("denied (publickey") {
            return None;
        }
        let quoted = line.split(['\'', '"', '`', '‘', '’']).skip(1).step_by(2);
        let mut paths: Vec<_> = quoted.take(MOST_PATHS_CHECKED).collect();
        if paths.is_empty() {
            paths
                .extend(subject.and_then(|subject| subject.rsplit(": ").next()).map(unquoted_path));
        }
        Some(Self { is_read_only: phrase == READ_ONLY, paths })
    }

    fn hint(&self, access: &Access, folders: &[PathBuf]) -> Option<String> {
        let named = self.paths.iter().map(Path::new);
        let mut paths = (named.clone())
            .flat_map(|path| folders.iter().filter_map(move |base| resolve(&base.join(path)).ok()))
            .filter(|path| self.is_read_only || user_could_write(path));
        // A relative path may be relative to a folder that we do not know of.
        let is_unplaced = self.is_read_only && named.clone().all(Path::is_relative);
        let what = match paths.clone().find_map(|path| access.check_write(&path).err()) {
            Some(denial) => denial.to_string(),
            None if access.mode() == Mode::FullAccess => {
                return paths
                    .find_map(|path| beside_a_guarded_path(&path, access))
                    .filter(|_| !self.is_read_only);
            }
            None if is_unplaced => {
                format!("a write was denied. {}", access.describe_writable_roots())
            }
            None => return None,
        };
        let remedy = match access.mode() {
            Mode::ReadOnly => r#". To ask the user, give access "write" and a reason"#,
            _ => "",
        };
        Some(format!("The sandbox stopped this: {what}. $TMPDIR is writable{remedy}"))
    }
}

/// From `cannot create /a b/c`, `/a b/c`. From `cannot create c`, `c`.
fn unquoted_path(field: &str) -> &str {
    match field.find(" /") {
        _ if field.starts_with('/') => field,
        Some(at) => &field[at + 1..],
        None => field.rsplit(' ').next().unwrap_or(field),
    }
}

/// Where a relative path in a message may start from.
fn folders_entered(line: &str, workdir: &Path) -> Vec<PathBuf> {
    let words: Vec<_> = line
        .split(|c: char| c.is_whitespace() || ";&|()'\"".contains(c))
        .filter(|word| !word.is_empty())
        .collect();
    let entered = words.windows(2).filter(|pair| matches!(pair[0], "cd" | "pushd" | "-C"));
    let entered =
        entered.take(MOST_PATHS_CHECKED).map(|pair| absolute(Path::new(pair[1]), workdir));
    [workdir.to_owned()].into_iter().chain(entered.filter(|folder| folder.is_dir())).collect()
}

/// If not, the command would have failed with no sandbox too.
fn user_could_write(path: &Path) -> bool {
    let existing = path.ancestors().find(|path| path.exists());
    existing.is_some_and(|path| rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok())
}

/// In `full-access`, Landlock allows what lies in a folder above a guarded path, but not that folder.
fn beside_a_guarded_path(path: &Path, access: &Access) -> Option<String> {
    let folder = path.ancestors().skip(1).find(|folder| folder.exists())?;
    let mut read_only = access.roots().iter().filter(|root| !root.writable);
    let is_above_one =
        access.protected().overlaps(folder) || read_only.any(|root| root.path.starts_with(folder));
    is_above_one.then(|| {
        format!(
            "The sandbox stopped this: without bubblewrap, commands cannot add or remove names in {}, \
             as something protected or read-only lies beneath it. Use write, or give access \
             \"unconfined\" and a reason",
            folder.display()
        )
    })
}

//! Judges a command's changes to files before the back end does: it reports what that will stop, refuses
//! what that cannot, and has the user asked about a guarded file.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rustix::fs::{AtFlags, OFlags};
use rustix::io::Errno;
use sideroom_journal::{Effect, Spot};

use super::caller::Caller;
use super::file_calls::{Action, FileCall, Operation};
use super::notify::Verdict;
use super::reports::Reports;
use super::tmp_calls;
use crate::git::nested::existed;
use crate::layout::{Layout, Tmp};
use crate::paths::without_dots;
use crate::temporary::SHM;
use crate::{Blocked, git, guarded};

const LARGEST_SETTINGS: u64 = 1 << 20;

/// Programs try to write these all the time, and do as well without.
const DISPENSABLE: [&str; 5] =
    ["__pycache__", "_tmp_", "hsperfdata_", "telemetry", "_update-notifier"];

/// For one command.
pub struct Writes {
    layout: Arc<Layout>,
    reports: Arc<Reports>,
    is_landlock: bool,
    began: SystemTime,
    /// The last folder that was found to have nothing special in it.
    plain_folder: OsString,
    pub approved: HashSet<PathBuf>,
}

impl Writes {
    pub fn new(layout: Arc<Layout>, reports: Arc<Reports>, is_landlock: bool) -> Self {
        let (plain_folder, approved) = Default::default();
        Self {
            layout,
            reports,
            is_landlock,
            began: SystemTime::now() - super::CLOCK_TICK,
            plain_folder,
            approved,
        }
    }

    /// `named` is the call's last name as it was given, and `spots` are where its names lead.
    pub fn judge(
        &mut self,
        caller: &Caller,
        call: &FileCall,
        named: &Path,
        spots: &[Spot],
    ) -> Verdict {
        if let Some(question) = self.ask_if_named_as_guarded(call, named, spots) {
            return question;
        }
        if spots.iter().all(|spot| self.is_plain(spot.path())) && !moves_folder(call, spots) {
            return Verdict::Pass;
        }
        if self.layout.tmp == Tmp::Lent
            && let Some(made) = tmp_calls::make(&self.layout, caller, call.operation, spots)
        {
            return made;
        }
        if let (Action::Rename, [from, to]) = (call.action, spots)
            && self.layout.controls.contains(to.path())
            && git::is_settings_file(to.path())
        {
            return Verdict::Done(self.change_git_settings(from, to));
        }
        let keeps_names =
            matches!(call.action, Action::Change(Effect::Rewrite | Effect::Permissions))
                || (matches!(
                    call.action,
                    Action::Change(Effect::Write | Effect::Create | Effect::CreateFolder)
                ) && spots[0].exists());
        for path in spots.iter().map(Spot::path).filter(|_| !keeps_names) {
            if path.parent().is_some_and(|it| self.has_fixed_names(it)) && user_could_write(path) {
                self.reports.add(Blocked::Write(path.into()));
            }
        }
        let last = spots.len() - 1;
        let verdicts = spots.iter().enumerate().map(|(at, spot)| match (call.action, at == last) {
            (Action::Link, false) => self.ask_if_guarded(spot, false),
            (Action::Rename, false) | (Action::Change(Effect::Remove), _) => {
                self.judge_removal(caller, call.operation, spot)
            }
            (Action::Change(Effect::Create | Effect::CreateFolder), _) if spot.exists() => {
                Verdict::Pass
            }
            (Action::Exchange, _) => self
                .judge_removal(caller, call.operation, spot)
                .or_else(|| self.ask_if_guarded(spot, true)),
            (Action::Change(Effect::Permissions), _) => self.stop_if_barred(spot),
            (action, _) => {
                let is_replaced = matches!(call.operation, Operation::Symlink(_))
                    || (matches!(action, Action::Rename | Action::Link) && !spots[0].is_file());
                self.stop_if_barred(spot).or_else(|| self.ask_if_guarded(spot, is_replaced))
            }
        });
        verdicts
            .into_iter()
            .find(|verdict| !matches!(verdict, Verdict::Pass))
            .unwrap_or(Verdict::Pass)
    }

    /// Whether it is an ordinary name in an ordinary folder of a root, as nearly all are.
    fn is_plain(&mut self, path: &Path) -> bool {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return false };
        if self.plain_folder != folder.as_os_str() {
            let layout = &self.layout;
            let is_inside = |special: &PathBuf| special.parent() == Some(folder);
            if !layout.is_in_writable_root(folder)
                || !layout.is_writable(folder)
                || layout.controls.iter().chain(&layout.read_only).any(is_inside)
                || layout
                    .visibility
                    .beneath(folder)
                    .any(|(marked, _)| marked.parent() == Some(folder))
                || layout.histories.iter().any(|history| folder.starts_with(history))
                || self.has_fixed_names(folder)
                || self.guarded_in(folder, true).is_some()
            {
                return false;
            }
            self.plain_folder = folder.into();
        }
        !guarded::may_start_one(name)
    }

    /// In `full-access`, Landlock allows what lies in a folder above something barred, but not that folder.
    fn has_fixed_names(&self, folder: &Path) -> bool {
        let layout = &self.layout;
        self.is_landlock
            && layout.is_full_access()
            && !layout.is_own(folder)
            && (layout.visibility.hides_part_of(folder)
                || layout.read_only.iter().any(|it| it.starts_with(folder)))
    }

    fn stop_if_barred(&self, spot: &Spot) -> Verdict {
        let (layout, path) = (&self.layout, spot.path());
        // The sandbox has its own of these, but for Landlock's `/dev/shm`.
        let is_special = ["/dev", "/proc"].iter().any(|it| path.starts_with(it))
            && !(self.is_landlock && path.starts_with(SHM));
        if is_special || layout.is_writable(path) {
            return Verdict::Pass;
        }
        let is_dispensable = |name: &std::ffi::OsStr| {
            DISPENSABLE.iter().any(|it| name.as_encoded_bytes().starts_with(it.as_bytes()))
        };
        if user_could_write(path) && !path.iter().any(is_dispensable) {
            self.reports.add(Blocked::Write(path.into()));
        }
        // Inside a writable folder, Landlock stops nothing, and a mount only what exists.
        match layout.outermost_writable(path) {
            Some(_) => Verdict::refuse(Errno::ROFS),
            None => Verdict::Pass,
        }
    }

    fn judge_removal(&self, caller: &Caller, operation: Operation, spot: &Spot) -> Verdict {
        let (layout, path) = (&self.layout, spot.path());
        if !spot.exists() {
            return Verdict::Pass;
        }
        // A mount point cannot be removed, but a tool that clears its cache only needs it empty.
        if layout.mounts.contains_key(path)
            && operation == Operation::Remove(libc::AT_REMOVEDIR as u32)
        {
            let is_empty =
                caller.sees(path).read_dir().is_ok_and(|mut inside| inside.next().is_none());
            return if is_empty { Verdict::Done(Ok(())) } else { Verdict::refuse(Errno::NOTEMPTY) };
        }
        let history = layout.histories.iter().find(|folder| path.starts_with(folder));
        if let Some(folder) =
            history.filter(|folder| git::is_history(path, folder) && !caller.is_git())
        {
            self.reports.add(Blocked::History(folder.clone()));
            return Verdict::refuse(Errno::ROFS);
        }
        if layout.is_full_access() && spot.is_folder() && self.holds_hidden(path) {
            self.reports.add(Blocked::Write(path.into()));
            return Verdict::refuse(Errno::ROFS);
        }
        // A repository inside a root can be deleted. If only its controls are, they are put back.
        let is_of_nested =
            history.is_none() && path.iter().any(|part| part == ".git") && !layout.hides(path);
        if is_of_nested && layout.is_in_writable_root(path) && self.is_landlock {
            return Verdict::Pass;
        }
        // Git removes a file in order to write it anew, and a refusal must come before that.
        let ask = || if caller.is_git() { self.ask_if_guarded(spot, false) } else { Verdict::Pass };
        self.stop_if_barred(spot).or_else(ask)
    }

    fn holds_hidden(&self, folder: &Path) -> bool {
        !self.layout.is_own(folder)
            && self.layout.visibility.hidden().any(|it| it.starts_with(folder) && it.exists())
    }

    fn ask_if_guarded(&self, spot: &Spot, is_replaced: bool) -> Verdict {
        self.question_on(spot.path(), spot, is_replaced).unwrap_or(Verdict::Pass)
    }

    /// Asks about a spot if it is guarded under this name.
    fn question_on(&self, name: &Path, spot: &Spot, is_replaced: bool) -> Option<Verdict> {
        let folder = self.guarded_in(name, is_replaced)?;
        // A folder that this command has made, as by cloning, is none that the user works in.
        let is_users = existed(&folder, self.began) || self.layout.writable.contains(&folder);
        (is_users && !self.approved.contains(spot.path())).then(|| Verdict::Ask(spot.path().into()))
    }

    /// For a guarded file that is a link, or lies behind one.
    fn ask_if_named_as_guarded(
        &self,
        call: &FileCall,
        named: &Path,
        spots: &[Spot],
    ) -> Option<Verdict> {
        let spot = spots.last()?;
        if named.as_os_str() == spot.path().as_os_str()
            || matches!(call.action, Action::Change(Effect::Remove))
        {
            return None;
        }
        let named = Some(without_dots(named)).filter(|named| named != spot.path())?;
        self.question_on(&named, spot, false)
    }

    fn guarded_in(&self, path: &Path, is_replaced: bool) -> Option<PathBuf> {
        let layout = &self.layout;
        let root = path
            .ancestors()
            .find(|it| layout.writable.contains(*it))
            .filter(|_| !layout.is_full_access())?;
        guarded::guarded_in(path, root, layout.user_home.as_deref(), is_replaced)
            .filter(|_| !layout.is_own(path))
    }

    /// Git writes its new settings beside the old, and renames them. This copies them instead, if they
    /// are harmless, since a rename would take the file from under the mounts of all sandboxes.
    fn change_git_settings(&self, new: &Spot, old: &Spot) -> io::Result<()> {
        let read = |file: &std::fs::File| {
            let mut text = Vec::new();
            file.take(LARGEST_SETTINGS).read_to_end(&mut text)?;
            if (text.len() as u64) < LARGEST_SETTINGS {
                Ok(text)
            } else {
                Err(io::Error::from(Errno::FBIG))
            }
        };
        if new.path() != old.path().with_added_extension("lock") || !new.is_file() {
            self.reports.add(Blocked::Write(old.path().into()));
            return Err(Errno::ROFS.into());
        }
        let (settings, text) = (old.open(OFlags::RDWR)?, read(&new.open(OFlags::RDONLY)?)?);
        let before = read(&settings)?;
        let text = git::with_uses_renamed(&before, text);
        if let Some(key) = git::risky_change(old.path(), &before, &text, &self.layout) {
            self.reports.add(Blocked::GitSetting(key));
            return Err(Errno::ROFS.into());
        }
        let replace = |text: &[u8]| {
            settings.write_all_at(text, 0).and_then(|()| settings.set_len(text.len() as u64))
        };
        // On a full disk, the old text still fits where it was.
        replace(&text).inspect_err(|_| _ = replace(&before))?;
        Ok(rustix::fs::unlinkat(new.folder(), new.name(), AtFlags::empty())?)
    }
}

pub fn moves_folder(call: &FileCall, spots: &[Spot]) -> bool {
    matches!(call.action, Action::Rename | Action::Exchange) && spots.iter().any(Spot::is_folder)
}

/// If not, the call would have failed with no sandbox too.
fn user_could_write(path: &Path) -> bool {
    let can_write = |path: &Path| rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok();
    can_write(path) || path.parent().is_some_and(can_write)
}

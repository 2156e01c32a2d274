//! Notices a command's reads of what is hidden. The back end stops them, but would not tell.
//!
//! A path is judged by its text, since nearly every program opens many files and each waits for this.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustix::io::Errno;
use sideroom_journal::Finder;

use super::caller::Caller;
use super::file_calls::{Operation, ReadCall};
use super::notify::Verdict;
use super::reports::Reports;
use super::tmp_calls;
use crate::layout::{Layout, Source, Tmp};
use crate::paths::without_dots;
use crate::temporary::{SHM, TMP, top_in_tmp};
use crate::{Blocked, Temporary};

pub struct Reads {
    layout: Arc<Layout>,
    reports: Arc<Reports>,
    /// Under Landlock, the keeper also opens what the rules cannot allow.
    is_landlock: bool,
    opens_in_tmp: bool,
    /// A path leads to something hidden only through a name with a dot, a temporary folder's, or one of these.
    telling_names: HashSet<OsString>,
    /// The links among the hidden entries of the home folder, whose text does not say where they lead.
    links: Vec<PathBuf>,
}

/// Whether Landlock's rules cover only those entries of `/tmp` that were there at the start.
pub fn is_tmp_split(layout: &Layout) -> bool {
    layout.tmp == Tmp::Lent && layout.visibility.hides_part_of(TMP.as_ref())
}

impl Reads {
    pub fn new(layout: Arc<Layout>, reports: Arc<Reports>, is_landlock: bool) -> Self {
        let hidden =
            layout.visibility.hidden().chain(layout.temporary.iter().map(|it| it.parent()));
        let telling_names = hidden
            .chain([TMP.as_ref(), SHM.as_ref()])
            .filter_map(Path::file_name)
            .map(Into::into)
            .collect();
        let in_home = layout.user_home.iter().flat_map(|home| home.read_dir()).flatten().flatten();
        let in_home = in_home.filter(|it| {
            it.file_name().as_bytes()[0] == b'.' && it.file_type().is_ok_and(|it| it.is_symlink())
        });
        let deeper =
            layout.visibility.reopened().filter(|path| path.is_symlink()).map(Path::to_owned);
        let links = in_home.map(|entry| entry.path()).chain(deeper).collect();
        Self {
            links,
            opens_in_tmp: is_tmp_split(&layout),
            layout,
            reports,
            is_landlock,
            telling_names,
        }
    }

    pub fn judge(&self, caller: &Caller, call: &ReadCall) -> Verdict {
        let Ok(given) = caller.read_text(call.path) else { return Verdict::Pass };
        let given = Path::new(OsStr::from_bytes(given.as_bytes()));
        let is_telling = |name: &OsStr| {
            name.as_bytes()[0] == b'.'
                || self.telling_names.contains(name)
                || Temporary::could_be_named(name.as_bytes())
        };
        let mut names = given.components().filter(|part| matches!(part, Component::Normal(_)));
        if !self.opens_in_tmp && !names.any(|name| is_telling(name.as_os_str())) {
            return Verdict::Pass;
        }
        let Ok(path) = caller.absolute(call.folder, given) else { return Verdict::Pass };
        let plain = without_dots(&path);
        if self.layout.hides(&plain) || self.links.iter().any(|link| plain.starts_with(link)) {
            return self.judge_hidden(&path, call.flags);
        }
        match (&self.layout.tmp, top_in_tmp(&plain), call.flags) {
            (Tmp::Mounted(users), Some(top), _) if !users.contains(&top) => {
                self.note_if_unmounted(top)
            }
            (Tmp::Lent, top, Some(flags))
                if plain.starts_with(SHM) || (self.opens_in_tmp && top.is_some()) =>
            {
                let spot = Finder::default().resolve(&path, flags & libc::O_NOFOLLOW == 0);
                let open = Operation::Open { flags, mode: 0 };
                let made =
                    spot.and_then(|spot| tmp_calls::make(&self.layout, caller, open, &[spot]));
                return made.unwrap_or(Verdict::Pass);
            }
            _ => {}
        }
        Verdict::Pass
    }

    /// `flags` are those of an open.
    fn judge_hidden(&self, path: &Path, flags: Option<i32>) -> Verdict {
        let layout = &self.layout;
        // What is not there is kept from nobody.
        let Some(real) = path.canonicalize().ok().filter(|it| layout.hides(it)) else {
            return Verdict::Pass;
        };
        if let Some(copy) = layout.stand_ins.get(&real) {
            self.reports.add(Blocked::Secrets(real));
            return match flags.filter(|_| self.is_landlock) {
                Some(flags) => File::open(copy)
                    .map_or(Verdict::Pass, |file| Verdict::Opened(file.into(), flags)),
                None => Verdict::Pass,
            };
        }
        let is_own = match layout.cache_at(&real) {
            Some((at, Source::Folder(own))) => {
                real.strip_prefix(at).is_ok_and(|it| own.join(it).exists())
            }
            _ => layout.is_own(&real),
        };
        // Programs list the folders above their own.
        let mut open = layout
            .visibility
            .reopened()
            .chain(layout.private.iter().chain(layout.mounts.keys()).map(AsRef::as_ref));
        if is_own || open.any(|path| path.starts_with(&real)) {
            return Verdict::Pass;
        }
        self.reports.add(Blocked::Read(real));
        // Landlock itself lets any folder be listed.
        if self.is_landlock && flags.is_some() {
            Verdict::refuse(Errno::ACCESS)
        } else {
            Verdict::Pass
        }
    }

    fn note_if_unmounted(&self, entry: PathBuf) {
        let is_users =
            self.layout.temporary.as_ref().is_some_and(|it| it.in_place_of(&entry).is_none());
        if is_users && entry.exists() {
            self.reports.add(Blocked::Unmounted(entry));
        }
    }
}

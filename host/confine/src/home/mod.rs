//! What tools may see of the user's home folder. Its hidden entries are shut, but for those that are
//! known to be toolchains or harmless settings, and those on `PATH`.

pub mod known;
mod settings;

use std::collections::{BTreeMap, HashSet};
use std::env;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use self::settings::Format;
use crate::caches::UserCache;
use crate::git;
use crate::paths::{is_canonical, links_and_target, resolve_or_keep};
use crate::visibility::{Mark, Visibility};

/// What a program in a folder named `bin` may need from beside that folder.
const BESIDE_BIN: &[&str] =
    &["go.env", "include", "lib", "lib64", "libexec", "pkg", "pyvenv.cfg", "src"];
/// A hidden entry that is a link into one of these hides nothing.
const SYSTEM: [&str; 9] = ["/bin", "/dev", "/etc", "/lib", "/nix", "/opt", "/proc", "/sys", "/usr"];

/// The user's home folder as it was at one moment.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct UserHome {
    pub visibility: Visibility,
    /// For each settings file that is hidden, the text that commands read in its place.
    pub stand_ins: BTreeMap<PathBuf, String>,
    pub caches: Vec<UserCache>,
}

/// The credentials of the user whose canonical home this is.
pub(crate) fn credentials(home: &Path) -> impl Iterator<Item = PathBuf> {
    let in_cargo_home = variable("CARGO_HOME")
        .into_iter()
        .flat_map(|folder| ["credentials", "credentials.toml"].map(|name| folder.join(name)));
    let usual = known::CREDENTIALS.iter().map(|name| home.join(name));
    usual.chain(in_cargo_home).map(|path| resolve_or_keep(&path))
}

/// Whether it is the shell's own file, and holds no secret.
pub(crate) fn is_harmless_shell_file(home: &Path, path: &Path) -> bool {
    known::SHELL_FILES.iter().any(|name| home.join(name) == path)
        && settings::stand_in(path, Format::Lines).is_none()
}

/// The folder or file that a variable names.
pub(crate) fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

impl UserHome {
    /// `home` is canonical, and `protected` has the marks that never change.
    pub fn scan(home: &Path, protected: &Visibility) -> Self {
        let mut found = Self { visibility: protected.clone(), ..Self::default() };
        let (names, caches) = (found.hide_entries(home), UserCache::all(home));
        // Commands get a copy in its place, in which only what is known to be harmless is shown.
        for cache in caches.iter().filter(|cache| cache.exists) {
            if !found.visibility.hides(&cache.folder) {
                found.mark(cache.folder.clone(), Mark::Hidden);
            }
        }
        // Most of what is known is not there, which the listing tells with no system call.
        let present = |paths: &'static [&str]| {
            let is_listed =
                |path: &&&str| Path::new(path).iter().take(1).all(|it| names.contains(it));
            let moved = |path: &&str| caches.iter().find_map(|cache| cache.moved(home, path));
            let usual = paths.iter().filter(is_listed).map(|path| home.join(path));
            Vec::from_iter(usual.chain(paths.iter().filter_map(moved))).into_iter()
        };
        for folder in present(known::HIDDEN_WITHOUT_A_DOT).filter(|folder| folder.exists()) {
            found.mark(folder, Mark::Hidden);
        }
        let git = git::Named::of_user(home);
        let warm = caches.iter().flat_map(UserCache::warm_folders);
        let named = git.hooks.into_iter().chain(git.read).filter(|path| path.is_absolute());
        let usual =
            [known::TOOLCHAINS, known::HARMLESS, known::SKILLS].into_iter().flat_map(present);
        usual
            .chain(warm)
            .chain(named)
            .chain(in_variables(home, &caches))
            .for_each(|path| found.open(&path));

        for file in present(known::SETTINGS).chain(git.included) {
            found.add_settings(&file, Format::Lines);
        }
        let moved = ["npm_config_userconfig", "NPM_CONFIG_USERCONFIG", "PIP_CONFIG_FILE"];
        let in_config = variable("XDG_CONFIG_HOME").map(|folder| folder.join("pip/pip.conf"));
        let usual = present(&[".npmrc", ".pip/pip.conf", ".config/pip/pip.conf"]);
        for file in usual.chain(moved.into_iter().filter_map(variable)).chain(in_config) {
            found.add_settings(&file, Format::PackageKeys);
        }
        present(&[".m2/settings.xml"]).for_each(|file| found.add_settings(&file, Format::Maven));
        present(known::LOGINS).for_each(|file| found.add_settings(&file, Format::Logins));
        Self { caches, ..found }
    }

    /// Returns the names of all entries.
    fn hide_entries(&mut self, home: &Path) -> HashSet<OsString> {
        let mut names = HashSet::new();
        for entry in home.read_dir().into_iter().flatten().flatten() {
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
                let path = if is_link { resolve_or_keep(&entry.path()) } else { entry.path() };
                let is_the_systems = is_link && SYSTEM.iter().any(|top| path.starts_with(top));
                if !is_the_systems && !home.starts_with(&path) {
                    self.mark(path, Mark::Hidden);
                }
            }
            names.insert(entry.file_name());
        }
        names
    }

    fn open(&mut self, path: &Path) {
        links_and_target(path).into_iter().for_each(|step| self.mark(step, Mark::Open));
    }

    fn add_settings(&mut self, file: &Path, format: Format) {
        self.open(file);
        if let Some(copy) = settings::stand_in(file, format) {
            let mark = if format == Format::Lines { Mark::Hidden } else { Mark::Protected };
            let file = resolve_or_keep(file);
            self.mark(file.clone(), mark);
            self.stand_ins.insert(file, copy);
        }
    }

    fn mark(&mut self, path: PathBuf, mark: Mark) {
        if self.visibility.mark(&path) != Mark::Protected {
            self.visibility.set(path, mark);
        }
    }
}

/// The programs on `PATH`, and the toolchains that other variables name. Only the folders that are spelled as
/// hidden entries or as parts of a cache count. A command could make any other a link.
fn in_variables(home: &Path, caches: &[UserCache]) -> Vec<PathBuf> {
    let (search_path, spelled_home) = (env::var_os("PATH").unwrap_or_default(), env::home_dir());
    let counts = |folder: &PathBuf| {
        let mut homes = [Some(home), spelled_home.as_deref()].into_iter().flatten();
        let inside = homes.find_map(|home| folder.strip_prefix(home).ok());
        inside.is_some_and(|rest| rest.as_os_str().as_encoded_bytes().starts_with(b"."))
            || caches.iter().any(|cache| folder.starts_with(&cache.folder) && is_canonical(folder))
    };
    let mut folders = Vec::new();
    for folder in env::split_paths(&search_path).filter(counts) {
        let beside = BESIDE_BIN.iter().filter(|_| folder.ends_with("bin"));
        folders.extend(beside.map(|name| folder.with_file_name(name)).filter(|it| it.exists()));
        folders.extend(linked_programs(&folder));
        folders.push(folder);
    }
    folders.extend(known::TOOLCHAIN_VARIABLES.iter().filter_map(|it| variable(it)).filter(counts));
    folders
}

/// Many installers keep a program elsewhere, and put a link to it on `PATH`.
fn linked_programs(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let links = entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_symlink()));
    let is_program =
        |it: &PathBuf| it.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0);
    links.filter_map(|link| link.path().canonicalize().ok()).filter(is_program)
}

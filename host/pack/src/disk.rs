//! The files on disk that a script may take in. It gets them with no grant, so they are only its own.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use sideroom_runtime::ScriptFolder;

use crate::PYTHON_PACKAGES;
use crate::script::Engine;

pub struct Disk {
    /// Canonical.
    root: PathBuf,
    /// The user has named the folder. A lone file may lie among anything, so it gets only code.
    is_whole: bool,
    ignored: Gitignore,
}

impl Disk {
    pub fn new(root: PathBuf, is_whole: bool) -> Self {
        let ignored =
            if is_whole { Gitignore::new(root.join(".gitignore")).0 } else { Gitignore::empty() };
        Self { root, is_whole, ignored }
    }

    /// Where a path leads, and whether that is a folder.
    fn locate(&self, path: &str) -> Option<(PathBuf, bool)> {
        let real = self.root.join(path).canonicalize().ok()?;
        let is_folder = real.is_dir();
        let is_plain =
            path.split('/').all(|part| !matches!(part, "." | "..")) && !path.starts_with('/');
        let is_open = is_plain && self.may_have(real.strip_prefix(&self.root).ok()?, is_folder);
        (is_open && (is_folder || real.is_file())).then_some((real, is_folder))
    }

    fn may_have(&self, path: &Path, is_folder: bool) -> bool {
        let is_hidden = path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        let is_code =
            path.file_name().is_some_and(|it| Engine::of(&it.to_string_lossy()).is_some());
        is_of_a_package(path) || !is_hidden && (self.is_whole || is_folder || is_code)
    }
}

fn is_of_a_package(path: &Path) -> bool {
    path.starts_with("node_modules") || path.starts_with(PYTHON_PACKAGES)
}

impl ScriptFolder for Disk {
    fn read(&self, path: &str, most_bytes: usize) -> Option<Vec<u8>> {
        let (file, _) = self.locate(path).filter(|(_, is_folder)| !is_folder)?;
        let mut content = Vec::new();
        File::open(file).ok()?.take(most_bytes as u64 + 1).read_to_end(&mut content).ok()?;
        Some(content)
    }

    fn is_folder(&self, path: &str) -> Option<bool> {
        self.locate(path).map(|(_, is_folder)| is_folder)
    }

    /// What git ignores is left out, so that it is packed only if the script imports it.
    fn list(&self, path: &str) -> Vec<String> {
        let entries = self.locate(path).and_then(|(folder, _)| folder.read_dir().ok());
        let listed = entries.into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let inner = Path::new(path).join(&name);
            let (_, is_folder) = self.locate(inner.to_str()?)?;
            // A link to a folder may lead round in a circle.
            let is_left_out = is_folder && entry.file_type().ok()?.is_symlink()
                || !is_of_a_package(&inner) && self.ignored.matched(&inner, is_folder).is_ignore();
            (!is_left_out).then(|| if is_folder { name + "/" } else { name })
        });
        let mut names: Vec<_> = listed.collect();
        names.sort();
        names
    }
}

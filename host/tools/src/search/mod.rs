//! `glob` and `grep`.

mod found;
mod grep;
mod pattern;
mod walk;

use std::path::Path;

use grep_regex::RegexMatcher;
use ignore::DirEntry;
use sideroom_api::limit_advice;
use sideroom_confine::Access;
use tokio_util::sync::CancellationToken;

use self::found::Found;
use self::grep::Scanner;
use self::pattern::FilePattern;
use self::walk::{Skipped, Walk};
use crate::Rejection;
use crate::arguments::{Glob, Grep};
use crate::files::handle::{explain, open_to_read};
use crate::output::{push_note, room_within};
use crate::place::{Place, absolute};

#[derive(Debug)]
pub struct Search {
    start: Place,
    access: Access,
    files: Option<FilePattern>,
    /// Without this, the files themselves are the result.
    regex: Option<String>,
}

impl Search {
    pub fn glob(glob: Glob, access: &Access) -> Result<Self, Rejection> {
        Self::new(glob.path, Some(glob.pattern), None, access)
    }

    pub fn grep(grep: Grep, access: &Access) -> Result<Self, Rejection> {
        Self::new(grep.path, grep.glob.filter(|glob| !glob.is_empty()), Some(grep.pattern), access)
    }

    fn new(
        path: Option<String>,
        glob: Option<String>,
        regex: Option<String>,
        access: &Access,
    ) -> Result<Self, Rejection> {
        let mut start = Place::find_readable(Path::new(path.as_deref().unwrap_or(".")), access)?;
        let parsed = glob.as_deref().map(FilePattern::parse).transpose();
        let (folder, files) = parsed.map_err(Rejection::Failed)?.unzip();
        if let Some(folder) = folder.filter(|_| start.path.is_dir()) {
            let folder = absolute(Path::new(folder), &start.path);
            start = Place::find_readable(&folder, access)?;
        }
        Ok(Self { start, access: access.clone(), files, regex })
    }

    pub fn run(&self, kept_bytes: usize, stop: &CancellationToken) -> Result<String, String> {
        let matcher = self.regex.as_deref().map(grep::compile).transpose()?;
        let budget = room_within(kept_bytes);
        let walk = Walk {
            start: &self.start,
            files: self.files.as_ref(),
            access: &self.access,
            budget,
            stop,
        };
        let (found, skipped) = self
            .find(&walk, matcher.as_ref())
            .map_err(|cause| format!("Cannot search {}: {cause}.", self.start))?;

        let (mut text, is_complete) = found.into_text();
        if !is_complete {
            let limit = limit_advice("tool_output_kept_bytes", kept_bytes);
            push_note(
                &mut text,
                format_args!("There are more matches, but {limit}. Narrow the search"),
            );
        } else if text.is_empty() {
            push_note(&mut text, "No matches");
        }
        if let Some(note) = skipped.note() {
            push_note(&mut text, note);
        }
        Ok(text)
    }

    fn find(
        &self,
        walk: &Walk,
        matcher: Option<&RegexMatcher>,
    ) -> Result<(Found, Skipped), String> {
        let is_folder = self.start.path.metadata().map_err(|error| explain(&error))?.is_dir();
        let scanner = |matcher| Scanner::new(matcher, walk.budget, walk.stop);
        match matcher {
            None if is_folder => {
                walk.run(|| |_: &DirEntry, label: &Path| Ok(format!("{}\n", label.display())))
            }
            None => Err("it is not a folder; give its folder as path, or use read".into()),
            Some(matcher) if is_folder => walk.run(|| {
                let mut scanner = scanner(matcher);
                move |entry: &DirEntry, label: &Path| {
                    if !entry.file_type().is_some_and(|kind| kind.is_file()) {
                        return Ok(String::new());
                    }
                    Ok(scanner.scan(entry.path(), label)?.lines)
                }
            }),
            Some(matcher) => {
                let Place { path, label } = &self.start;
                let scanned = open_to_read(path)
                    .and_then(|(file, size)| scanner(matcher).scan_open(file, size, label))
                    .map_err(|error| explain(&error))?;
                if scanned.is_binary {
                    return Err("it is binary; search it with bash (grep -a)".into());
                }
                let mut found = Found::new(walk.budget);
                found.add(path.clone(), scanned.lines);
                Ok((found, Skipped::default()))
            }
        }
    }
}

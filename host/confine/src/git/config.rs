//! The settings in git's configuration that name other files for git to obey.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rustix::fs::{Mode, OFlags};

const LARGEST_FILE: u64 = 1 << 20;
/// Ends a loop of includes too.
const MOST_INCLUDED: usize = 32;

#[derive(Default, Clone)]
pub struct Named {
    /// Every value of `core.hooksPath`. A relative one starts from the working tree.
    pub hooks: Vec<PathBuf>,
    /// Whatever their conditions, which a command can change by switching branch.
    pub included: Vec<PathBuf>,
    /// The files and folders that git only reads or copies.
    pub read: Vec<PathBuf>,
}

impl Named {
    /// By the system's and the user's files.
    pub fn everywhere() -> Self {
        Self::of_user(&env::home_dir().unwrap_or_default())
    }

    /// As [`Named::everywhere`], for the user with this home folder.
    pub fn of_user(home: &Path) -> Self {
        let config = env::var_os("XDG_CONFIG_HOME").map_or(home.join(".config"), PathBuf::from);
        let chosen = env::var_os("GIT_CONFIG_GLOBAL").map(PathBuf::from);
        let usual = ["/etc/gitconfig".into(), config.join("git/config"), home.join(".gitconfig")];
        let mut named = Self::default();
        for file in usual.into_iter().chain(chosen).filter(|file| file.is_absolute()) {
            named.read(&file);
            named.included.push(file);
        }
        named
    }

    pub fn read(&mut self, file: &Path) {
        for (section, key, value) in settings(&text_of(file).unwrap_or_default()) {
            let in_home =
                value.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
            let path = in_home.unwrap_or_else(|| value.into());
            match (section.as_str(), key.as_str()) {
                ("core", "hookspath") => self.hooks.push(path),
                ("core", "excludesfile" | "attributesfile")
                | ("commit", "template")
                | ("init", "templatedir") => self.read.push(path),
                ("include" | "includeif", "path") if self.included.len() < MOST_INCLUDED => {
                    let included = file.with_file_name("").join(path);
                    self.included.push(included.clone());
                    self.read(&included);
                }
                _ => {}
            }
        }
    }
}

fn text_of(file: &Path) -> Option<String> {
    // It may be a pipe that a command left there.
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = fs::File::from(rustix::fs::open(file, flags, Mode::empty()).ok()?);
    file.metadata().ok().filter(fs::Metadata::is_file)?;
    let mut bytes = Vec::with_capacity(4096);
    file.take(LARGEST_FILE).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into())
}

/// Section, key and value. Names are in lower case, and subsections and empty values are left out.
fn settings(text: &str) -> Vec<(String, String, String)> {
    let (mut found, mut section) = (Vec::new(), String::new());
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    while let Some(line) = lines.next() {
        let mut line = line.trim_start();
        if let Some(header) = line.strip_prefix('[') {
            let (name, rest) = header.split_at(header.find([' ', '\t', ']']).unwrap_or(0));
            section = name.to_ascii_lowercase();
            let end = if rest.starts_with(']') { "]" } else { "\"]" };
            line = rest.split_once(end).map_or("", |(_, setting)| setting.trim_start());
        }
        if let Some((key, start)) = line.split_once('=').filter(|_| !line.starts_with(['#', ';'])) {
            let value = value(start.trim_start(), &mut lines);
            if !value.is_empty() {
                found.push((section.clone(), key.trim().to_ascii_lowercase(), value));
            }
        }
    }
    found
}

/// Without its quotes, escapes and comment. A backslash at a line's end carries it on to the next.
fn value<'a>(start: &'a str, lines: &mut impl Iterator<Item = &'a str>) -> String {
    let (mut value, mut length, mut is_quoted) = (String::new(), 0, false);
    let mut rest = start.chars();
    while let Some(character) = rest.next() {
        match character {
            '#' | ';' if !is_quoted => break,
            '"' => is_quoted = !is_quoted,
            '\\' => match rest.next() {
                None => rest = lines.next().unwrap_or_default().chars(),
                Some('n') => value.push('\n'),
                Some('t') => value.push('\t'),
                Some(escaped) => value.push(escaped),
            },
            other => value.push(other),
        }
        if is_quoted || !character.is_ascii_whitespace() {
            length = value.len();
        }
    }
    value.truncate(length);
    value
}

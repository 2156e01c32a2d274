//! The patterns of `Read(...)` and `Edit(...)` rules, which follow .gitignore's.

use std::path::{Component, Path, PathBuf};

use sideroom_sdk::workspaces;

/// The folders that the patterns of one settings file start in.
pub struct Anchors<'a> {
    pub home: &'a str,
    /// For `/path`.
    pub source: &'a str,
    /// For `path` and `./path`.
    pub current: &'a [&'a str],
}

struct Pattern {
    rule: String,
    folder: PathBuf,
    /// Empty for the folder itself.
    glob: String,
    /// Only such a pattern makes an exception, or takes one.
    is_relative: bool,
    is_exception: bool,
}

/// One file's patterns for one kind of use, in their order.
#[derive(Default)]
pub struct Patterns(Vec<Pattern>);

impl Patterns {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, rule: &str, pattern: &str, anchors: &Anchors) {
        let is_exception = pattern.starts_with('!');
        let starts = [("//", "/"), ("~/", anchors.home), ("/", anchors.source)];
        let anchored =
            starts.iter().find_map(|(mark, it)| Some((*it, pattern.strip_prefix(mark)?)));
        let mut add = |folder: PathBuf, glob: &str| {
            let (rule, glob, is_relative) = (rule.into(), glob.into(), anchored.is_none());
            self.0.push(Pattern { rule, folder, glob, is_relative, is_exception });
        };
        let path = anchored.map_or(pattern.trim_start_matches('!'), |(_, rest)| rest);
        let path = path.trim_start_matches("./").trim_end_matches("/**").trim_matches('/');
        if anchored.is_none() && !path.contains('/') && !matches!(path, "" | "." | "..") {
            return anchors.current.iter().for_each(|it| add(it.into(), &format!("**/{path}")));
        }
        let literal = path.find(['*', '?', '[', '{', '\\']);
        let literal = literal.map_or(path.len(), |at| path[..at].rfind('/').unwrap_or(0));
        let (inner, glob) = (&path[..literal], path[literal..].trim_start_matches('/'));
        let folders = anchored.map_or(anchors.current.to_vec(), |(folder, _)| vec![folder]);
        for folder in folders {
            spellings(&Path::new(folder).join(inner)).into_iter().for_each(|it| add(it, glob));
        }
    }

    /// The rule that covers an absolute path, or one of its folders.
    pub fn covering(&self, path: &Path) -> Option<&str> {
        path.ancestors().find_map(|place| {
            let mut matching = self.0.iter().filter(|pattern| pattern.matches(place));
            let firm = matching.clone().find(|pattern| !pattern.is_relative);
            let deciding = firm.or_else(|| matching.next_back())?;
            (!deciding.is_exception).then_some(deciding.rule.as_str())
        })
    }
}

impl Pattern {
    fn matches(&self, path: &Path) -> bool {
        let Some(rest) = path.strip_prefix(&self.folder).ok().and_then(Path::to_str) else {
            return false;
        };
        // A name with brackets in it is often written as it is.
        rest == self.glob.trim_start_matches("**/")
            || (!rest.is_empty() && fast_glob::glob_match(&self.glob, rest))
    }
}

/// An absolute path as it is written, and where its links lead.
pub fn spellings(path: &Path) -> Vec<PathBuf> {
    let real = workspaces::normalize(&path.to_string_lossy()).map(PathBuf::from);
    let mut both = Vec::from_iter([without_dots(path)].into_iter().chain(real));
    both.dedup();
    both
}

pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}

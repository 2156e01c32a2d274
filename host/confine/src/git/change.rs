//! Tells a change to a repository's everyday settings from one that could make git run code.
//!
//! A reader that differed from git's could be fooled. So only lines in the plainest form can be
//! harmless, and all others must stay as they are, in their order and their sections.

use std::path::Path;

/// By section. These have no subsection.
const HARMLESS: &[(&str, &[&str])] = &[
    ("commit", &["gpgsign", "verbose"]),
    ("core", &["autocrlf", "eol", "filemode", "ignorecase", "quotepath", "safecrlf", "symlinks"]),
    ("diff", &["algorithm", "renames"]),
    ("fetch", &["prune"]),
    ("init", &["defaultbranch"]),
    ("lfs", &["repositoryformatversion"]),
    ("merge", &["conflictstyle", "ff"]),
    ("pull", &["ff", "rebase"]),
    ("push", &["autosetupremote", "default", "followtags"]),
    ("rebase", &["autosquash", "autostash", "updaterefs"]),
    ("remote", &["pushdefault"]),
    ("rerere", &["enabled"]),
    ("tag", &["gpgsign"]),
    ("user", &["email", "name"]),
];
const HARMLESS_FOR_A_REMOTE: &[&str] = &[
    "fetch",
    "gh-resolved",
    "partialclonefilter",
    "promisor",
    "prune",
    "push",
    "pushurl",
    "tagopt",
    "url",
];
/// These name a remote. Git takes any other value for an address.
const REMOTE_NAMES: &[&str] = &["pushdefault", "pushremote", "remote"];
const ADDRESSES: &[&str] = &["pushurl", "url"];
const SCHEMES: &[&str] = &["git", "http", "https", "ssh"];

/// The key of a setting that differs between the two texts, and is not known to be harmless.
/// `is_writable` says whether commands can write to a remote at this path, and so plant its hooks.
pub fn risky_difference(
    old: &[u8],
    new: &[u8],
    is_writable: impl Fn(&Path) -> bool,
) -> Option<String> {
    if old == new {
        return None;
    }
    // Each byte stays a character of its own, so that texts which differ stay apart.
    let [old, new] = [old, new].map(|text| String::from_iter(text.iter().copied().map(char::from)));
    let is_writable = |path: &str| {
        let bytes = Vec::from_iter(path.chars().map(|letter| letter as u8));
        is_writable(String::from_utf8_lossy(&bytes).as_ref().as_ref())
    };
    let (before, after) = (remotes(&old), remotes(&new));
    let judged = |text, remotes: &[&str]| {
        risky_lines(text, &|key, value| match key {
            _ if REMOTE_NAMES.contains(&key) => value == "." || remotes.contains(&value),
            _ => !ADDRESSES.contains(&key) || is_harmless_address(value, &is_writable),
        })
    };
    let (old, new) = (judged(&old, &[before, after.clone()].concat()), judged(&new, &after));
    let longer = if new.len() >= old.len() { &new } else { &old };
    let (_, (header, line)) =
        longer.iter().enumerate().find(|(at, _)| old.get(*at) != new.get(*at))?;
    let section = header.trim_matches(['[', ']', '"']).replace(" \"", ".");
    Some(format!("{section}.{}", line.split('=').next().unwrap_or_default().trim()))
}

/// Git renames a remote first and its uses afterwards, which would leave a name that it takes for a path.
/// This renames them at once.
pub fn with_uses_renamed(old: &[u8], new: Vec<u8>) -> Vec<u8> {
    let (Ok(before), Ok(after)) = (str::from_utf8(old), str::from_utf8(&new)) else { return new };
    let only_in = |one, other| {
        Vec::from_iter(remotes(one).into_iter().filter(|it| !remotes(other).contains(it)))
    };
    let ([from], [to]) = (&only_in(before, after)[..], &only_in(after, before)[..]) else {
        return new;
    };
    let renamed = |line: &str| match line.split_once(" = ") {
        Some((key, value))
            if value.trim_end() == *from && REMOTE_NAMES.contains(&&*key.trim().to_lowercase()) =>
        {
            format!("{key} = {to}\n")
        }
        _ => line.into(),
    };
    after.split_inclusive('\n').map(renamed).collect::<String>().into_bytes()
}

/// The names of those that have an address.
fn remotes(text: &str) -> Vec<&str> {
    let (mut names, mut remote) = (Vec::new(), None);
    for line in text.lines().map(str::trim) {
        if line.starts_with('[') {
            remote =
                section_of(line).filter(|(name, _)| name == "remote").and_then(|(_, name)| name);
        } else if line.split_once('=').is_some_and(|(key, _)| key.trim_end() == "url") {
            names.extend(remote.take());
        }
    }
    names
}

/// Each with the header that it stands under.
fn risky_lines<'a>(text: &'a str, allows: &impl Fn(&str, &str) -> bool) -> Vec<(&'a str, &'a str)> {
    let (mut risky, mut header, mut is_continued) = (Vec::new(), "", false);
    for line in text.lines().map(|line| line.trim_matches([' ', '\t'])) {
        let was_continued = std::mem::replace(&mut is_continued, line.ends_with('\\'));
        if was_continued || is_continued || line.contains(['\r', '\0']) {
            risky.push((header, line));
            // Whether git sees a header here depends on what came before, so nothing is harmless until the next.
            header = if line.contains('[') { "" } else { header };
        } else if section_of(line).is_some() {
            header = line;
        } else if line.starts_with('[') {
            risky.push((header, line));
            header = "";
        } else if !line.is_empty() && !is_harmless(header, line, allows) {
            risky.push((header, line));
        }
    }
    risky
}

/// The name and the subsection, if the line is a plain header and nothing else.
fn section_of(line: &str) -> Option<(String, Option<&str>)> {
    let inside = line.strip_prefix('[')?.strip_suffix(']')?;
    let (name, subsection) = match inside.split_once(' ') {
        Some((name, quoted)) => (name, Some(quoted.strip_prefix('"')?.strip_suffix('"')?)),
        None => (inside, None),
    };
    let is_plain = is_word(name) && subsection.is_none_or(|it| !it.contains(['"', '\\']));
    is_plain.then(|| (name.to_ascii_lowercase(), subsection))
}

fn is_harmless(header: &str, line: &str, allows: &impl Fn(&str, &str) -> bool) -> bool {
    let (Some((section, subsection)), Some((key, value))) =
        (section_of(header), line.split_once('='))
    else {
        return line.starts_with(['#', ';']);
    };
    let (key, value) = (key.trim_end().to_ascii_lowercase(), value.trim_start());
    let is_known = match (section.as_str(), subsection) {
        // Editors keep keys of their own here, which move when a branch is renamed.
        ("branch", Some(_)) => is_word(&key) && key != "mergeoptions",
        ("remote", Some(_)) => HARMLESS_FOR_A_REMOTE.contains(&key.as_str()),
        ("submodule", Some(_)) => matches!(key.as_str(), "active" | "branch" | "url"),
        (name, None) => {
            HARMLESS.iter().any(|(it, keys)| *it == name && keys.contains(&key.as_str()))
        }
        _ => false,
    };
    is_known && allows(&key, value)
}

fn is_harmless_address(value: &str, is_writable: &impl Fn(&str) -> bool) -> bool {
    if value.starts_with('-') || value.contains(['"', '\\', '#', ';']) {
        return false;
    }
    match value.split_once(':').filter(|(start, _)| !start.contains('/')) {
        Some(("file", path)) => {
            path.starts_with("///") && !path.contains('%') && !is_writable(path)
        }
        Some((scheme, rest)) if rest.starts_with("//") => SCHEMES.contains(&scheme),
        // `NAME::` runs a helper of that name. The other form is ssh's `HOST:PATH`.
        Some((_, rest)) => !rest.starts_with(':'),
        None => !value.is_empty() && !is_writable(value),
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-')
}

//! Copies of the user's settings files with no secret in them, which commands read in their place.

use std::fs;
use std::path::Path;

use crate::secrets::{holds_secret, without_logins};

const LARGEST_FILE: u64 = 1 << 20;

/// The keys of `.npmrc` and `pip.conf` that say where packages come from, and how they are installed.
const PACKAGE_KEYS: &[&str] = &[
    "audit",
    "auto-install-peers",
    "before",
    "break-system-packages",
    "ca",
    "ca[]",
    "cafile",
    "cert",
    "disable-pip-version-check",
    "engine-strict",
    "extra-index-url",
    "find-links",
    "fund",
    "ignore-scripts",
    "index-url",
    "install-strategy",
    "legacy-peer-deps",
    "maxsockets",
    "min-release-age",
    "no-binary",
    "no-index",
    "node-linker",
    "nodedir",
    "omit-lockfile-registry-resolved",
    "only-binary",
    "package-lock",
    "prefer-offline",
    "prefix",
    "registry",
    "replace-registry-host",
    "require-hashes",
    "require-virtualenv",
    "save-exact",
    "save-prefix",
    "shamefully-hoist",
    "strict-peer-dependencies",
    "strict-ssl",
    "timeout",
    "trusted-host",
    "update-notifier",
];

/// The elements of Maven's settings that say where packages come from.
const MAVEN_ELEMENTS: &[&str] = &[
    "activation",
    "activeByDefault",
    "activeProfile",
    "activeProfiles",
    "blocked",
    "enabled",
    "id",
    "mirror",
    "mirrorOf",
    "mirrors",
    "offline",
    "pluginGroup",
    "pluginGroups",
    "pluginRepositories",
    "pluginRepository",
    "profile",
    "profiles",
    "releases",
    "repositories",
    "repository",
    "settings",
    "snapshots",
    "url",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// Any lines, of which those with a secret are left out.
    Lines,
    /// People keep secrets under keys of every name in these two, so only known keys are taken.
    PackageKeys,
    Maven,
    /// Nothing but secrets, and comments that start with `#`.
    Logins,
}

/// Gives none if the file itself can be shown, or is not there.
pub fn stand_in(file: &Path, format: Format) -> Option<String> {
    let size = file.metadata().ok().filter(fs::Metadata::is_file)?.len();
    let Some(bytes) = (size <= LARGEST_FILE).then(|| fs::read(file).ok()).flatten() else {
        return Some(String::new());
    };
    let text = String::from_utf8_lossy(&bytes);
    let unmarked = text.trim_start_matches('\u{feff}');
    let mut copy = match format {
        Format::Lines => Some(harmless_lines(unmarked)).filter(|copy| copy != unmarked)?,
        Format::PackageKeys => package_keys(unmarked),
        Format::Maven => maven(unmarked),
        Format::Logins => "# The sandbox hides the logins in this file.\n".into(),
    };
    // Under Landlock, `stat` gives the real file's size, and libgit2 fails if it reads less.
    if let Some(spaces) = bytes.len().checked_sub(copy.len() + 1) {
        copy += &(" ".repeat(spaces) + "\n");
    }
    Some(copy)
}

fn harmless_lines(text: &str) -> String {
    // What ends a value that is being left out, and goes on over several lines.
    let mut awaited: Option<&str> = None;
    let is_kept = |line: &String| {
        let (was_open, text) = (awaited.is_some(), line.trim_end());
        awaited = match awaited {
            None if !holds_secret(line) => return true,
            None | Some("\\") if text.ends_with('\\') => Some("\\"),
            Some(end) if end != "\\" && !text.contains(end) => Some(end),
            _ if was_open => None,
            _ => [("[", "]"), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("KEY-----", "-----END")]
                .into_iter()
                .find_map(|(start, end)| {
                    (text.ends_with(start) && text.matches(end).count() < 2).then_some(end)
                }),
        };
        false
    };
    text.split_inclusive('\n').map(without_logins).filter(is_kept).collect()
}

fn package_keys(text: &str) -> String {
    let (mut copy, mut continues) = (String::new(), false);
    for line in text.lines().map(without_logins) {
        let (trimmed, is_indented) = (line.trim(), line.starts_with(char::is_whitespace));
        if trimmed.is_empty() || trimmed.starts_with(['#', ';']) {
            continue;
        }
        let is_section = trimmed.starts_with('[') && trimmed.ends_with(']');
        // pip's lists go on in indented lines.
        let is_in_list = continues && is_indented && !trimmed.contains('=');
        continues = is_in_list || is_package_key(trimmed);
        if is_section || continues {
            copy.extend([&line, "\n"]);
        }
    }
    copy
}

fn is_package_key(line: &str) -> bool {
    let separators: &[char] = if line.starts_with('@') { &['='] } else { &['=', ':'] };
    let Some((key, _)) = line.split_once(separators) else { return false };
    let key = key.trim().to_lowercase().replace('_', "-");
    let is_scope = key.starts_with('@') && key.ends_with(":registry");
    is_scope || key.starts_with("fetch-") || PACKAGE_KEYS.contains(&key.as_str())
}

fn maven(text: &str) -> String {
    let mut copy = String::new();
    if let Ok(document) = roxmltree::Document::parse(text) {
        copy_element(document.root_element(), &mut copy);
    }
    if copy.is_empty() { "<settings/>".into() } else { copy }
}

fn copy_element(element: roxmltree::Node, copy: &mut String) {
    let name = element.tag_name().name();
    if !MAVEN_ELEMENTS.contains(&name) {
        return;
    }
    copy.extend(["<", name, ">"]);
    if element.first_element_child().is_none() && name != "settings" {
        let text = without_logins(element.text().unwrap_or_default());
        copy.push_str(&text.replace('&', "&amp;").replace('<', "&lt;"));
    }
    element.children().for_each(|child| copy_element(child, copy));
    copy.extend(["</", name, ">"]);
}

//! A command's environment: the host's, without secrets, and with nothing that waits for a person.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;

pub(crate) type Variables = BTreeMap<OsString, OsString>;

/// A variable whose name ends in one of these is taken for a secret.
const SECRET_ENDINGS: &[&str] = &[
    "API_KEY",
    "APIKEY",
    "ACCESS_KEY",
    "PRIVATE_KEY",
    "SECRET_KEY",
    "SECRET",
    "TOKEN",
    "PASSWORD",
    // npm's `_auth`, for every registry or for one.
    "CONFIG__AUTH",
    ":_AUTH",
];
/// A shorter value is a placeholder, and may well be in other variables by chance.
const SHORTEST_SECRET: usize = 12;

const REMOVED: &[&str] = &["GPG_TTY", "OLDPWD", "PWD", "SSH_ASKPASS", "SSH_TTY", "SUDO_ASKPASS"];

const FIXED: &[(&str, &str)] = &[
    ("DEBIAN_FRONTEND", "noninteractive"),
    ("EDITOR", "false"),
    ("GCM_INTERACTIVE", "never"),
    // Set but empty, it outranks `core.askPass`.
    ("GIT_ASKPASS", ""),
    ("GIT_EDITOR", "false"),
    ("GIT_PAGER", "cat"),
    ("GIT_SEQUENCE_EDITOR", "false"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("PAGER", "cat"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("TERM", "dumb"),
    ("VISUAL", "false"),
];

pub(crate) fn for_commands(secret_names: &[String], scratch: &Path) -> Variables {
    let (secrets, mut kept): (BTreeMap<_, _>, BTreeMap<_, _>) =
        env::vars_os().partition(|(name, _)| is_secret(name, secret_names));
    kept.retain(|name, value| {
        let is_copy = value.len() >= SHORTEST_SECRET && secrets.values().any(|s| s == value);
        !is_copy && !REMOVED.iter().any(|removed| name == removed)
    });
    kept.extend(FIXED.iter().map(|(name, value)| (name.into(), value.into())));
    kept.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), scratch.into())));
    kept
}

fn is_secret(name: &OsStr, secret_names: &[String]) -> bool {
    let capitals = name.to_string_lossy().to_ascii_uppercase();
    secret_names.iter().any(|secret| name == secret.as_str())
        || SECRET_ENDINGS.iter().any(|ending| capitals.ends_with(ending))
}

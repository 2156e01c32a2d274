//! A command's environment: the host's, without secrets, and with nothing that waits for a person.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::Options;
use crate::attempt::PROXY;
use crate::secrets::{holds_secret, is_secret_name, is_switch, logins, without_logins};

pub(crate) type Variables = BTreeMap<OsString, OsString>;

/// A shorter value is a placeholder, and may well be in other text by chance.
const SHORTEST_SECRET: usize = 12;

/// These only look like the names of secrets.
const HARMLESS_STARTS: &[&str] = &["LS_COLORS", "SSH_AUTH_SOCK"];

/// These name registries. Without one, a tool would take a package of the same name from a public
/// registry, so they only lose their login.
const REGISTRY_STARTS: &[&str] = &["CARGO_", "GOPROXY", "NPM_CONFIG_", "PIP_", "UV_", "YARN_"];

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
    // A look for a newer version would ask the user about a host that the command does not need.
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("npm_config_update_notifier", "false"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("TERM", "dumb"),
    ("VISUAL", "false"),
];

/// The host's variables, sorted into those that commands get and those that they do not.
#[derive(Default)]
pub struct Environment {
    kept: Variables,
    withheld: Vec<String>,
    masked: Vec<String>,
}

impl Environment {
    pub(crate) fn of_host(Options { secret_env, settings, .. }: &Options) -> Self {
        let is_passed = |name: &OsStr| settings.pass_env.iter().any(|it| name == it.as_str());
        let mut sorted = Self::default();
        let mut secrets = Vec::new();
        for (name, value) in env::vars_os().filter(|(name, _)| !REMOVED.iter().any(|it| name == it))
        {
            let (shown, text) = (name.to_string_lossy(), value.to_string_lossy());
            let is_key = secret_env.iter().any(|it| *it == shown);
            let capitals = shown.to_ascii_uppercase();
            if is_key {
                sorted.masked.push(text.trim().into());
            }
            if is_passed(&name) {
                sorted.kept.insert(name, value);
            } else if is_proxy(&name) {
                // A command that does not use the host's proxy needs the login of the user's.
                let address = if text.contains("://") { text.into() } else { format!("://{text}") };
                sorted.masked.extend(logins(&address).map(String::from));
                sorted.kept.insert(name, value);
            } else if REGISTRY_STARTS.iter().any(|it| capitals.starts_with(it))
                && !is_secret(&capitals, &without_logins(&text))
            {
                let value = value.to_str().map(without_logins).map_or(value, OsString::from);
                sorted.kept.insert(name, value);
            } else if capitals.starts_with("GIT_CONFIG_KEY_")
                || capitals.starts_with("GIT_CONFIG_VALUE_")
            {
                // Git refuses to start if one of these is missing.
                let text = without_logins(&text);
                let is_shown = capitals.contains("KEY") || !holds_secret(&text);
                sorted.kept.insert(name, if is_shown { text.into() } else { OsString::new() });
            } else if is_key || is_secret(&capitals, &text) {
                sorted.withheld.push(shown.into());
                secrets.extend(Some(value).filter(|value| value.len() >= SHORTEST_SECRET));
            } else {
                sorted.kept.insert(name, value);
            }
        }
        let copies =
            sorted.kept.extract_if(.., |name, value| secrets.contains(value) && !is_passed(name));
        sorted.withheld.extend(copies.map(|(name, _)| name.to_string_lossy().into()));
        sorted.withheld.sort();
        sorted.masked.retain(|secret| secret.len() >= SHORTEST_SECRET);
        sorted
    }

    /// The names of the variables that commands do not get.
    pub fn withheld(&self) -> &[String] {
        &self.withheld
    }

    /// The providers' keys and the login of the user's proxy, which no result may show.
    pub fn masked(&self) -> &[String] {
        &self.masked
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &str> {
        self.kept.values().filter_map(|value| value.to_str())
    }

    pub(crate) fn for_command(&self, temporary: &Path) -> Variables {
        let mut variables = self.kept.clone();
        variables.extend(FIXED.iter().map(|(name, value)| (name.into(), value.into())));
        variables.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), temporary.into())));
        variables
    }
}

/// Sends each tool that can use a proxy to the host's.
pub(crate) fn use_proxy(variables: &mut Variables) {
    variables.retain(|name, _| !is_proxy(name));
    let (address, local) = (format!("http://{PROXY}"), "localhost,127.0.0.1,::1");
    let all = [("http", &*address), ("https", &address), ("all", &address), ("no", local)];
    for (kind, value) in all {
        let name = format!("{kind}_proxy");
        variables.extend([name.to_uppercase(), name].map(|name| (name.into(), value.into())));
    }
    variables.insert("NODE_USE_ENV_PROXY".into(), "1".into());
    let (host, port) = (PROXY.ip(), PROXY.port());
    let for_java =
        ["http", "https"].map(|it| format!("-D{it}.proxyHost={host} -D{it}.proxyPort={port}"));
    for name in ["GRADLE_OPTS", "MAVEN_OPTS", "SBT_OPTS"] {
        add_option(variables, name, for_java.join(" ").as_ref());
    }
    add_option(
        variables,
        "MAVEN_OPTS",
        "-Daether.connector.http.useSystemProperties=true".as_ref(),
    );
}

/// For a confined command that reaches the user's proxy by itself.
pub(crate) fn remove_proxy_logins(variables: &mut Variables) {
    for (_, value) in variables.iter_mut().filter(|(name, _)| is_proxy(name)) {
        let text = value.to_string_lossy().into_owned();
        let Some((login, host)) = text.rsplit_once('@') else { continue };
        let scheme = login.find("://").map_or("", |at| &login[..at + "://".len()]);
        *value = format!("{scheme}{host}").into();
    }
}

/// Adds to a variable that holds a program's options.
pub(crate) fn add_option(variables: &mut Variables, name: &str, option: &OsStr) {
    variables.entry(name.into()).or_default().extend([" ".as_ref(), option]);
}

fn is_proxy(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    let bare = name.trim_start_matches("npm_config_").trim_start_matches("cargo_");
    let kinds =
        ["", "all_", "ftp_", "http_", "https_", "no_", "no", "pip_", "yarn_http_", "yarn_https_"];
    bare.strip_suffix("proxy").is_some_and(|kind| kinds.contains(&kind))
}

/// The path of a key's file is no secret.
fn is_secret(name: &str, value: &str) -> bool {
    let is_path = || value.starts_with('/') && Path::new(value).exists();
    !HARMLESS_STARTS.iter().any(|start| name.starts_with(start))
        && (holds_secret(value) || (is_secret_name(name) && !is_switch(value) && !is_path()))
}

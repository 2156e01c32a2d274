//! The user's settings for cargo, npm and pip, without the credentials in them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use toml::{Table, Value};

use crate::environment::Variables;

/// People keep secrets under keys of every name in `.npmrc`, so only these are taken.
const NPM_KEYS: &[&str] = &[
    "audit",
    "before",
    "ca",
    "ca[]",
    "cafile",
    "engine-strict",
    "fund",
    "https-proxy",
    "ignore-scripts",
    "legacy-peer-deps",
    "maxsockets",
    "min-release-age",
    "noproxy",
    "omit-lockfile-registry-resolved",
    "package-lock",
    "prefer-offline",
    "proxy",
    "registry",
    "replace-registry-host",
    "save-exact",
    "save-prefix",
    "strict-ssl",
    "update-notifier",
];
const PIP_CREDENTIALS: &[&str] = &["client-cert", "keyring-provider"];
const CARGO_CREDENTIALS: &[&str] = &[
    "credential-alias",
    "credential-provider",
    "global-credential-providers",
    "secret-key",
    "token",
];
const CARGO_REGISTRY_TABLES: &[&str] = &["http", "net", "registries", "registry", "source"];
/// Cargo takes these from the folder above its home.
const CARGO_PATHS: &[&str] =
    &["cainfo", "directory", "local-registry", "path", "proxy-cainfo", "target-dir"];
const VARIABLE_PREFIXES: &[&str] = &["CARGO_", "NPM_CONFIG_", "PIP_", "UV_"];

/// Where they are.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct UserSettings {
    cargo_home: Option<PathBuf>,
    npm: Option<PathBuf>,
    /// A later one overrides an earlier.
    pip: Vec<PathBuf>,
}

impl UserSettings {
    pub fn in_home(home: &Path) -> Self {
        let pip = [".pip", ".config/pip", "Library/Application Support/pip"];
        Self {
            cargo_home: Some(home.join(".cargo")),
            npm: Some(home.join(".npmrc")),
            pip: pip.map(|folder| home.join(folder).join("pip.conf")).into(),
        }
    }

    pub fn moved_by_environment(mut self) -> Self {
        let path = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        self.cargo_home = path("CARGO_HOME").or(self.cargo_home);
        self.npm = path("npm_config_userconfig").or(path("NPM_CONFIG_USERCONFIG")).or(self.npm);
        self.pip.extend(path("XDG_CONFIG_HOME").map(|folder| folder.join("pip/pip.conf")));
        self.pip = path("PIP_CONFIG_FILE").map_or(self.pip, |file| vec![file]);
        self
    }

    /// The files that hold credentials, or may.
    pub fn private_files(&self) -> impl Iterator<Item = PathBuf> {
        let cargo = self
            .cargo_home
            .iter()
            .flat_map(|home| [home.join("credentials"), home.join("credentials.toml")]);
        // `/dev/null` is how one asks for no settings.
        cargo.chain(self.npm.iter().chain(&self.pip).filter(|file| file.is_file()).cloned())
    }

    pub(super) fn npm(&self) -> Option<String> {
        let is_taken = |key: &str| {
            let is_scope = key.starts_with('@') && key.ends_with(":registry");
            is_scope || key.starts_with("fetch-") || NPM_KEYS.contains(&key)
        };
        let text = text_of(self.npm.as_ref()?)?;
        let settings = text.lines().filter_map(|line| line.split_once('='));
        let taken = settings.filter(|(key, _)| is_taken(key.trim()));
        Some(
            taken
                .map(|(key, value)| format!("{key}={}\n", setting_without_login(key, value)))
                .collect(),
        )
    }

    /// As one file, in which pip allows no section or key twice.
    pub(super) fn pip(&self) -> Option<String> {
        let mut sections = BTreeMap::<String, BTreeMap<String, String>>::new();
        for text in self.pip.iter().filter_map(|file| text_of(file)) {
            let (mut section, mut key, mut key_indent) = (String::new(), String::new(), usize::MAX);
            for line in text.lines() {
                let (indent, line) =
                    (line.len() - line.trim_start().len(), without_logins(line.trim()));
                if line.is_empty() || line.starts_with(['#', ';']) {
                    continue;
                }
                if indent > key_indent {
                    let setting = sections.entry(section.clone()).or_default().entry(key.clone());
                    setting.or_default().push_str(&format!("\n    {line}"));
                } else if line.starts_with('[') {
                    (section, key_indent) = (line, usize::MAX);
                } else if let Some((name, value)) = line.split_once(['=', ':']) {
                    (key, key_indent) = (name.trim().to_lowercase().replace('_', "-"), indent);
                    sections.entry(section.clone()).or_default().insert(key.clone(), value.into());
                }
            }
        }
        let mut text = String::new();
        for (section, mut settings) in sections {
            settings.retain(|key, _| !PIP_CREDENTIALS.contains(&key.as_str()));
            text.push_str(&format!("{section}\n"));
            text.extend(
                settings
                    .iter()
                    .map(|(key, value)| format!("{key} ={}\n", setting_without_login(key, value))),
            );
        }
        (!text.is_empty()).then_some(text)
    }

    /// For the `config.toml` of another cargo home.
    pub(super) fn cargo(&self, workspace: &Path) -> String {
        let Some(home) = &self.cargo_home else { return String::new() };
        let text = ["config", "config.toml"].iter().find_map(|name| text_of(&home.join(name)));
        let mut table = match text.unwrap_or_default().parse::<Table>() {
            Ok(table) => table,
            // Cargo must fail as it would for the user, and not turn to another registry.
            Err(_) => {
                return format!("the configuration in {} is not valid TOML\n", home.display());
            }
        };
        let above = home.parent().unwrap_or(home);
        // Cargo also looks in each folder above a project, and joins the lists of all that it finds.
        if home.ends_with(".cargo")
            && above.canonicalize().is_ok_and(|above| workspace.starts_with(above))
        {
            table.retain(|key, _| CARGO_REGISTRY_TABLES.contains(&key));
        }
        let mut included = table.remove("include");
        for entry in included.iter_mut().filter_map(Value::as_array_mut).flatten() {
            carry_over("path", entry, home);
        }
        let mut settings = Value::Table(table);
        carry_over("", &mut settings, above);
        let Value::Table(mut table) = settings else { return String::new() };
        table.extend(included.map(|included| ("include".to_owned(), included)));
        table.to_string()
    }
}

fn carry_over(key: &str, value: &mut Value, base: &Path) {
    match value {
        Value::Table(table) => {
            table.retain(|key, _| !CARGO_CREDENTIALS.contains(&key));
            table.iter_mut().for_each(|(key, value)| carry_over(key, value, base));
        }
        Value::String(path) if CARGO_PATHS.contains(&key) => {
            *path = base.join(&path).to_string_lossy().into();
        }
        Value::String(text) => *text = setting_without_login(key, text),
        _ => {}
    }
}

/// From the variables that name registries and proxies.
pub(super) fn remove_logins(variables: &mut Variables) {
    for (name, value) in variables {
        let name = name.to_string_lossy().to_ascii_uppercase();
        let is_setting =
            name.ends_with("_PROXY") || VARIABLE_PREFIXES.iter().any(|it| name.starts_with(it));
        if let Some(text) = value.to_str().filter(|_| is_setting) {
            *value = setting_without_login(&name, text).into();
        }
    }
}

/// A proxy's address need not have a scheme.
fn setting_without_login(name: &str, value: &str) -> String {
    let is_bare_proxy =
        name.trim().to_ascii_lowercase().ends_with("proxy") && !value.contains("://");
    match value.rsplit_once('@') {
        Some((_, host)) if is_bare_proxy => host.into(),
        _ => without_logins(value),
    }
}

/// Drops `user:password@` from each address in `text`. That of an ssh address is no secret.
fn without_logins(text: &str) -> String {
    let mut parts = text.split("://");
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let authority =
            part.split(|c: char| c.is_whitespace() || c == '/').next().unwrap_or_default();
        let host = authority.rfind('@').filter(|_| !kept.ends_with("ssh")).map_or(0, |at| at + 1);
        kept.extend(["://", &part[host..]]);
    }
    kept
}

fn text_of(file: &Path) -> Option<String> {
    file.is_file().then(|| fs::read_to_string(file).ok())?
}

//! The tables of a manifest that say which files, programs and hosts a plugin may use.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use globset::{Glob, GlobBuilder, GlobSet};
use http::HeaderName;
use serde::Deserialize;
use sideroom_api::{HOME_ALIAS, Located, ProgramNetwork, Rule};
use url::Url;

use crate::SHIPPED_ALIAS;
use crate::shipping::is_plain_path;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FileGrants {
    pub read: Vec<PathPattern>,
    /// Does not include reading.
    pub write: Vec<PathPattern>,
    /// Places in the user's home that may be read, wherever the links that they keep there lead.
    #[serde(deserialize_with = "in_home")]
    pub follow: Vec<PathPattern>,
}

impl FileGrants {
    /// Whether `follow` covers a path as the plugin has spelled it.
    pub fn follows(&self, path: &str) -> bool {
        let rest =
            path.strip_prefix("~/").filter(|it| is_plain_path(it) && !self.follow.is_empty());
        let Some(path) = rest.and_then(|rest| Some(user_home()?.join(rest))) else { return false };
        let spelled = Located { path, from_root: None };
        self.follow.iter().any(|pattern| pattern.covers(&spelled))
    }
}

/// Anywhere else, a repository or the model could have made the link.
fn in_home<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<PathPattern>, D::Error> {
    let patterns = Vec::<PathPattern>::deserialize(input)?;
    match patterns.iter().find(|pattern| !pattern.text.starts_with("~/.")) {
        Some(PathPattern { text, .. }) => Err(serde::de::Error::custom(format!(
            "`follow` takes only hidden entries of the home folder, such as \"~/.tool/**\"; put {text:?} under `read`"
        ))),
        None => Ok(patterns),
    }
}

fn user_home() -> Option<PathBuf> {
    std::env::home_dir()?.canonicalize().ok()
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExecGrants {
    #[serde(deserialize_with = "crate::names::programs")]
    pub programs: Vec<String>,
    pub hosts: Vec<ProgramHost>,
    /// The user is asked about any other host.
    pub ask: bool,
}

impl ExecGrants {
    pub fn network(&self) -> ProgramNetwork {
        let hosts = self.hosts.iter().map(|host| host.rule.clone()).collect();
        ProgramNetwork { hosts, asks: self.ask }
    }
}

/// A host that programs may reach, written as for commands in config.toml.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct ProgramHost {
    pub text: String,
    rule: Rule,
}

impl TryFrom<String> for ProgramHost {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Ok(Self { rule: Rule::for_host(&text)?, text: text.trim().to_ascii_lowercase() })
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HttpGrants {
    pub hosts: Vec<HostPattern>,
    /// The user is asked about any other host.
    pub ask: bool,
}

/// A header whose value the user gives to the host, and not to the plugin.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Secret {
    #[serde(default)]
    pub description: String,
    pub hosts: Vec<HostPattern>,
    #[serde(deserialize_with = "header_name")]
    pub header: HeaderName,
    /// Goes before the value, such as `Bearer `.
    #[serde(default)]
    pub prefix: String,
}

pub(crate) fn header_name<'de, D: serde::Deserializer<'de>>(
    input: D,
) -> Result<HeaderName, D::Error> {
    String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
}

/// A glob in which `*` stays within one folder. `folder/**` covers that folder too.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct PathPattern {
    text: String,
    /// Compiled when the plugin first uses a file.
    matchers: Arc<OnceLock<Vec<GlobSet>>>,
    /// For the folders on the way. Compiled when the plugin first lists one.
    folder_matchers: Arc<OnceLock<Vec<GlobSet>>>,
}

impl TryFrom<String> for PathPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.is_empty() || text.split('/').any(|part| matches!(part, "." | "..")) {
            return Err(format!("write {text:?} without . and .., such as \"docs/**\""));
        }
        glob(&text).map_err(|error| error.to_string())?;
        Ok(Self { text, matchers: Arc::default(), folder_matchers: Arc::default() })
    }
}

impl PathPattern {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// It covers each of a session's roots.
    pub fn is_relative(&self) -> bool {
        !["/", "~/", HOME_ALIAS, SHIPPED_ALIAS].iter().any(|start| self.text.starts_with(start))
    }

    pub fn covers(&self, located: &Located) -> bool {
        let matchers = self.matchers.get_or_init(|| {
            let text = self.expanded();
            compile(
                text.iter().flat_map(|it| [Some(it.as_str()), it.strip_suffix("/**")]).flatten(),
            )
        });
        self.matches(matchers, located)
    }

    /// Whether something that it covers could lie beneath this folder. A glob that starts with `/**` or
    /// `~/**` leads through none, or a grant of one file name would show every folder of the user's.
    pub fn leads_through(&self, folder: &Located) -> bool {
        if ["/**", "~/**"].iter().any(|start| self.text.starts_with(start)) {
            return false;
        }
        let matchers = self.folder_matchers.get_or_init(|| {
            let text = self.expanded().unwrap_or_default();
            let before_slashes = text.match_indices('/').map(|(at, _)| &text[..at.max(1)]);
            compile(before_slashes.chain(self.is_relative().then_some("")))
        });
        self.matches(matchers, folder)
    }

    fn matches(&self, matchers: &[GlobSet], located: &Located) -> bool {
        let path =
            if self.is_relative() { located.from_root.as_deref() } else { Some(&*located.path) };
        path.is_some_and(|path: &Path| matchers.iter().any(|matcher| matcher.is_match(path)))
    }

    /// The glob, with its home folder spelled out.
    fn expanded(&self) -> Option<String> {
        let aliased = [HOME_ALIAS, SHIPPED_ALIAS]
            .into_iter()
            .find_map(|alias| Some(globset::escape(alias) + self.text.strip_prefix(alias)?));
        let literal =
            |start: Option<PathBuf>| Some(globset::escape(start?.to_str()?.trim_end_matches('/')));
        match self.text.strip_prefix("~/") {
            Some(rest) => literal(user_home()).map(|home| format!("{home}/{rest}")),
            None => aliased.or_else(|| Some(self.text.clone())),
        }
    }
}

/// Sets of one, because a lone matcher panics on a glob that nests too deep.
fn compile<'a>(globs: impl Iterator<Item = &'a str>) -> Vec<GlobSet> {
    globs.filter_map(|text| GlobSet::new([glob(text).ok()?]).ok()).collect()
}

fn glob(text: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(text).literal_separator(true).build()
}

/// `example.com`, `*.example.com` or `localhost:8080`. With no port, it covers 80 and 443.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct HostPattern(String);

impl TryFrom<String> for HostPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (wildcard, name) = text.strip_prefix("*.").map_or(("", &*text), |name| ("*.", name));
        let is_bare = !name.contains(['/', '\\', '@', '?', '#']);
        // Nothing lies beneath an IP address.
        let is_sound = |url: &Url| is_bare && (wildcard.is_empty() || url.domain().is_some());
        match Url::parse(&format!("https://{name}")).ok().filter(is_sound).as_ref().map(authority) {
            // Parsing makes a star of `%2a`. Consent to `ask` would pass for the grant `http:ask`.
            Some(host) if !host.contains('*') && host != "ask" => {
                Ok(Self(format!("{wildcard}{host}")))
            }
            _ => Err(format!(
                "write the host {text:?} as example.com, *.example.com or localhost:8080"
            )),
        }
    }
}

impl HostPattern {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn covers(&self, url: &Url) -> bool {
        let host = authority(url);
        self.0.strip_prefix('*').map_or(host == self.0, |suffix| host.ends_with(suffix))
    }
}

/// The host, with its port unless that is one of the web's two.
pub fn authority(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    match url.port_or_known_default() {
        None | Some(80 | 443) => host.into(),
        Some(port) => format!("{host}:{port}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_pattern_covers_no_lookalike() {
        for (pattern, url, expected) in [
            ("API.example.com", "https://api.example.com/x", true),
            ("example.com", "https://example.com:8443/", false),
            ("example.com", "https://example.com@other.test/", false),
            ("example.com", "https://sub.example.com/", false),
            ("*.example.com", "http://a.b.example.com/", true),
            ("*.example.com", "https://badexample.com/", false),
            ("localhost:8080", "http://localhost:8080/", true),
            ("localhost:8080", "http://localhost/", false),
        ] {
            let covers =
                HostPattern::try_from(pattern.to_owned()).unwrap().covers(&url.parse().unwrap());
            assert_eq!(covers, expected, "{pattern} on {url}");
        }
        for refused in [
            "*",
            "https://example.com",
            "example.com/path",
            "",
            "ASK",
            "*.0.0.1",
            "%2a",
            "＊a.test",
        ] {
            assert!(HostPattern::try_from(refused.to_owned()).is_err(), "{refused}");
        }
    }

    #[test]
    fn a_relative_glob_covers_only_what_lies_in_a_root() {
        for (pattern, path, from_root, expected) in [
            ("**", "/w/a/b", Some("a/b"), true),
            ("**", "/w", Some(""), true),
            ("**", "/etc/hosts", None, false),
            ("*.md", "/w/a/b.md", Some("a/b.md"), false),
            ("docs/**", "/w/docs", Some("docs"), true),
            ("/**/AGENTS.md", "/x/y/AGENTS.md", None, true),
            ("/**", "{sideroom}/AGENTS.md", None, false),
            ("{sideroom}/skills/**", "{sideroom}/skills/a/SKILL.md", None, true),
        ] {
            let located = Located { path: path.into(), from_root: from_root.map(PathBuf::from) };
            let covers = PathPattern::try_from(pattern.to_owned()).unwrap().covers(&located);
            assert_eq!(covers, expected, "{pattern} on {path}");
        }
    }
}

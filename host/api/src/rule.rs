//! What the user has allowed for good, so that they are not asked again.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Rule {
    /// Commands may reach this host: a name, `*.` and a name, or an address. Without a `:PORT`, on any port.
    Host { host: String },
    /// Commands may reach the user's server on this port of loopback.
    Port { port: u16 },
    /// Tools may read this hidden path.
    Read {
        #[schema(value_type = String)]
        path: PathBuf,
    },
    /// A line gets this access if each of its commands starts with these words.
    Command { prefix: String, access: ExtraAccess },
    /// The one call or request that the user was shown.
    Call { title: String, detail: String },
}

/// What one command can get beyond its session's mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ExtraAccess {
    Network,
    Write,
    Unconfined,
}

impl Rule {
    /// Reads a host as a user writes it. The error says what is wrong, and what would be right.
    pub fn for_host(given: &str) -> Result<Self, String> {
        let text = given.trim().to_ascii_lowercase();
        let (name, port) = split_port(&text).unwrap_or(("", None));
        let is_label = |label: &str| {
            !label.is_empty()
                && label.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
        };
        let name = name.strip_suffix('.').unwrap_or(name);
        let is_name = name.strip_prefix("*.").unwrap_or(name).split('.').all(is_label);
        let host = match name.parse::<Ipv6Addr>() {
            Ok(address) => format!("[{address}]"),
            Err(_) if is_name => name.into(),
            Err(_) => {
                return Err(format!(
                    "{given:?} is not a host; give only its name in ASCII, such as pypi.org, *.crates.io or example.com:8443"
                ));
            }
        };
        Ok(match port {
            Some(port) if is_localhost(name) => Self::Port { port },
            Some(port) => Self::Host { host: format!("{host}:{port}") },
            None => Self::Host { host },
        })
    }

    /// Whether it lets commands reach a host, which is in lower case and has no brackets.
    pub fn covers_host(&self, name: &str, port: u16) -> bool {
        match self {
            Self::Port { port: allowed } => *allowed == port && is_localhost(name),
            Self::Host { host } => split_port(host).is_some_and(|(pattern, allowed)| {
                let is_beneath = |end: &str| name.ends_with(end) && name.parse::<IpAddr>().is_err();
                allowed.is_none_or(|allowed| allowed == port)
                    && (pattern == name
                        || pattern.strip_prefix('*').is_some_and(is_beneath)
                        || (is_localhost(pattern) && is_localhost(name)))
            }),
            _ => false,
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host { host } => write!(f, "Connect to {host}"),
            Self::Port { port } => write!(f, "Connect to port {port} on this machine"),
            Self::Read { path } => write!(f, "Read {}", path.display()),
            Self::Command { prefix, access } => write!(f, "Run `{prefix} …` {access}"),
            Self::Call { title, detail } if detail.is_empty() => f.write_str(title),
            Self::Call { title, detail } => write!(f, "{title}: {detail}"),
        }
    }
}

impl fmt::Display for ExtraAccess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Network => "with the network",
            Self::Write => "with write access",
            Self::Unconfined => "with no sandbox",
        })
    }
}

fn is_localhost(name: &str) -> bool {
    name == "localhost" || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// Gives none if what follows the name is no port.
fn split_port(host: &str) -> Option<(&str, Option<u16>)> {
    let (name, port) = match host.rsplit_once(':') {
        Some((name, port)) if name.ends_with(']') || !name.contains(':') => {
            (name, Some(port.parse().ok().filter(|port| *port != 0)?))
        }
        _ => (host, None),
    };
    Some((name.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(name), port))
}

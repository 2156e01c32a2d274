//! The `[oauth.NAME]` tables: the accounts that the host signs the user in to for a plugin.

use std::collections::{BTreeMap, BTreeSet};

use http::HeaderName;
use serde::Deserialize;
use url::{Host, Url};

use crate::scopes::{HostPattern, header_name};
use crate::{Grant, Manifest, authority, names};

/// With one of these, a manifest could lead the code or the token past the host.
const SET_BY_HOST: [&str; 10] = [
    "client_id",
    "code_challenge",
    "code_challenge_method",
    "redirect_uri",
    "request",
    "request_uri",
    "response_mode",
    "response_type",
    "scope",
    "state",
];

/// An OAuth client, and where its token is sent.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Account {
    pub client_id: String,
    /// Some servers want one even from a program that cannot keep it secret.
    pub client_secret: Option<String>,
    pub authorization_url: Option<Url>,
    pub device_url: Option<Url>,
    pub token_url: Url,
    /// With no port, a free one is taken.
    pub redirect_url: Option<Url>,
    #[serde(default)]
    pub scopes: Vec<String>,
    /// Added to the request that starts a sign-in.
    #[serde(default)]
    pub parameters: BTreeMap<String, String>,
    pub hosts: Vec<HostPattern>,
    #[serde(default = "authorization", deserialize_with = "header_name")]
    pub header: HeaderName,
    /// Goes before the token.
    #[serde(default = "bearer")]
    pub prefix: String,
}

fn authorization() -> HeaderName {
    http::header::AUTHORIZATION
}

fn bearer() -> String {
    "Bearer ".into()
}

impl Account {
    fn servers(&self) -> impl Iterator<Item = &Url> {
        self.authorization_url.iter().chain(&self.device_url).chain([&self.token_url])
    }

    fn check(&self) -> Result<(), String> {
        if self.authorization_url.is_none() && self.device_url.is_none() {
            return Err("give `authorization-url`, `device-url` or both".into());
        }
        if self.hosts.is_empty() {
            return Err("list under `hosts` where its token is sent".into());
        }
        let is_safe = |url: &Url| url.scheme() == "https" || is_local(url);
        if let Some(url) = self.servers().find(|url| !is_safe(url)) {
            return Err(format!("{url} must start with https://, unless it is on this machine"));
        }
        if self.redirect_url.as_ref().is_some_and(|url| !is_local(url)) {
            return Err("start `redirect-url` with http://127.0.0.1 or http://localhost".into());
        }
        let is_scope = |it: &&String| !it.is_empty() && it.chars().all(|it| it.is_ascii_graphic());
        if let Some(scope) = self.scopes.iter().find(|scope| !is_scope(scope)) {
            return Err(format!("{scope:?} is not a scope; list each on its own, with no spaces"));
        }
        let in_urls = self.servers().flat_map(Url::query_pairs).map(|(name, _)| name.into_owned());
        let mut given = self.parameters.keys().cloned().chain(in_urls);
        match given.find(|name| SET_BY_HOST.contains(&name.as_str())) {
            Some(name) => Err(format!("leave out the parameter `{name}`, which is the host's")),
            None => Ok(()),
        }
    }

    /// One grant for all of it, so that consent to a host for one server's token covers no other's.
    fn grant(&self, name: &str) -> Grant {
        let servers = Vec::from_iter(BTreeSet::from_iter(self.servers().map(authority)));
        let hosts = Vec::from_iter(self.hosts.iter().map(HostPattern::as_str));
        let scopes = self.scopes.join(" ");
        let purpose = if scopes.is_empty() { String::new() } else { format!(" for `{scopes}`") };
        Grant {
            name: format!("oauth:{name}:{}>{}:{scopes}", servers.join(","), hosts.join(",")),
            meaning: format!(
                "have you sign in at {}{purpose}, and act as you at {}, without seeing your token",
                servers.join(" and "),
                hosts.join(", ")
            ),
        }
    }
}

fn is_local(url: &Url) -> bool {
    url.scheme() == "http"
        && matches!(
            url.host(),
            Some(Host::Domain("localhost") | Host::Ipv4(std::net::Ipv4Addr::LOCALHOST))
        )
}

impl Manifest {
    pub(crate) fn check_accounts(&self) -> Result<(), String> {
        self.oauth.iter().try_for_each(|(name, account)| {
            if !names::is_name(name) {
                return Err(format!(
                    "rename [oauth.{name:?}]: use small letters, digits and hyphens"
                ));
            }
            account.check().map_err(|fix| format!("in [oauth.{name}], {fix}"))
        })
    }

    pub(crate) fn account_grants(&self) -> impl Iterator<Item = Grant> {
        self.oauth.iter().map(|(name, account)| account.grant(name))
    }
}

//! All that a manifest asks for, as one set that a user can consent to.

use serde::Serialize;
use utoipa::ToSchema;

use crate::names::is_program;
use crate::scopes::{PathPattern, ProgramHost};
use crate::{Manifest, Permission};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Grant {
    /// Such as `sessions` or `http:example.com`. An update that has a new one needs new consent.
    pub name: String,
    /// Completes "This plugin may ...".
    pub meaning: String,
}

impl Manifest {
    /// The same with one more grant: a permission, `read:GLOB`, `write:GLOB` or `exec:PROGRAM`.
    pub fn with_grant(&self, name: &str) -> Result<Self, String> {
        let mut wider = self.clone();
        match name.split_once(':') {
            Some(("read", glob)) => wider.files.read.push(glob.to_owned().try_into()?),
            Some(("write", glob)) => wider.files.write.push(glob.to_owned().try_into()?),
            Some(("exec", program)) if is_program(program) => {
                wider.exec.programs.push(program.into())
            }
            _ => {
                let known = Permission::ALL.iter().find(|it| it.name() == name);
                let forms = "use a permission, read:GLOB, write:GLOB, or exec: and a bare name";
                wider.permissions.insert(*known.ok_or(format!("{name:?} is no grant; {forms}"))?);
            }
        }
        Ok(wider)
    }

    pub fn grant_named(&self, name: &str) -> Option<Grant> {
        self.requested_grants().into_iter().find(|grant| grant.name == name)
    }

    pub fn requested_grants(&self) -> Vec<Grant> {
        let mut grants = Vec::new();
        let mut add = |name, meaning| grants.push(Grant { name, meaning });
        for permission in &self.permissions {
            add(permission.name().into(), permission.in_plain_words().into());
        }
        for pattern in &self.files.read {
            add(format!("read:{}", pattern.as_str()), format!("read {}", files(pattern)));
        }
        for pattern in &self.files.follow {
            let glob = pattern.as_str();
            add(format!("follow:{glob}"), format!("read {glob}, and whatever links there lead to"));
        }
        for pattern in &self.files.write {
            add(
                format!("write:{}", pattern.as_str()),
                format!("change {}, where the session's tools can", files(pattern)),
            );
        }
        let is_offline = self.exec.hosts.is_empty() && !self.exec.ask;
        let network =
            if is_offline { "no network" } else { "the hosts that its programs may reach" };
        for program in &self.exec.programs {
            add(
                format!("exec:{program}"),
                format!(
                    "run {program} with {network}, and so read and change what the session's commands can"
                ),
            );
        }
        for ProgramHost { text: host, .. } in &self.exec.hosts {
            add(
                format!("exec-host:{host}"),
                format!("let its programs send anything that they can read to {host}"),
            );
        }
        if self.exec.ask {
            let meaning = "let its programs connect to other hosts, each once you have approved it";
            add("exec-ask".into(), meaning.into());
        }
        for host in &self.http.hosts {
            add(
                format!("http:{}", host.as_str()),
                format!("send anything that it knows to {}", host.as_str()),
            );
        }
        if self.http.ask {
            add("http:ask".into(), "connect to other hosts, each once you have approved it".into());
        }
        for (name, secret) in &self.secrets {
            for host in &secret.hosts {
                add(
                    format!("secret:{name}:{}", host.as_str()),
                    format!(
                        "have your secret `{name}` sent to {}, without seeing it",
                        host.as_str()
                    ),
                );
            }
        }
        if self.asks_at_first_use {
            let meaning = "ask you for files, programs and more when it first needs them";
            add("ask".into(), meaning.into());
        }
        grants.extend(self.shipping_grants().into_iter().chain(self.marker_grant()));
        grants.extend(self.account_grants().chain(self.service_grants()));
        grants
    }
}

fn files(pattern: &PathPattern) -> String {
    match pattern.as_str() {
        "**" => "all files in the session's folders".into(),
        "{plugins}/**" => "the files that your plugins ship".into(),
        glob if pattern.is_relative() => format!("{glob} in the session's folders"),
        glob => glob.into(),
    }
}

//! What the user has allowed for good: the rules of config.toml, and the answers that they had remembered.

use std::path::PathBuf;
use std::sync::Arc;

use sideroom_api::{
    Approval, Call, Condition, Error, Header, Mode, Result, Rule, SessionId, StorageArea,
    StorageScope,
};
use sideroom_protocol::{Permission, PermissionScope, Remember};
use sideroom_store::Store;

use super::Question;
use crate::notices::the_host;
use crate::session::LiveSessions;

/// The keys of rules start with this. Any other key is the digest of one call.
const RULE: &str = "rule:";
const ID_LENGTH: usize = 8;

pub struct Permissions {
    pub(crate) store: Arc<Store>,
    pub(crate) live: Arc<LiveSessions>,
    /// Those of config.toml and of the command line.
    pub(crate) configured: Vec<Rule>,
}

impl Permissions {
    /// All that holds in a session: what is configured, then its workspace's, then its own.
    pub fn list(&self, call: &Call, session: &Header) -> Result<Vec<Permission>> {
        let configured = self
            .configured
            .iter()
            .map(|rule| Permission::new(None, PermissionScope::Config, rule.clone()));
        let mut listed: Vec<_> = configured.collect();
        for (scope, area) in self.areas(call, session) {
            for key in self.store.keys(&area, "")? {
                let id = Some(id_of(scope, &key));
                listed.extend(
                    self.rule_at(&area, &key)?.map(|rule| Permission::new(id, scope, rule)),
                );
            }
        }
        Ok(listed)
    }

    /// Without an id, it revokes all that has been remembered.
    pub async fn revoke(&self, call: &Call, session: &Header, id: Option<&str>) -> Result<()> {
        let mut is_found = false;
        for (scope, area) in self.areas(call, session) {
            for key in self.store.keys(&area, "")? {
                if id.is_none_or(|id| id == id_of(scope, &key)) {
                    self.store.set_value(area.clone(), key, None, Condition::Always).await?;
                    is_found = true;
                }
            }
        }
        let unknown = |id| {
            Error::NotFound(format!("nothing is remembered as {id}; /permissions lists what is"))
        };
        id.filter(|_| !is_found).map_or(Ok(()), |id| Err(unknown(id)))
    }

    /// Stores a rule, or under `key` the call that it describes.
    pub async fn remember(
        &self,
        call: &Call,
        session: &Header,
        remember: Remember,
        rule: &Rule,
        key: Option<String>,
    ) -> Result<()> {
        let [(_, workspace), (_, own)] = self.areas(call, session);
        let area = match remember {
            Remember::Once => return Ok(()),
            Remember::Session => own,
            Remember::Workspace => workspace,
        };
        let value = serde_json::to_vec(rule).map_err(|error| Error::Invalid(error.to_string()))?;
        let key = key.unwrap_or_else(|| format!("{RULE}{}", blake3::hash(&value)));
        self.store.set_value(area, key, Some(value), Condition::Always).await.map(drop)
    }

    /// Whether the user need not be asked.
    pub(crate) fn cover(&self, call: &Call, session: &Header, question: &Question) -> Result<bool> {
        let Some(key) = &question.key else { return Ok(false) };
        if question.subject != Default::default()
            && question.subject.is_covered_by(&self.rules(call, session)?)
        {
            return Ok(true);
        }
        let mut areas = Vec::from(self.areas(call, session).map(|(_, area)| area));
        if question.passes_to_forks {
            let lineage = self.store.lineage(&session.id)?.into_iter();
            areas.extend(lineage.map(|id| area_of_session(id, call)));
        } else if session.settings.posture.approval == Approval::Never {
            return Ok(false);
        }
        for area in areas {
            if self.store.value(&area, key)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The hidden paths that the user has opened.
    pub(crate) fn readable(&self, call: &Call, session: &Header) -> Result<Vec<PathBuf>> {
        let path = |rule| if let Rule::Read { path } = rule { Some(path) } else { None };
        Ok(self.remembered_rules(call, session)?.into_iter().filter_map(path).collect())
    }

    fn rules(&self, call: &Call, session: &Header) -> Result<Vec<Rule>> {
        let posture = session.settings.posture;
        // A conversation that a plugin keeps read-only must not change anything through a server either.
        let is_kept_read_only = session.owner.is_some() && posture.mode == Mode::ReadOnly;
        let mut rules = if is_kept_read_only { Vec::new() } else { self.configured.clone() };
        // `unconfined` lets a command out by itself, and never in a read-only session.
        rules.retain(|rule| !matches!(rule, Rule::Command { .. }));
        if posture.approval != Approval::Never && !is_kept_read_only {
            rules.extend(self.remembered_rules(call, session)?);
        }
        Ok(rules)
    }

    fn remembered_rules(&self, call: &Call, session: &Header) -> Result<Vec<Rule>> {
        let mut rules = Vec::new();
        for (_, area) in self.areas(call, session) {
            for key in self.store.keys(&area, RULE)? {
                rules.extend(self.rule_at(&area, &key)?);
            }
        }
        Ok(rules)
    }

    fn rule_at(&self, area: &StorageArea, key: &str) -> Result<Option<Rule>> {
        // Format 1 stored only a call's digest.
        let unknown = || Rule::Call {
            title: "One call, of which no details were kept".into(),
            detail: String::new(),
        };
        Ok(self
            .store
            .value(area, key)?
            .map(|value| serde_json::from_slice(&value).unwrap_or_else(|_| unknown())))
    }

    /// A subagent shares the answers of the session that waits for it.
    fn areas(&self, call: &Call, session: &Header) -> [(PermissionScope, StorageArea); 2] {
        let workspace =
            StorageArea::new(the_host(), StorageScope::Workspace(session.workspace.clone()), call);
        let own = area_of_session(self.live.watched_from(&session.id), call);
        [(PermissionScope::Workspace, workspace), (PermissionScope::Session, own)]
    }
}

fn area_of_session(id: SessionId, call: &Call) -> StorageArea {
    StorageArea::new(the_host(), StorageScope::Session(id), call)
}

fn id_of(scope: PermissionScope, key: &str) -> String {
    blake3::hash(format!("{scope:?}{key}").as_bytes()).to_hex()[..ID_LENGTH].into()
}

//! Lists and searches sessions.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use sideroom_api::{Error, Header, Result, SessionId};
use sideroom_protocol::{SearchHit, SessionFilter, SessionSummary};
use sideroom_store::{Excerpt, Match, SessionQuery, Store};

use super::LiveSessions;
use crate::folders::normalize;

pub struct SessionCatalog {
    pub(crate) store: Arc<Store>,
    pub(crate) live: Arc<LiveSessions>,
}

impl SessionCatalog {
    pub fn summary(&self, session: Header) -> SessionSummary {
        let is_running = self.live.is_running(&session.id);
        SessionSummary::new(session, is_running)
    }

    /// Last active first.
    pub fn list(&self, filter: &SessionFilter) -> Result<Vec<SessionSummary>> {
        let headers = self.store.sessions(&query(filter)?)?;
        Ok(headers.into_iter().map(|header| self.summary(header)).collect())
    }

    /// The sessions that hold `text`, last active first. A fork that is not listed counts for the
    /// session that it comes from.
    pub fn search(
        &self,
        filter: &SessionFilter,
        text: &str,
    ) -> Result<Vec<(SessionSummary, SearchHit)>> {
        let (query, mut found) = (query(filter)?, HashMap::<SessionId, (_, SearchHit)>::new());
        for matched in self.store.search(text)? {
            let (session, hit) = match self.hit(&query, matched, text) {
                Ok(Some(hit)) => hit,
                // It may have been deleted just now.
                Ok(None) | Err(Error::NotFound(_)) => continue,
                Err(error) => return Err(error),
            };
            if hit.fork.is_none() || !found.contains_key(&session.id) {
                found.insert(session.id.clone(), (self.summary(session), hit));
            }
        }
        let mut found: Vec<_> = found.into_values().collect();
        found.sort_by_key(|(session, _)| Reverse(session.activity));
        Ok(found)
    }

    /// Whether anything was said in the session or forked from it.
    pub fn is_used(&self, id: &SessionId) -> Result<bool> {
        let settings_entry = self.store.header(id)?.cut + 1;
        Ok(self.store.last_seq(id)? > settings_entry || self.store.has_durable_forks(id)?)
    }

    fn hit(
        &self,
        query: &SessionQuery,
        matched: Match,
        text: &str,
    ) -> Result<Option<(Header, SearchHit)>> {
        let (mut id, mut owner) = (matched.session.clone(), None);
        let session = loop {
            if let Some(listed) = self.store.listed(query, &id)? {
                break listed;
            }
            let unlisted = self.store.as_stored(&id)?;
            let Some((plugin, parent)) = unlisted.owner.zip(unlisted.parent) else {
                return Ok(None);
            };
            (id, owner) = (parent, owner.or(Some(plugin)));
        };
        Ok(self.store.excerpt(&matched, text)?.map(|Excerpt { before, found, after }| {
            let fork = owner.is_some().then_some(matched.session);
            let plugin = owner.map(|plugin| plugin.name().into());
            let message = matched.message.map(|seq| seq.to_string());
            (session, SearchHit { session: id, fork, plugin, message, before, found, after })
        }))
    }
}

fn query(filter: &SessionFilter) -> Result<SessionQuery> {
    let workspace = filter.workspace.as_deref().map(normalize).transpose()?;
    Ok(SessionQuery { workspace, with_forks: filter.with_forks })
}

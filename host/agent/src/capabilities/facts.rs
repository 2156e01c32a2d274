//! What plugins are told of the calling session.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::capability::{self, ListedTool, SessionUsage};
use sideroom_api::{Call, Header, Result, Seq, SessionId, ToolDefinition, Usage};
use sideroom_store::{Entry, Kind, Label, Logged, Store};

use crate::history::Histories;
use crate::models::ModelRouter;
use crate::session::LiveSessions;
use crate::tools::ToolCatalog;

pub struct SessionFacts {
    pub store: Arc<Store>,
    pub live: Arc<LiveSessions>,
    pub histories: Arc<Histories>,
    pub models: Arc<ModelRouter>,
    pub catalog: Arc<ToolCatalog>,
}

#[async_trait]
impl capability::Facts for SessionFacts {
    fn usage(&self, session: &Header) -> Result<SessionUsage> {
        let running = self.live.with_turn(&session.id, |turn| {
            (turn.run.clone(), (turn.spending.usage, turn.spending.cost))
        });
        let (run, so_far) = running.unzip();
        // The running turn may end meanwhile, and must count once.
        let spent = |logged: Logged| match logged.entry {
            Entry::TurnEnded(end) if Some(&end.run) != run.as_ref() => Some((end.usage, end.cost)),
            _ => None,
        };
        let own = session.cut + 1..Seq::MAX;
        let ended = self.store.newest(&session.id, Kind::TurnEnded, own, usize::MAX, spent)?;
        let mut usage = Usage::default();
        let costs = ended.into_iter().chain(so_far).filter_map(|(used, cost)| {
            usage += used;
            cost
        });
        let cost = costs.reduce(|sum, cost| sum + cost);
        let model = self.models.route(&session.settings.model);
        Ok(SessionUsage {
            usage,
            cost,
            context_tokens: self.histories.of(session).context()?.tokens(),
            context_window: model.ok().and_then(|model| model.context_window()),
        })
    }

    fn compactions(&self, session: &SessionId) -> Result<usize> {
        Ok(self.store.newest(session, Kind::Compaction, 0..Seq::MAX, usize::MAX, Some)?.len())
    }

    fn system_prompt(&self, session: &Header) -> Result<String> {
        let prompt = self.histories.of(session).context()?.prompt;
        Ok(prompt.map(|it| it.encoded.system.clone()).unwrap_or_default())
    }

    async fn tools(&self, call: &Arc<Call>, session: &Header) -> Vec<ListedTool> {
        let listed = |definition: Arc<ToolDefinition>| ListedTool {
            is_read_only: self.catalog.only_reads(session, &definition.name),
            is_hidden: self.catalog.hider(session, &definition.name).is_some(),
            definition,
        };
        self.catalog.list(call, session).await.tools.into_iter().map(listed).collect()
    }

    fn labels(&self, session: &SessionId) -> Result<BTreeMap<Seq, String>> {
        let label = |logged: Logged| match logged.entry {
            Entry::Label(Label { message, label }) => Some((message, label)),
            _ => None,
        };
        let newest_first =
            self.store.newest(session, Kind::Label, 0..Seq::MAX, usize::MAX, label)?;
        let latest = BTreeMap::from_iter(newest_first.into_iter().rev());
        Ok(latest.into_iter().filter_map(|(message, label)| Some((message, label?))).collect())
    }
}

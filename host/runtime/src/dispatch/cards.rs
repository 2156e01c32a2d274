use std::sync::Arc;

use sideroom_api::{Call, Card, CardKind, Failure, PluginId, Seq, Timestamp, limit_advice};
use sideroom_view::Node;

use super::view_checks::{self, complaint, unusable};
use super::views::is_dormant;
use crate::Runtime;
use crate::bindings::guest::tool_cards::FinishedCall;
use crate::deadline::Budget;
use crate::plugin::{Plugin, invoke};

/// An entry of a session's log that may get a card.
pub struct CardSource {
    pub id: Seq,
    pub at: Timestamp,
    pub subject: Subject,
}

pub enum Subject {
    Entry { author: PluginId, data: String },
    Tool { name: String, arguments: String, output: String, is_error: bool, diff: String },
}

/// The plugins that draw cards in one session.
pub struct CardDrawers {
    /// Also those that are dormant there.
    pub names: Vec<String>,
    call: Arc<Call>,
    /// The one that was loaded last comes first.
    awake: Vec<Drawer>,
}

struct Drawer {
    plugin: Arc<Plugin>,
    /// The size of what it has drawn so far.
    bytes: usize,
    /// Once it has failed, it is asked no more: each try could take its whole time limit.
    failure: Option<Failure>,
}

impl Runtime {
    pub fn card_drawers(&self, call: Arc<Call>) -> CardDrawers {
        let plugin_set = self.plugin_set();
        let all = plugin_set.enabled.iter().rev().filter(|plugin| {
            plugin.manifest().entry_cards || !plugin.manifest().tool_cards.is_empty()
        });
        let names = all.clone().map(|plugin| plugin.id().name().into()).collect();
        let awake = all.filter(|plugin| !is_dormant(plugin, &call));
        let awake =
            awake.map(|it| Drawer { plugin: it.clone(), bytes: 0, failure: None }).collect();
        CardDrawers { names, call, awake }
    }
}

impl CardDrawers {
    pub fn draw_entries(&self) -> bool {
        self.awake.iter().any(|it| it.plugin.manifest().entry_cards)
    }

    pub fn draw_tools(&self) -> bool {
        self.awake.iter().any(|it| !it.plugin.manifest().tool_cards.is_empty())
    }

    /// Returns the cards in the order of their sources, and why any are missing.
    pub async fn draw(mut self, sources: Vec<CardSource>) -> (Vec<Card>, Vec<String>) {
        let mut cards = Vec::new();
        for CardSource { id, at, subject } in sources {
            let kind = match subject {
                Subject::Entry { .. } => CardKind::Entry,
                Subject::Tool { .. } => CardKind::Tool,
            };
            for drawer in &mut self.awake {
                if drawer.failure.is_some() || !drawer.claims(&subject) {
                    continue;
                }
                match drawer.draw(&self.call, &subject).await {
                    Ok(None) => {}
                    Ok(Some(children)) => {
                        let plugin = drawer.plugin.id().name().into();
                        cards.push(Card { id, at, kind, plugin, children });
                        break;
                    }
                    Err(failure) => drawer.failure = Some(failure),
                }
            }
        }
        let error = |it: &Drawer| Some(complaint(&it.plugin, "draw a card", it.failure.as_ref()?));
        (cards, self.awake.iter().filter_map(error).collect())
    }
}

impl Drawer {
    fn claims(&self, subject: &Subject) -> bool {
        let manifest = self.plugin.manifest();
        match subject {
            Subject::Entry { author, .. } => manifest.entry_cards && author == self.plugin.id(),
            Subject::Tool { name, .. } => {
                manifest.tool_cards.iter().any(|it| it == "*" || it == name)
            }
        }
    }

    async fn draw(
        &mut self,
        call: &Arc<Call>,
        subject: &Subject,
    ) -> Result<Option<Vec<Node>>, Failure> {
        let plugin = &self.plugin;
        let drawn = match subject {
            Subject::Entry { data, .. } => {
                invoke!(plugin, call, Budget::Hook, entry_cards.call_draw_entry(data)).await??
            }
            Subject::Tool { name, arguments, output, is_error, diff } => {
                let finished = &FinishedCall {
                    arguments: arguments.clone(),
                    output: output.clone(),
                    is_error: *is_error,
                    diff: diff.clone(),
                };
                invoke!(plugin, call, Budget::Hook, tool_cards.call_draw_call(name, finished))
                    .await??
            }
        };
        let Some(json) = drawn else { return Ok(None) };
        let nodes = view_checks::card(plugin, &json)?;
        self.bytes += json.len();
        let limit = plugin.profile.limits.client_backlog_bytes;
        if self.bytes > limit {
            let advice = limit_advice("client_backlog_bytes", limit);
            return Err(unusable(plugin, format!("its cards are too large in all: {advice}")));
        }
        Ok(Some(nodes))
    }
}

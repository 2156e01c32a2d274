//! What the agent and the plugins report.

use sideroom_protocol::view::{Compose, Notify, Open, Show, Stale};
use sideroom_protocol::{InboxAction, Level, Notice, Update, Waiting};

use super::focus::MAIN_DRAFT;
use super::{App, Request};
use crate::views::PanelId;

impl App {
    pub(super) fn on_update(&mut self, number: u64, update: Update) {
        let session = match &update {
            Update::Changed(summary) => summary.id.clone(),
            Update::TurnStarted { session, .. }
            | Update::Message { session, .. }
            | Update::Withdrawn { session, .. }
            | Update::Text { session, .. }
            | Update::Thinking { session, .. }
            | Update::Retrying { session, .. }
            | Update::ToolStarted { session, .. }
            | Update::ToolOutput { session, .. }
            | Update::Inbox { session, .. }
            | Update::ViewEntry { session, .. }
            | Update::TurnEnded { session, .. } => session.clone(),
            _ => return self.on_news(update),
        };
        let is_turn = matches!(update, Update::TurnStarted { .. } | Update::TurnEnded { .. });
        let is_change = matches!(update, Update::Changed(_)) && self.views.follow_the_session();
        let is_own = session == self.main.summary.id;
        if (is_own && is_change) || (!is_own && is_turn) {
            self.render_views();
        }
        let Some(conversation) = self.conversation(Some(&session)) else { return };
        let is_demotion = matches!(update, Update::Inbox { action: InboxAction::Demoted, .. });
        conversation.apply(number, update);
        if is_demotion {
            self.show_toast(Level::Info, self.words.demoted);
        }
        self.quit_if_due();
    }

    fn quit_if_due(&mut self) {
        if self.quits_when_idle && self.main.running_since.is_none() {
            self.requests.push(Request::Quit);
        }
    }

    /// What no snapshot that this client keeps would hold.
    fn on_news(&mut self, update: Update) {
        match update {
            Update::ApprovalRequested(request) => {
                self.approvals.push(request);
                self.requests.push(Request::Ring);
            }
            Update::ApprovalSettled { id, .. } => self.approvals.retain(|request| request.id != id),
            Update::Closed { session, undelivered } => self.on_closed(&session, undelivered),
            Update::ViewStale(Stale { plugin }) => {
                self.main.cards.outdate(Some(&plugin));
                self.render_views();
            }
            Update::PluginsChanged {} => {
                self.main.cards.outdate(None);
                self.render_views();
            }
            Update::ViewCompose(compose) if compose.session == *self.main.summary.id => {
                self.compose(compose)
            }
            Update::ViewNotify(Notify { plugin, text, .. }) => {
                self.requests.push(Request::Notify(format!("{plugin}: {text}")));
                self.show_toast(Level::Info, format!("[{plugin}] {text}"));
            }
            Update::ViewQuit { session } if session == self.main.summary.id => {
                self.quits_when_idle = true;
                self.quit_if_due();
            }
            Update::ViewOpen(Open { from, session }) if from == *self.main.summary.id => {
                self.open_session(&session.into())
            }
            Update::ViewShow(Show { plugin, session, panel, state }) => {
                self.remember_state(&session, &plugin, state);
                if session == *self.main.summary.id {
                    self.show_panel(PanelId { plugin, name: panel });
                    self.render_views();
                }
            }
            Update::Notice(Notice { session, workspace, plugin, level, text, .. }) => {
                if workspace.is_some_and(|it| it != self.main.summary.workspace) {
                    return;
                }
                match self.conversation(session.as_deref()) {
                    Some(conversation) => conversation.transcript.notify(plugin, level, text),
                    None => self.notify(plugin, level, text),
                }
            }
            _ => {}
        }
    }

    /// The history keeps a draft that is replaced.
    fn compose(&mut self, Compose { text, replaces, .. }: Compose) {
        let draft = self.composer(MAIN_DRAFT).text();
        if draft.trim().is_empty() || replaces.as_ref() == Some(&draft) {
            self.remember(&draft);
            self.composer(MAIN_DRAFT).set_text(&text);
        } else if !draft.ends_with(&text) {
            self.composer(MAIN_DRAFT).set_text(&format!("{draft}\n\n{text}"));
        }
    }

    fn on_closed(&mut self, session: &str, undelivered: Vec<Waiting>) {
        let draft = self.sides.remove(session).map_or(MAIN_DRAFT.into(), |side| side.draft);
        if !undelivered.is_empty() {
            let texts: Vec<_> = undelivered.into_iter().map(|waiting| waiting.text).collect();
            self.composer(&draft).take_back(&texts.join("\n"));
            self.refilled.push(draft);
        }
        self.render_views();
    }
}

//! Sending and stopping. Text that is refused goes back to its composer.

use std::time::Instant;

use serde_json::json;
use sideroom_protocol::view::{Composed, Interaction};
use sideroom_protocol::{
    Level, Outgoing, Receipt, Sent, TextSource, ToolCall, ToolResult, WhenBusy,
};
use tokio::sync::oneshot;

use super::act::interaction;
use super::{App, Pane};

impl App {
    pub(super) fn submit(&mut self, pane: Pane) {
        let composer = self.composer(&pane.draft);
        if let Some(entry) = composer.rewrites.clone() {
            return self.rewrite_queued(&pane, entry);
        }
        // Nobody has checked which files a folded paste mentions.
        let own_words = TextSource::PartlyTyped(composer.shown_text());
        let (text, when_busy) = (composer.take(), composer.when_busy);
        if let Some(conversation) = self.conversation(pane.session.as_deref()) {
            conversation.transcript.follow();
        }
        if text.trim().is_empty() {
            return self.resume_queue(&pane);
        }
        self.remember(&text);
        if self.open_menu_for(&text) {
            return;
        }
        self.sending.push(text.clone());
        let outgoing = Outgoing { when_busy, ..Outgoing::new(text.clone(), own_words) };
        let first_word = text.split_whitespace().next().map(String::from);
        let command = first_word.filter(|_| self.host.inbox().is_command(&outgoing));
        match pane.through.filter(|_| command.is_none()) {
            Some((plugin, action)) => {
                let message = Composed { text: text.clone(), steer: when_busy == WhenBusy::Steer };
                let interaction = Interaction { message: Some(message), ..interaction(action) };
                self.act(plugin, interaction, move |app, is_accepted| {
                    app.settle(&pane.draft, &text, is_accepted)
                });
            }
            None if command.as_ref().is_some_and(|it| it.starts_with('!')) => {
                self.run_in_shell(pane.draft, outgoing)
            }
            None => self.send_to_main(pane.draft, outgoing, command),
        }
    }

    pub(super) fn remember(&mut self, text: &str) {
        if !text.is_empty() {
            self.history.retain(|earlier| earlier != text);
            self.history.push(text.into());
        }
    }

    /// Stops the user's own commands or else the turn, and returns whether there was any.
    pub(super) fn stop(&mut self) -> bool {
        if self.shell_commands.drain().count() > 0 {
            return true;
        }
        let running = self.focused_conversation().filter(|it| it.running_since.is_some());
        let Some(session) = running.map(|it| it.summary.id.clone()) else { return false };
        let host = self.host.clone();
        self.run_at_once(
            async move { host.inbox().stop(&session).await },
            Self::complain_if_failed,
        );
        true
    }

    fn send_to_main(&mut self, draft: String, outgoing: Outgoing, command: Option<String>) {
        let (host, session) = (self.host.clone(), self.main.summary.id.clone());
        let text = outgoing.text.clone();
        let work = async move { host.inbox().send(&session, outgoing).await };
        self.run(work, move |app, sent| {
            let sent = app.or_complain(sent);
            app.settle(&draft, &text, sent.is_some());
            if let Some(sent) = sent {
                app.on_sent(command, sent);
            }
        });
    }

    /// It gets a card, like a command of the model's.
    fn run_in_shell(&mut self, draft: String, outgoing: Outgoing) {
        let text = outgoing.text.clone();
        let (host, session) = (self.host.clone(), self.main.summary.id.clone());
        let id = format!("shell {:?}", Instant::now());
        let arguments = json!({ "command": text.trim()[1..].trim() }).to_string();
        self.main.transcript.start_call(ToolCall {
            id: id.clone(),
            name: "bash".into(),
            arguments,
        });
        let ((running, stopped), words) = (oneshot::channel(), self.words);
        self.shell_commands.insert(id.clone(), running);
        self.settle(&draft, &text, true);
        let work = async move {
            let inbox = host.inbox();
            tokio::select! {
                sent = inbox.send(&session, outgoing) => sent.map_err(|it| it.message),
                _ = stopped => Err(words.stopped.into()),
            }
        };
        self.run(work, move |app, sent| {
            app.shell_commands.remove(&id);
            let is_error = sent.is_err();
            let text = match sent {
                Ok(Sent::Command { output: text }) | Err(text) => text,
                Ok(Sent::Message(_)) => String::new(),
            };
            app.main.transcript.end_call(ToolResult { call_id: id, text, is_error });
        });
    }

    fn on_sent(&mut self, command: Option<String>, sent: Sent) {
        match sent {
            Sent::Command { output } => {
                if !output.is_empty() {
                    self.notify(command, Level::Info, output);
                }
                self.render_views();
            }
            Sent::Message(Receipt::Queued { demoted: true, .. }) => {
                self.show_toast(Level::Info, self.words.demoted)
            }
            Sent::Message(_) => {}
        }
    }

    /// Hands a refused text back.
    fn settle(&mut self, draft: &str, text: &str, is_accepted: bool) {
        if let Some(index) = self.sending.iter().position(|sending| sending == text) {
            self.sending.remove(index);
        }
        if !is_accepted {
            self.composer(draft).take_back(text);
            self.refilled.push(draft.into());
        }
    }
}

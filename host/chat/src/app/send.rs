//! Sending and stopping. Text that is refused goes back to its composer.

use std::time::Instant;

use serde_json::json;
use sideroom_api::{Agent, Level, Receipt, ToolCall, ToolResult, WhenBusy};
use sideroom_core::{Outgoing, Sent};
use sideroom_view::{Composed, Interaction};
use tokio::sync::oneshot;

use super::act::interaction;
use super::{App, Pane};

impl App {
    pub(super) fn submit(&mut self, pane: Pane) {
        let composer = self.composer(&pane.draft);
        if let Some(entry) = composer.rewrites.clone() {
            return self.rewrite_queued(&pane, &entry);
        }
        // Nobody has checked which files a folded paste mentions.
        let own_words = Some(composer.shown_text());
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
        let command = text
            .split_whitespace()
            .next()
            .filter(|_| self.host.is_command(&text))
            .map(String::from);
        match pane.through.filter(|_| command.is_none()) {
            Some((plugin, action)) => {
                let message = Composed { text: text.clone(), steer: when_busy == WhenBusy::Steer };
                let interaction = Interaction { message: Some(message), ..interaction(action) };
                self.act(plugin, interaction, move |app, is_accepted| {
                    app.settle(&pane.draft, &text, is_accepted)
                });
            }
            None if command.as_ref().is_some_and(|it| it.starts_with('!')) => {
                self.run_in_shell(pane.draft, text)
            }
            None => {
                let outgoing = Outgoing { own_words, ..Outgoing::untyped(text, when_busy) };
                self.send_to_main(pane.draft, outgoing, command)
            }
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
        let (host, events) = (self.host.clone(), self.events.clone());
        tokio::spawn(async move {
            let stopped = host.agent.stop(&session).await;
            events.then(|app| _ = app.or_complain(stopped));
        });
        true
    }

    fn send_to_main(&mut self, draft: String, outgoing: Outgoing, command: Option<String>) {
        let (host, session) = (self.host.clone(), self.main.summary.id.clone());
        let text = outgoing.text.clone();
        let work = async move {
            host.refresh_plugins().await?;
            host.send_with(&session, outgoing, &host.locale).await
        };
        self.run(work, move |app, sent| {
            let sent = app.or_complain(sent);
            app.settle(&draft, &text, sent.is_some());
            if let Some(sent) = sent {
                app.on_sent(command, sent);
            }
        });
    }

    /// It gets a card, like a command of the model's.
    fn run_in_shell(&mut self, draft: String, text: String) {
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
            let sending = host.send(&session, text, WhenBusy::Queue, &host.locale);
            tokio::select! {
                sent = sending => sent.map_err(|it| it.message),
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

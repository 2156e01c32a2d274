//! `plugin dev`: a prompt to try a plugin at, while each save goes live.

use std::io::{IsTerminal, stdin};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;
use sideroom_agent::{OFFLINE, Observer, Update};
use sideroom_api::{Agent, Header, Outcome, Role, WhenBusy};
use sideroom_core::terminal::{answer, notice, progress};
use sideroom_core::{Host, Launch, Options, Sent, signals, typed_approval};
use sideroom_runtime::{Place, Trace};
use tokio::sync::Notify;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::project::Project;
use crate::trial::read_package;
use crate::{trace, view, watch};

const HELP: &str = "\
Each save goes live. Type:
  TEXT or /COMMAND          as in a chat; `offline` runs a tool for `call TOOL {json}`
  :remote NAME/METHOD {json}
  :view                     the plugin's view of this session
  :log                      what the plugin has logged
  :quit                     or Ctrl-D";

struct Prompt {
    host: Arc<Host>,
    screen: Arc<Screen>,
    plugin: String,
    session: Header,
}

#[derive(Default)]
struct Screen {
    approval_requested: Notify,
}

pub async fn dev(project: &Project, options: &Options) -> Result<ExitCode> {
    let mut options = options.clone();
    options.model.get_or_insert_with(|| OFFLINE.into());
    options.plugins.retain(|path| path.canonicalize().ok().as_ref() != Some(&project.folder));
    options.plugins.push(project.folder.clone());
    let plugin = read_package(&project.component())?.manifest().name.clone();
    let origin = format!("@{}", project.folder.display());
    let tracer = move |call: Trace| {
        if call.plugin.as_str().ends_with(&origin) {
            trace::print(&call);
        }
    };
    let screen = Arc::new(Screen::default());
    let launch = Launch { tracer: Some(Arc::new(tracer)), ..Launch::default() };
    let host = Host::open_with(&options, screen.clone(), stdin().is_terminal(), launch).await?;
    host.default_model().map_err(|advice| anyhow!(advice))?;
    let interruption = signals::interruption()?;
    let session = host.agent.create_session(&host.workspace()?, host.default_settings())?;
    watch(host.clone());
    progress(HELP);

    let prompt = Prompt { host, screen, plugin, session };
    let code = tokio::select! {
        () = prompt.converse() => ExitCode::SUCCESS,
        code = interruption => code,
    };
    prompt.host.agent.shut_down().await;
    // Trials do not belong in the user's list of sessions.
    prompt.host.agent.delete(&prompt.session.id)?;
    Ok(code)
}

impl Prompt {
    async fn converse(&self) {
        let mut lines = typed_lines();
        loop {
            // An event may ask at any time.
            let line = tokio::select! {
                line = lines.recv() => line,
                () = self.screen.approval_requested.notified() => {
                    self.ask_approvals(&mut lines).await;
                    continue;
                }
            };
            let Some(line) = line.filter(|line| line.trim() != ":quit") else { return };
            let mut running = Box::pin(self.obey(line.trim()));
            let outcome = loop {
                tokio::select! {
                    outcome = &mut running => break outcome,
                    () = self.screen.approval_requested.notified() => self.ask_approvals(&mut lines).await,
                }
            };
            if let Err(error) = outcome {
                progress(&format!("error: {error:#}"));
            }
        }
    }

    async fn obey(&self, line: &str) -> Result<()> {
        let Self { host, plugin, session, .. } = self;
        match first_word(line) {
            ("", _) => {}
            (":remote", rest) => {
                let (name, body) = first_word(rest);
                let body = serde_json::from_str(if body.is_empty() { "{}" } else { body })
                    .context("write it as `:remote NAME/METHOD {json}`")?;
                let remote = host.runtime.find_remote(name)?;
                answer(host.run_remote(remote, body, &host.locale).await?.get());
            }
            (":view", _) => {
                let call = host.user_call(Some(host.agent.header(&session.id)?), &host.locale);
                let place =
                    Place { workspace: session.workspace.clone(), states: Default::default() };
                answer(&format!("{:#}", view::slots(host, plugin, &call, &place).await?));
            }
            (":log", _) => {
                answer(host.runtime.log(&host.plugin_named(plugin)?).unwrap_or_default().trim_end())
            }
            (other, _) if other.starts_with(':') => bail!("there is no {other}\n{HELP}"),
            _ => {
                let sent =
                    host.send(&session.id, line.into(), WhenBusy::Queue, &host.locale).await?;
                if let Sent::Command { output } = sent {
                    answer(&output);
                }
            }
        }
        host.agent.settle().await;
        Ok(())
    }

    async fn ask_approvals(&self, lines: &mut UnboundedReceiver<String>) {
        for request in self.host.agent.pending_approvals() {
            // What was typed before the question was not an answer to it.
            while lines.try_recv().is_ok() {}
            typed_approval::show(&request);
            typed_approval::answer(&self.host, &request, &lines.recv().await.unwrap_or_default());
        }
    }
}

impl Observer for Screen {
    fn update(&self, update: Update) {
        match update {
            Update::Message { message, .. } if !message.text.trim().is_empty() => {
                match message.role {
                    Role::Assistant => answer(message.text.trim_end()),
                    Role::Notice => progress(&format!(
                        "  to the model: {}",
                        message.text.replace('\n', "\n    ")
                    )),
                    Role::User | Role::Tool => {}
                }
            }
            Update::TurnEnded { turn, .. } => {
                if let Outcome::Failed { error } = turn.outcome {
                    progress(&format!("error: {error}"));
                }
            }
            Update::ApprovalRequested(_) => self.approval_requested.notify_one(),
            Update::Notice { plugin, level, text, .. } => notice(plugin.as_deref(), level, &text),
            _ => {}
        }
    }

    fn frame(&self, kind: &str, data: String) {
        if !kind.starts_with("host.") {
            let on_one_line: Value = serde_json::from_str(&data).unwrap_or_default();
            progress(&format!("  frame {kind} {on_one_line}"));
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn typed_lines() -> UnboundedReceiver<String> {
    let (sender, lines) = unbounded_channel();
    std::thread::spawn(move || {
        stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    lines
}

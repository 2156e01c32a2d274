//! `plugin dev`: a prompt to try a plugin at, while each save goes live.

use std::io::{IsTerminal, stdin};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::json;
use sideroom_core::{Host, Launch, OFFLINE, Options};
use sideroom_protocol::{
    Frame, Observer, Outcome, Outgoing, Role, Screen, Sent, SessionId, TextSource, Update,
};
use sideroom_runtime::Trace;
use sideroom_terminal::{self as terminal, answer, notice, progress, typed_approval};
use tokio::sync::Notify;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::project::Project;
use crate::trial::read_package;
use crate::{trace, view, watch};

const HELP: &str = "\
Each save goes live. Each call gets a new instance, as it may in real use, so a global forgets its value:
keep state in storage. Type:
  TEXT or /COMMAND          as in a chat; `offline` runs a tool for `call TOOL {json}`
  :remote NAME/METHOD {json}
  :view                     the plugin's view of this session
  :log                      what the plugin has logged
  :quit                     or Ctrl-D";

struct Prompt {
    host: Host,
    printer: Arc<Printer>,
    plugin: String,
    session: SessionId,
}

#[derive(Default)]
struct Printer {
    approval_requested: Notify,
}

pub async fn dev(project: &Project, options: &Options) -> Result<ExitCode> {
    let mut options = options.clone();
    options.model.get_or_insert_with(|| OFFLINE.into());
    options.plugins.retain(|path| path.canonicalize().ok().as_ref() != Some(&project.folder));
    options.plugins.push(project.folder.clone());
    let plugin = read_package(&project.folder).await?.0.manifest().name.clone();
    let origin = format!("@{}", project.folder.display());
    let tracer = move |call: Trace| {
        if call.plugin.as_str().ends_with(&origin) {
            trace::print(&call);
        }
    };
    let printer = Arc::new(Printer::default());
    let launch = Launch::new(printer.clone(), stdin().is_terminal());
    let host = Host::open(&options, Launch { tracer: Some(Arc::new(tracer)), ..launch }).await?;
    host.inspector().never_reuse_instances();
    host.defaults().model().map_err(|advice| anyhow!(advice))?;
    let interruption = terminal::interruption()?;
    let session = host.sessions().create_here().await?.id;
    watch(host.clone());
    progress(HELP);

    let prompt = Prompt { host, printer, plugin, session };
    let code = tokio::select! {
        () = prompt.converse() => ExitCode::SUCCESS,
        code = interruption => code,
    };
    prompt.host.shut_down().await;
    // Trials do not belong in the user's list of sessions.
    prompt.host.sessions().delete(&prompt.session).await?;
    Ok(code)
}

impl Prompt {
    async fn converse(&self) {
        let mut lines = typed_lines();
        loop {
            // An event may ask at any time.
            let line = tokio::select! {
                line = lines.recv() => line,
                () = self.printer.approval_requested.notified() => {
                    self.ask_approvals(&mut lines).await;
                    continue;
                }
            };
            let Some(line) = line.filter(|line| line.trim() != ":quit") else { return };
            let mut running = Box::pin(self.obey(line.trim()));
            let outcome = loop {
                tokio::select! {
                    outcome = &mut running => break outcome,
                    () = self.printer.approval_requested.notified() => self.ask_approvals(&mut lines).await,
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
                let remote = host.extensions().remote_named(name)?;
                answer(host.extensions().run_remote(remote, body).await?.get());
            }
            (":view", _) => {
                let screen = Screen { session: Some(session.clone()), ..Screen::default() };
                answer(&format!("{:#}", view::slots(host, plugin, screen).await?));
            }
            (":log", _) => answer(host.plugins().recent_log(plugin)?.trim_end()),
            (other, _) if other.starts_with(':') => bail!("there is no {other}\n{HELP}"),
            _ => {
                let sent = host
                    .inbox()
                    .send(session, Outgoing::new(line.into(), TextSource::Typed))
                    .await?;
                if let Sent::Command { output } = sent {
                    answer(&output);
                }
            }
        }
        host.settle().await;
        Ok(())
    }

    async fn ask_approvals(&self, lines: &mut UnboundedReceiver<String>) {
        for request in self.host.approvals().pending() {
            // What was typed before the question was not an answer to it.
            while lines.try_recv().is_ok() {}
            typed_approval::show(&request);
            let decision =
                typed_approval::decision_on(&request, &lines.recv().await.unwrap_or_default());
            if let Err(error) = self.host.approvals().answer_or_refuse(&request.id, decision).await
            {
                progress(&format!("error: {error}"));
            }
        }
    }
}

impl Observer for Printer {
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
            Update::Notice(shown) => notice(&shown),
            _ if update.is_about_views() => {
                let frame = json!(update);
                progress(&format!(
                    "  frame {} {}",
                    frame["type"].as_str().unwrap_or_default(),
                    frame["data"]
                ));
            }
            _ => {}
        }
    }

    fn frame(&self, Frame { kind, data }: Frame) {
        let data = data.get().replace(['\n', '\r'], " ");
        progress(&format!("  frame {kind} {data}"));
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

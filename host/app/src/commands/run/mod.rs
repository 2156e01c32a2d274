//! `sideroom run`: sends each message once the one before has been answered.

mod ask;
mod report;

use std::io::{IsTerminal, Read, stderr, stdin};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::json;
use sideroom_core::{Host, Launch, Options};
use sideroom_protocol::{ImageForm, Outgoing, Page, Sent, SessionId, TextSource, limit_advice};
use sideroom_terminal as terminal;

use self::report::Report;
use crate::cli::Run;

pub async fn run(arguments: Run, options: &Options) -> Result<ExitCode> {
    let can_ask = !arguments.json && stdin().is_terminal() && stderr().is_terminal();
    let (report, approval_changes) = Report::new(arguments.json);
    let host = Host::open(options, Launch::new(report.clone(), can_ask)).await?;
    let limit = host.limits().message_bytes;
    let messages =
        arguments.messages.into_iter().map(|it| read_message(it, limit)).collect::<Result<_>>()?;
    let interruption = terminal::interruption()?;
    let earlier = host.sessions().resume(&arguments.resume).await?;
    let is_new = earlier.is_none();
    let session = match earlier {
        Some(session) => {
            let (snapshot, ()) = host.sessions().snapshot(
                &session.id,
                Page { before: None, limit: 0 },
                ImageForm::Link,
                || (),
            )?;
            snapshot.last_turn.inspect(|turn| report.last_turn(turn));
            session
        }
        None => {
            host.defaults().model().map_err(|advice| anyhow!(advice))?;
            host.sessions().create_here().await?
        }
    };
    report.event("run.started", json!({ "session": session.id }));
    tokio::spawn(ask::answer_from_terminal(host.clone(), approval_changes));

    let mut current = session.id.clone();
    let outcome = tokio::select! {
        done = converse(&host, &mut current, messages, &report) => done.map(|()| ExitCode::SUCCESS),
        code = interruption => Ok(code),
    };
    host.shut_down().await;
    if let Err(error) = &outcome {
        report.event("run.failed", json!({ "message": error.to_string() }));
    }
    // With --json, a program has been given the id and may come back to it.
    if is_new && !arguments.json {
        host.sessions().discard_if_unused(&session.id).await?;
    }
    host.sessions().summary(&current).iter().for_each(|last| report.session(last));
    outcome
}

async fn converse(
    host: &Host,
    session: &mut SessionId,
    messages: Vec<Outgoing>,
    report: &Report,
) -> Result<()> {
    for message in messages {
        if let Sent::Command { output } = host.inbox().send(session, message).await? {
            report.command(&output);
        }
        if let Some(opened) = report.take_opened() {
            *session = opened;
        }
        host.settle().await;
        if let Some(error) = report.take_failure() {
            bail!(error);
        }
    }
    Ok(())
}

/// What comes from stdin may be anyone's text, so it never runs as a command and attaches no file.
fn read_message(argument: String, limit: usize) -> Result<Outgoing> {
    if argument != "-" {
        return Ok(Outgoing::new(argument, TextSource::Typed));
    }
    let mut bytes = Vec::new();
    stdin().take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() <= limit,
        "the message on stdin is too long: {}",
        limit_advice("message_bytes", limit)
    );
    let text =
        String::from_utf8(bytes).context("the message on stdin is not UTF-8; convert it first")?;
    let text = text.trim_start_matches('\u{feff}').trim_end().into();
    Ok(Outgoing::new(text, TextSource::Foreign))
}

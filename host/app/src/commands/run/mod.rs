//! `sideroom run`: sends each message once the one before has been answered.

mod ask;
mod report;

use std::io::{IsTerminal, Read, stderr, stdin};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::json;
use sideroom_api::{Agent, Page, WhenBusy, limit_advice};
use sideroom_core::{Host, Options, Outgoing, Sent, signals};

use self::report::Report;
use crate::cli::Run;

pub async fn run(arguments: Run, options: &Options) -> Result<ExitCode> {
    let can_ask = !arguments.json && stdin().is_terminal() && stderr().is_terminal();
    let (report, requests) = Report::new(arguments.json);
    let host = Host::open(options, report.clone(), can_ask).await?;
    let limit = host.config.limits.message_bytes;
    let messages =
        arguments.messages.into_iter().map(|it| read_message(it, limit)).collect::<Result<_>>()?;
    let interruption = signals::interruption()?;
    let earlier = host.resume(&arguments.resume)?;
    let is_new = earlier.is_none();
    let session = match earlier {
        Some(session) => {
            let (snapshot, ()) =
                host.agent.snapshot(&session.id, Page { before: None, limit: 0 }, || ())?;
            snapshot.last_turn.inspect(|turn| report.last_turn(turn));
            session
        }
        None => {
            host.default_model().map_err(|advice| anyhow!(advice))?;
            host.agent.create_session(&host.workspace()?, host.default_settings())?
        }
    };
    report.event("run.started", json!({ "session": session.id }));
    tokio::spawn(ask::answer_from_terminal(host.clone(), requests));

    let mut current = session.id.clone();
    let outcome = tokio::select! {
        done = converse(&host, &mut current, messages, &report) => done.map(|()| ExitCode::SUCCESS),
        code = interruption => Ok(code),
    };
    host.agent.shut_down().await;
    if let Err(error) = &outcome {
        report.event("run.failed", json!({ "message": error.to_string() }));
    }
    // With --json, a program has been given the id and may come back to it.
    if is_new && !arguments.json && !host.agent.is_used(&session).unwrap_or(true) {
        host.agent.delete(&session.id)?;
    }
    host.agent.header(&current).iter().for_each(|last| report.session(last));
    outcome
}

async fn converse(
    host: &Host,
    session: &mut String,
    messages: Vec<Outgoing>,
    report: &Report,
) -> Result<()> {
    for message in messages {
        host.refresh_plugins().await?;
        if let Sent::Command { output } = host.send_with(session, message, &host.locale).await? {
            report.command(&output);
        }
        if let Some(opened) = report.take_opened() {
            *session = opened;
        }
        host.agent.settle().await;
        if let Some(error) = report.take_failure() {
            bail!(error);
        }
    }
    Ok(())
}

/// What comes from stdin may be anyone's text, so it never runs as a command and attaches no file.
fn read_message(argument: String, limit: usize) -> Result<Outgoing> {
    if argument != "-" {
        return Ok(Outgoing::typed(argument, WhenBusy::Queue));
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
    Ok(Outgoing::untyped(text, WhenBusy::Queue))
}

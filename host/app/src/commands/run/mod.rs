//! `sideroom run`: sends each message once the one before has been answered.

mod ask;
mod report;

use std::io::{IsTerminal, stderr, stdin};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use serde_json::json;
use sideroom_api::{Agent, WhenBusy};

use self::report::Report;
use crate::cli::Run;
use sideroom_core::Options;
use sideroom_core::signals;
use sideroom_core::{Host, Sent};

pub async fn run(arguments: Run, options: &Options) -> Result<ExitCode> {
    let can_ask = !arguments.json && stdin().is_terminal() && stderr().is_terminal();
    let (report, requests) = Report::new(arguments.json);
    let host = Host::open(options, report.clone(), can_ask).await?;
    let interruption = signals::interruption()?;
    let earlier = host.resume(&arguments.resume)?;
    let is_new = earlier.is_none();
    let session = match earlier {
        Some(session) => session,
        None => {
            host.default_model().map_err(|advice| anyhow!(advice))?;
            host.agent.create_session(&host.workspace()?, host.default_settings())?
        }
    };
    report.event("run.started", json!({ "session": session.id }));
    tokio::spawn(ask::answer_from_terminal(host.clone(), requests));

    let outcome = tokio::select! {
        done = converse(&host, &session.id, arguments.messages, &report) => done.map(|()| ExitCode::SUCCESS),
        code = interruption => Ok(code),
    };
    host.agent.shut_down().await;
    if let Err(error) = &outcome {
        report.event("run.failed", json!({ "message": error.to_string() }));
    }
    // With --json, a program has been given the id and may come back to it.
    if is_new && !arguments.json && !host.agent.is_used(&session).unwrap_or(true) {
        host.agent.delete(&session.id)?;
    } else {
        report.session(&session);
    }
    outcome
}

async fn converse(
    host: &Host,
    session: &str,
    messages: Vec<String>,
    report: &Arc<Report>,
) -> Result<()> {
    for message in messages {
        host.refresh_plugins().await?;
        if let Sent::Command { output } =
            host.send(session, message, WhenBusy::Queue, &host.locale).await?
        {
            report.command(&output);
        }
        host.agent.settle().await;
        if let Some(error) = report.take_failure() {
            bail!(error);
        }
    }
    Ok(())
}

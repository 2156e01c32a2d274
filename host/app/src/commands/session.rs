use anyhow::Result;
use sideroom_agent::{MessageView, SessionFilter, SessionSummary, TurnSummary};
use sideroom_api::{Agent, Header, Page, Part, Role, Timestamp};
use sideroom_core::Host;
use sideroom_core::terminal::{self, answer, diff_text, on_one_line, progress};

use crate::cli::Session;

pub fn run(command: Session, host: &Host) -> Result<()> {
    match command {
        Session::List { all, search, json } => {
            let workspace =
                host.options.workspace.is_some().then(|| host.workspace()).transpose()?;
            let sessions =
                host.agent.sessions(&SessionFilter { workspace, text: search, with_forks: all })?;
            match &sessions[..] {
                _ if json => terminal::json(&sessions),
                [] => progress("No sessions. Start one with `sideroom run MESSAGE`."),
                _ => sessions.iter().for_each(|session| answer(&list_line(session))),
            }
        }
        Session::Show { id } => show(host, &host.find_session(&id)?)?,
        Session::Export { id } => terminal::json(&host.agent.export(&host.find_session(&id)?)?),
        Session::Delete { id } => {
            let id = host.find_session(&id)?.id;
            let undelivered = host.agent.delete(&id)?;
            answer(&format!("Deleted session {id}."));
            undelivered.iter().for_each(|waiting| answer(&format!("Never sent: {}", waiting.text)));
        }
    }
    Ok(())
}

fn list_line(session: &SessionSummary) -> String {
    let SessionSummary { id, workspace, title, owner, updated_at, .. } = session;
    let owner = owner.as_ref().map(|plugin| format!("[{plugin}] ")).unwrap_or_default();
    format!(
        "{id}  {}  {}  {owner}{title}",
        local_time(*updated_at),
        on_one_line(workspace, usize::MAX)
    )
}

fn show(host: &Host, session: &Header) -> Result<()> {
    let Header { id, workspace, settings, .. } = session;
    answer(&format!(
        "Session {id} in {}, on {}, {}",
        workspace.display(),
        settings.model,
        settings.posture.mode.name()
    ));
    let (messages, _) = host.agent.transcript(session, Page { before: None, limit: usize::MAX })?;
    messages.iter().for_each(show_message);
    host.agent
        .queue(id)?
        .iter()
        .for_each(|waiting| answer(&format!("\n## queued\n{}", waiting.text)));
    Ok(())
}

fn show_message(message: &MessageView) {
    let role = match message.role {
        Role::User => "user",
        Role::Assistant => "assistant",
        Role::Tool => "tool",
        Role::Notice => "notice",
    };
    answer(&format!("\n## {role}"));
    if !message.text.is_empty() {
        answer(message.text.trim_end());
    }
    for part in &message.parts {
        if let Part::ToolCall(call) = part {
            answer(&format!("→ {} {}", call.name, call.arguments));
        }
    }
    message.diffs.iter().for_each(|diff| answer(&diff_text(diff, usize::MAX)));
    if let Some(mark) = message.turn.as_ref().and_then(TurnSummary::mark) {
        answer(&format!("\n## end of the turn\n{mark}"));
    }
}

fn local_time(at: Timestamp) -> String {
    let at = jiff::Timestamp::from_millisecond(at as i64).unwrap_or_default();
    at.to_zoned(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

use anyhow::Result;
use sideroom_core::{Host, Options};
use sideroom_protocol::text::{diff_text, on_one_line};
use sideroom_protocol::{
    ImageForm, MessageView, Page, Part, Role, SearchHit, SessionFilter, SessionSummary, Timestamp,
    TurnSummary,
};
use sideroom_terminal::{self as terminal, answer, progress};

use crate::cli::Session;

pub async fn run(command: Session, options: &Options, host: &Host) -> Result<()> {
    let sessions = host.sessions();
    match command {
        Session::List { all, search, json } => {
            let workspace = options.workspace.is_some().then(|| host.defaults().workspace());
            let filter = SessionFilter { workspace: workspace.transpose()?, with_forks: all };
            let (listed, hits): (_, Vec<_>) = match search.filter(|text| !text.is_empty()) {
                Some(text) => sessions.search(filter, text).await?.into_iter().unzip(),
                None => (sessions.list(&filter)?, Vec::new()),
            };
            if json { terminal::json(&listed) } else { list(&listed, &hits) }
        }
        Session::Show { id } => show(host, &sessions.find(&id)?)?,
        Session::Export { id } => terminal::json(&sessions.export(&sessions.find(&id)?.id)?),
        Session::Delete { id } => {
            let id = sessions.find(&id)?.id;
            let undelivered = sessions.delete(&id).await?;
            answer(&format!("Deleted session {id}."));
            undelivered.iter().for_each(|waiting| answer(&format!("Never sent: {}", waiting.text)));
        }
    }
    Ok(())
}

/// Each session stays on one line, for scripts, so an excerpt follows its title.
fn list(sessions: &[SessionSummary], hits: &[SearchHit]) {
    if sessions.is_empty() {
        progress("No sessions. Start one with `sideroom run MESSAGE`.");
    }
    let excerpts = hits.iter().map(|SearchHit { plugin, before, found, after, .. }| {
        let plugin = plugin.as_ref().map(|name| format!("[{name}] ")).unwrap_or_default();
        format!("  — {plugin}{before}{found}{after}")
    });
    for (session, excerpt) in sessions.iter().zip(excerpts.chain(std::iter::repeat(String::new())))
    {
        answer(&(list_line(session) + &excerpt));
    }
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

fn show(host: &Host, session: &SessionSummary) -> Result<()> {
    let SessionSummary { id, workspace, model, posture, .. } = session;
    answer(&format!("Session {id} in {workspace}, on {model}, {}", posture.mode.name()));
    let all = Page { before: None, limit: usize::MAX };
    host.sessions().messages(id, all, ImageForm::Link)?.messages.iter().for_each(show_message);
    host.inbox()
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

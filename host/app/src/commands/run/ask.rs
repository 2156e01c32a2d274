//! Approvals, when a person is at the terminal.

use std::sync::Arc;

use sideroom_agent::{ApprovalRequest, Decision, Remember, Shown};
use tokio::sync::mpsc::UnboundedReceiver;

use sideroom_core::Host;
use sideroom_core::terminal::{progress, spelled_out};

pub async fn answer_from_terminal(
    host: Arc<Host>,
    mut requests: UnboundedReceiver<ApprovalRequest>,
) {
    while let Some(ApprovalRequest { id, title, reasons, shown, .. }) = requests.recv().await {
        let (Shown::Command(text) | Shown::Diff(text) | Shown::Arguments(text)) = shown;
        progress(&spelled_out(&format!(
            "\n{title}\n{}\n\n{}\n",
            reasons.join("\n"),
            text.trim_end()
        )));
        // What was typed before the question was not an answer to it.
        let _ = rustix::termios::tcflush(std::io::stdin(), rustix::termios::QueueSelector::IFlush);
        progress("Allow it? [y]es, [s] also later in this session, [w] in this workspace, or [N]o");
        let typed = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()?.ok()).await;
        let remember = match typed.ok().flatten().unwrap_or_default().trim().to_lowercase().as_str()
        {
            "y" | "yes" => Some(Remember::Once),
            "s" => Some(Remember::Session),
            "w" => Some(Remember::Workspace),
            _ => None,
        };
        let decision =
            Decision { allow: remember.is_some(), remember: remember.unwrap_or_default() };
        if let Err(error) = host.agent.answer_approval(&id, decision) {
            progress(&format!("error: {error}"));
            // Or the call would wait for good.
            let _ = host.agent.answer_approval(&id, Decision { allow: false, ..decision });
        }
    }
}

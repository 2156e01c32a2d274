//! Approvals, when a person is at the terminal.

use std::io::stdin;
use std::sync::Arc;

use rustix::termios::{QueueSelector, tcflush};
use sideroom_agent::ApprovalRequest;
use sideroom_core::{Host, typed_approval};
use tokio::sync::mpsc::UnboundedReceiver;

pub async fn answer_from_terminal(
    host: Arc<Host>,
    mut requests: UnboundedReceiver<ApprovalRequest>,
) {
    while let Some(request) = requests.recv().await {
        // What was typed before the question was not an answer to it.
        let _ = tcflush(stdin(), QueueSelector::IFlush);
        typed_approval::show(&request);
        let typed = tokio::task::spawn_blocking(|| stdin().lines().next()?.ok()).await;
        typed_approval::answer(&host, &request, &typed.ok().flatten().unwrap_or_default());
    }
}

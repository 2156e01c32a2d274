//! Approvals, when a person is at the terminal.

use std::sync::Arc;

use sideroom_agent::ApprovalRequest;
use sideroom_core::{Host, typed_approval};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::commands::typed_answer;

pub async fn answer_from_terminal(
    host: Arc<Host>,
    mut requests: UnboundedReceiver<ApprovalRequest>,
) {
    while let Some(request) = requests.recv().await {
        let asked = request.clone();
        let typed =
            tokio::task::spawn_blocking(move || typed_answer(|| typed_approval::show(&asked)));
        typed_approval::answer(&host, &request, &typed.await.unwrap_or_default());
    }
}

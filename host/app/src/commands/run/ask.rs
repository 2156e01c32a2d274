//! Approvals, when a person is at the terminal.

use sideroom_core::Host;
use sideroom_protocol::ApprovalRequest;
use sideroom_terminal::{progress, typed_approval};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::commands::typed_answer;

pub async fn answer_from_terminal(host: Host, mut requests: UnboundedReceiver<ApprovalRequest>) {
    while let Some(request) = requests.recv().await {
        let asked = request.clone();
        let typed =
            tokio::task::spawn_blocking(move || typed_answer(|| typed_approval::show(&asked)));
        let decision = typed_approval::decision_on(&request, &typed.await.unwrap_or_default());
        if let Err(error) = host.approvals().answer_or_refuse(&request.id, decision).await {
            progress(&format!("error: {error}"));
        }
    }
}

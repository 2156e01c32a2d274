//! Approvals, when a person is at the terminal.

use std::io::stdin;

use sideroom_core::Host;
use sideroom_protocol::ApprovalRequest;
use sideroom_terminal::{progress, typed_approval};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::sync::watch;

use crate::commands::{discard_typed, typed_line};

/// Asks about one request at a time. `changes` tells when one has come or gone.
pub async fn answer_from_terminal(host: Host, mut changes: watch::Receiver<()>) {
    while changes.changed().await.is_ok() {
        while let Some(request) = host.approvals().pending().first() {
            ask(&host, request, &mut changes).await;
        }
    }
}

async fn ask(host: &Host, request: &ApprovalRequest, changes: &mut watch::Receiver<()>) {
    discard_typed();
    typed_approval::show(request);
    let is_waiting = || host.approvals().pending().iter().any(|it| it.id == request.id);
    // A command may end while its question is open, and the next question must not wait for that.
    let withdrawn = async { while is_waiting() && changes.changed().await.is_ok() {} };
    tokio::select! {
        () = line_is_typed() => {}
        () = withdrawn => return progress("That no longer waits for an answer."),
    }
    let typed = tokio::task::spawn_blocking(typed_line).await.unwrap_or_default();
    let decision = typed_approval::decision_on(request, &typed);
    if let Err(error) = host.approvals().answer_or_refuse(&request.id, decision).await {
        progress(&format!("error: {error}"));
    }
}

/// Unlike a read, this can be given up. It returns at once if the terminal cannot be watched.
async fn line_is_typed() {
    #[allow(unsafe_code)]
    // SAFETY: nothing in this process closes or replaces stdin.
    let watched = unsafe { AsyncFd::register_with_interest(stdin(), Interest::READABLE) };
    if let Ok(input) = watched {
        let _ = input.readable().await;
    }
}

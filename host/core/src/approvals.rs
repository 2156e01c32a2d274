use sideroom_protocol::{ApprovalId, ApprovalRequest, Decision, Result};

use crate::Host;

/// The calls and the plugins' questions that wait for the user.
pub struct Approvals<'a>(pub(crate) &'a Host);

impl Approvals<'_> {
    /// Those of all sessions, oldest first.
    pub fn pending(&self) -> Vec<ApprovalRequest> {
        self.0.parts.agent.approvals.pending()
    }

    /// Returns once what is to be remembered is stored.
    pub async fn answer(&self, id: &ApprovalId, decision: Decision) -> Result<()> {
        self.0.act(self.0.parts.agent.approvals.answer(id, decision)).await
    }

    /// For a client that asks only once: an answer that cannot be taken counts as a no, so that its
    /// call does not wait for good. One whose call has been stopped meanwhile is no error.
    pub async fn answer_or_refuse(&self, id: &ApprovalId, decision: Decision) -> Result<()> {
        let Err(error) = self.answer(id, decision).await else { return Ok(()) };
        let was_waiting = self.0.parts.agent.approvals.answer(id, Decision::NO).await.is_ok();
        if was_waiting { Err(error) } else { Ok(()) }
    }
}

//! A session as a client first sees it. [`crate::Update`]s carry on from there.

use serde::{Deserialize, Serialize};
use sideroom_api::{
    Author, FileDiff, Header, Outcome, Page, Part, Posture, Result, Role, Seq, Timestamp, Usage,
    Waiting,
};
use sideroom_models::Finish;
use utoipa::ToSchema;

use crate::log::{Logged, MessageEntry};
use crate::{ApprovalRequest, LocalAgent, Spending};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SessionSummary {
    pub id: String,
    pub workspace: String,
    /// Empty until the first message.
    pub title: String,
    pub model: String,
    pub effort: Option<String>,
    pub posture: Posture,
    pub parent: Option<String>,
    /// The plugin whose fork it is.
    pub owner: Option<String>,
    pub ephemeral: bool,
    /// Whether this process runs a turn of it.
    pub running: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct MessageView {
    /// A number, which grows with the log.
    pub id: String,
    pub role: Role,
    /// Its prose or its tool result.
    pub text: String,
    pub parts: Vec<Part>,
    /// For a tool's result, the files that its call changed.
    pub diffs: Vec<FileDiff>,
    pub at: Timestamp,
    /// The plugin that wrote or submitted it.
    pub plugin: Option<String>,
    pub model: Option<String>,
    pub usage: Option<Usage>,
    /// Of the turn that ended with it, if that used any tokens.
    pub spending: Option<Spending>,
    /// The turn that ended with it. A `session.message` update comes before that end, and has none.
    pub turn: Option<TurnSummary>,
    /// It entered a turn that was already running.
    pub steer: bool,
    /// A compaction wrote it. The model reads it in place of earlier messages.
    pub summary: bool,
    /// It comes from the parent, before the fork's cut.
    pub inherited: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TurnSummary {
    pub run: String,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The turn failed because its process died.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    /// Why the last answer of a completed turn is not whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut_short: Option<CutShort>,
    #[serde(flatten)]
    pub spending: Spending,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CutShort {
    OutputLimit,
    Refused,
}

/// What the running turn has streamed and not yet stored.
#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub struct Partial {
    pub text: String,
    pub thinking: String,
    /// The tool call that is running.
    pub call_id: Option<String>,
    /// The end of what that call has printed.
    pub output: String,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Snapshot {
    #[serde(flatten)]
    pub summary: SessionSummary,
    /// The newest, oldest first.
    pub messages: Vec<MessageView>,
    /// Whether there are earlier messages.
    pub has_more: bool,
    /// Next first. While no turn runs, it is held.
    pub queue: Vec<Waiting>,
    /// They wait for the running turn's next step.
    pub steers: Vec<Waiting>,
    pub partial: Option<Partial>,
    pub approvals: Vec<ApprovalRequest>,
    pub last_turn: Option<TurnSummary>,
}

impl TurnSummary {
    /// What to tell a reader of a turn that is not whole.
    pub fn mark(&self) -> Option<String> {
        match &self.outcome {
            Outcome::Completed => self.cut_short.map(|cut| cut.explanation().into()),
            Outcome::Stopped => Some("Stopped.".into()),
            Outcome::Failed { error } if self.interrupted => Some(format!("{error}.")),
            Outcome::Failed { error } => Some(format!("Failed: {error}")),
        }
    }
}

impl CutShort {
    pub(crate) fn of(finish: Finish) -> Option<Self> {
        match finish {
            Finish::Complete => None,
            Finish::OutputLimit => Some(Self::OutputLimit),
            Finish::Refused => Some(Self::Refused),
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::OutputLimit => "The answer was cut off at the model's output limit.",
            Self::Refused => "The model's provider refused to go on with this answer.",
        }
    }
}

impl SessionSummary {
    pub(crate) fn new(header: &Header, running: bool) -> Self {
        Self {
            id: header.id.clone(),
            workspace: header.workspace.display().to_string(),
            title: header.title.clone(),
            model: header.settings.model.clone(),
            effort: header.settings.effort.clone(),
            posture: header.settings.posture,
            parent: header.parent.clone(),
            owner: header.owner.as_ref().map(|owner| owner.name().into()),
            ephemeral: header.ephemeral,
            running,
            created_at: header.created_at,
            updated_at: header.updated_at,
        }
    }
}

impl MessageView {
    pub(crate) fn new(logged: Logged<MessageEntry>, cut: Seq) -> Self {
        let Logged {
            seq,
            author,
            at,
            entry: MessageEntry { message, usage, steer, summary, diffs, .. },
        } = logged;
        Self {
            id: seq.to_string(),
            role: message.role,
            text: message.text(),
            parts: message.parts,
            diffs,
            at,
            plugin: Author::plugin(&author).map(|plugin| plugin.name().into()),
            model: message.model,
            usage,
            spending: None,
            turn: None,
            steer,
            summary,
            inherited: seq <= cut,
        }
    }
}

impl LocalAgent {
    /// `mark` runs at the snapshot's moment: no update of this session comes between the two.
    pub fn snapshot<T>(
        &self,
        id: &str,
        page: Page,
        mark: impl FnOnce() -> T,
    ) -> Result<(Snapshot, T)> {
        self.slots.with(id, |slot| {
            let header = self.log.header(id)?;
            self.mend_for_reader(&header, slot)?;
            let (messages, has_more) = self.message_views(&header, page)?;
            let inbox = self.inbox_of(id, slot)?;
            let turn = slot.turn();
            let (approvals, mark) = self.approvals.pending_then(id, mark);
            let snapshot = Snapshot {
                summary: SessionSummary::new(&header, turn.is_some()),
                messages,
                has_more,
                queue: inbox.queue(),
                steers: inbox.steers(),
                partial: turn.map(|turn| turn.streaming.partial().clone()),
                approvals,
                last_turn: self.log.last_own_turn(&header)?,
            };
            Ok((snapshot, mark))
        })
    }

    /// Oldest first, and whether there are earlier ones.
    pub fn transcript(&self, session: &Header, page: Page) -> Result<(Vec<MessageView>, bool)> {
        self.slots.with(&session.id, |slot| self.mend_for_reader(session, slot))?;
        self.message_views(session, page)
    }

    fn message_views(&self, session: &Header, page: Page) -> Result<(Vec<MessageView>, bool)> {
        let one_more = Page { limit: page.limit.saturating_add(1), ..page };
        let messages = self.log.messages(&session.id, one_more)?;
        let extra = messages.len().saturating_sub(page.limit);
        let ids: Vec<_> = messages.iter().skip(extra).map(|it| it.seq).collect();
        let mut views: Vec<_> =
            messages.into_iter().skip(extra).map(|it| MessageView::new(it, session.cut)).collect();
        let Some(&first) = ids.first() else { return Ok((views, extra > 0)) };
        for (end, turn) in
            self.log.turns_between(&session.id, first, page.before)?.into_iter().rev()
        {
            let last = ids.partition_point(|id| *id < end) - 1;
            // A turn that gave its message back has left none to mark. A retry that has added no
            // message takes over the mark of the turn that it repeats.
            if matches!(turn.outcome, Outcome::Failed { .. })
                && self.log.has_withdrawal(&session.id, ids[last], Some(end))?
            {
                continue;
            }
            if turn.spending.usage != Usage::default() {
                views[last].spending.get_or_insert_with(|| turn.spending.clone());
            }
            views[last].turn = Some(turn);
        }
        Ok((views, extra > 0))
    }
}

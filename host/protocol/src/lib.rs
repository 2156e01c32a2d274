//! What passes between Sideroom and its front ends: ids, requests, updates and snapshots. These are the
//! only types that go on the wire, and their JSON is the HTTP API's.

mod approval;
mod permission;
mod plugin;
mod request;
mod send;
mod session;
mod snapshot;
pub mod text;
mod turn;
mod update;

/// The plain types that plugins know too.
pub use sideroom_api::{
    AnswerForm, ApprovalId, Card, CardKind, Cards, Completions, CutShort, Error, ExtraAccess,
    Failure, File, FileDiff, FileDiffKind, Frame, Image, InboxAction, Level, Limits, Mode, Outcome,
    Page, Part, Posture, Receipt, RenderedView, Result, Role, Rule, RunId, SessionId, Shown,
    TakenBack, Timestamp, ToolCall, ToolDefinition, ToolOutput, ToolResult, Usage, Waiting,
    WaitingId, WhenBusy, can_precede_mention, expand_home, limit_advice, parse_json,
};
pub use sideroom_view as view;

pub use self::approval::*;
pub use self::permission::*;
pub use self::plugin::*;
pub use self::request::*;
pub use self::send::*;
pub use self::session::*;
pub use self::snapshot::*;
pub use self::turn::*;
pub use self::update::*;

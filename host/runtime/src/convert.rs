//! Between the plain types of `sideroom_api` and the generated ones.

use serde_json::json;
use sideroom_api as api;

use crate::bindings::guest::events;
use crate::bindings::host::{calls, sessions, tools, types};

/// Converts both ways between two enums with the same cases.
macro_rules! same_cases {
    ($wit:ty, $api:ty: $($case:ident),*) => {
        impl From<$wit> for $api {
            fn from(value: $wit) -> Self {
                match value { $(<$wit>::$case => Self::$case,)* }
            }
        }
        impl From<$api> for $wit {
            fn from(value: $api) -> Self {
                match value { $(<$api>::$case => Self::$case,)* }
            }
        }
    };
}

same_cases!(types::Level, api::Level: Info, Warning, Error);
same_cases!(sessions::Mode, api::Mode: ReadOnly, WorkspaceWrite, FullAccess);
same_cases!(sessions::Approval, api::Approval: Never, Ask);
same_cases!(sessions::ToolSet, api::ToolSet: None, BuiltIn, All);
same_cases!(sessions::WhenBusy, api::WhenBusy: Steer, Queue);

impl From<sessions::Cut> for api::Cut {
    fn from(cut: sessions::Cut) -> Self {
        match cut {
            sessions::Cut::LastStep => Self::LastStep,
            sessions::Cut::LastTurn => Self::LastTurn,
            sessions::Cut::Empty => Self::Empty,
        }
    }
}

impl From<api::Error> for types::Error {
    fn from(error: api::Error) -> Self {
        match error {
            api::Error::Invalid(text) => Self::Invalid(text),
            api::Error::Denied(text) => Self::Denied(text),
            api::Error::NotFound(text) => Self::NotFound(text),
            api::Error::Conflict(text) => Self::Conflict(text),
            api::Error::TooLarge(text) => Self::TooLarge(text),
            api::Error::TooMany(text) => Self::TooMany(text),
            api::Error::TimedOut(text) => Self::TimedOut(text),
            api::Error::Other(text) => Self::Other(text),
        }
    }
}

impl From<types::Failure> for api::Failure {
    fn from(types::Failure { status, code, message }: types::Failure) -> Self {
        Self { status: if (400..600).contains(&status) { status } else { 500 }, code, message }
    }
}

impl From<&api::Author> for calls::Caller {
    fn from(author: &api::Author) -> Self {
        match author {
            api::Author::User => Self::User,
            api::Author::Model => Self::Model,
            api::Author::Host => Self::Host,
            api::Author::Plugin(plugin) => Self::Plugin(plugin.name().into()),
        }
    }
}

impl From<api::ToolOutput> for tools::Output {
    fn from(api::ToolOutput { text, is_error, .. }: api::ToolOutput) -> Self {
        Self { text, is_error }
    }
}

impl From<tools::Output> for api::ToolOutput {
    fn from(tools::Output { text, is_error }: tools::Output) -> Self {
        Self { text, is_error, images: Vec::new() }
    }
}

impl From<api::Waiting> for sessions::Waiting {
    fn from(api::Waiting { id, text }: api::Waiting) -> Self {
        Self { id: id.into(), text }
    }
}

impl From<api::Receipt> for sessions::Receipt {
    fn from(receipt: api::Receipt) -> Self {
        match receipt {
            api::Receipt::Started { run } => Self::Started(run.into()),
            api::Receipt::Steered { id, run } => {
                Self::Steered(sessions::Steered { id: id.into(), run: run.into() })
            }
            api::Receipt::Queued { id, depth, demoted } => {
                Self::Queued(sessions::Queued { id: id.into(), depth: depth as u32, demoted })
            }
        }
    }
}

impl From<api::Role> for sessions::Role {
    fn from(role: api::Role) -> Self {
        match role {
            api::Role::User => Self::User,
            api::Role::Assistant => Self::Assistant,
            api::Role::Tool => Self::Tool,
            api::Role::Notice => Self::Notice,
        }
    }
}

impl From<api::Part> for sessions::Part {
    fn from(part: api::Part) -> Self {
        match part {
            api::Part::Text { text } => Self::Text(text),
            api::Part::Image(api::Image { media_type, base64, .. }) => {
                Self::Image(sessions::Image { media_type, base64 })
            }
            api::Part::File(api::File { path, text }) => Self::File(sessions::File { path, text }),
            api::Part::Thinking(thinking) => Self::Thinking(thinking.text),
            api::Part::ToolCall(api::ToolCall { id, name, arguments }) => {
                Self::ToolCall(sessions::ToolCall { id, name, arguments })
            }
            api::Part::ToolResult(api::ToolResult { call_id, text, is_error }) => {
                Self::ToolResult(sessions::ToolResult { call_id, text, is_error })
            }
        }
    }
}

impl From<api::Happening> for events::Happening {
    fn from(happening: api::Happening) -> Self {
        use api::Happening::*;
        let kind = crate::dispatch::kind_of(&happening);
        match happening {
            TurnStarted { run, text } => {
                Self::TurnStarted(events::TurnText { run: run.into(), text })
            }
            Text { run, text } => Self::Text(events::TurnText { run: run.into(), text }),
            TurnEnded { run, outcome, answer } => Self::TurnEnded(events::TurnEnd {
                run: run.into(),
                outcome: outcome.into(),
                answer,
            }),
            Inbox { action, run, message, depth } => Self::Inbox(events::InboxChange {
                action: inbox_action(action, run.map(String::from).unwrap_or_default()),
                message: message.into(),
                depth: depth as u32,
            }),
            Closed { undelivered } => Self::Closed(all(undelivered)),
            Timer { name } => Self::Timer(name),
            Other(news) => {
                let name = json!(kind).as_str().unwrap_or_default().into();
                Self::Other((name, json!(news).to_string()))
            }
        }
    }
}

impl From<api::Outcome> for events::Outcome {
    fn from(outcome: api::Outcome) -> Self {
        match outcome {
            api::Outcome::Completed => Self::Completed,
            api::Outcome::Stopped => Self::Stopped,
            api::Outcome::Failed { error } => Self::Failed(error),
        }
    }
}

fn inbox_action(action: api::InboxAction, run: String) -> events::InboxAction {
    use events::InboxAction::*;
    match action {
        api::InboxAction::Steered => Steered(run),
        api::InboxAction::Consumed => Consumed,
        api::InboxAction::Queued => Queued,
        api::InboxAction::Demoted => Demoted,
        api::InboxAction::Returned => Returned,
        api::InboxAction::Edited => Edited,
        api::InboxAction::Cancelled => Cancelled,
        api::InboxAction::Drained => Drained,
    }
}

pub(crate) fn all<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

/// `cut` is that of the session in which the message is read.
pub(crate) fn message(seq: api::Seq, message: api::Message, cut: api::Seq) -> sessions::Message {
    sessions::Message {
        id: seq.to_string(),
        role: message.role.into(),
        parts: all(message.parts),
        inherited: seq <= cut,
    }
}

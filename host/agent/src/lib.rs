//! Sessions, their log and the turn loop. It reaches plugins only through
//! [`sideroom_api::Plugins`], and knows nothing of WebAssembly, HTTP or terminals.

mod agent;
mod announce;
mod approval_request;
mod approvals;
mod claiming;
mod compaction;
mod context;
mod cut;
mod delegation;
mod driver;
mod folders;
mod forks;
mod history;
mod inbox;
mod jobs;
mod journal;
mod json;
mod live;
mod log;
mod notices;
mod plugin_api;
mod plugin_data;
mod plugin_exec;
mod plugin_files;
mod prompt;
mod question;
mod repeats;
mod retry;
mod schemas;
mod sessions;
mod snapshot;
mod speaker;
mod spending;
mod streaming;
mod submit;
mod tool_call;
mod tool_result;
mod turn;
mod turn_limits;
mod update;

pub use agent::{LocalAgent, Setup};
pub use approval_request::{ApprovalRequest, Decision, Remember};
pub use json::parse_json;
pub use log::{ExportedEntry, SessionFilter};
pub use sessions::{Export, SettingsChange};
pub use sideroom_models::{EFFORTS, Models, OFFLINE, ProviderConfig, check_effort};
pub use sideroom_tools::{
    Backend, LARGEST_IMAGE, Report, definitions as builtin_tools, media_type_of_whole,
    run_helper_if_asked,
};
pub use snapshot::{CutShort, MessageView, Partial, SessionSummary, Snapshot, TurnSummary};
pub use spending::Spending;
pub use update::{Observer, Update};

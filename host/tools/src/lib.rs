//! The built-in tools. A call goes through three steps: [`Invocation::parse`] checks its arguments,
//! [`Toolbox::prepare`] checks it against the session's mode and roots, and [`Toolbox::run`] does it.

mod approval;
mod arguments;
mod blocking;
mod build;
mod caches;
mod command;
mod confined_server;
mod files;
mod invocation;
mod mask;
mod output;
mod own_servers;
mod place;
mod plugin_exec;
mod plugin_files;
mod prepared;
mod schema;
mod search;
mod toolbox;
mod unwatched;

pub use approval::{ApprovalNeed, Subject, User};
pub use build::{Build, build_confined};
pub use command::{HeldKey, PlainLine};
pub use confined_server::{ConfinedServer, ServerPlan, ServerProcess, start_confined_server};
pub use files::image::checked as checked_image;
pub use files::replace::{Replaced, replace};
pub use files::seen::{Memory, Seen, Sight};
pub use invocation::{Invocation, changes_nothing, definitions, is_builtin, runs_concurrently};
pub use own_servers::announce as announce_own_server;
pub use plugin_exec::ProgramOwner;
pub use prepared::{Prepared, Rejection};
pub use sideroom_confine::{
    Backend, Options as ConfinementOptions, Report, resolve, run_helper_if_asked,
};
pub use toolbox::{Ran, Scope, Toolbox};

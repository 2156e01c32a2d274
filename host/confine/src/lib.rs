//! Decides what a tool may touch ([`Access`]), and runs commands within that ([`Confiner`]).
//!
//! Commands run in a helper, which is the current executable run again: a program that uses
//! [`Confiner`] calls [`run_helper_if_asked`] first thing in `main`.

mod access;
mod attempt;
mod caches;
mod command;
mod confiner;
mod connection;
mod denial;
mod environment;
mod git;
mod guarded;
mod handover;
mod helper;
mod home;
mod layout;
mod paths;
mod process;
mod programs;
mod protected;
mod protocol;
mod report;
mod seatbelt;
mod secrets;
mod selection;
mod shell;
mod snapshot;
mod startup;
mod temporary;
mod visibility;
mod watch;

pub use access::Access;
pub use attempt::{Answer, Attempt, Blocked, Server, Servers};
pub use caches::prune as prune_caches;
pub use command::{Command, Ending, Ports, Program, Progress, Reach};
pub use confiner::{Confiner, Gap, Options};
pub use denial::{Cause, Denial};
pub use environment::Environment;
pub use helper::run_helper_if_asked;
pub use paths::resolve;
pub use process::Process;
pub use protected::Protected;
pub use report::{Backend, Report, Unavailable};
pub use seatbelt::seatbelt_profile;
pub use shell::Shell;
pub use temporary::Temporary;

//! Decides what a tool may touch ([`Access`]), and runs commands within that ([`Confiner`]).
//!
//! Commands run in a helper, which is the current executable run again: a program that uses
//! [`Confiner`] calls [`run_helper_if_asked`] first thing in `main`.

mod access;
mod command;
mod confiner;
mod connection;
mod environment;
mod git;
mod handover;
mod helper;
mod layout;
mod packages;
mod paths;
mod process;
mod programs;
mod protected;
mod protocol;
mod report;
mod seatbelt;
mod selection;
mod shell;
mod snapshot;
mod watch;

pub use access::{Access, Cause, Denial};
pub use command::{Command, Ending, Ports, Program, Progress, Reach};
pub use confiner::{Confiner, Gap, Options};
pub use helper::run_helper_if_asked;
pub use packages::Caches;
pub use paths::resolve;
pub use process::Process;
pub use protected::Protected;
pub use report::{Backend, Report, Unavailable};
pub use seatbelt::seatbelt_profile;
pub use shell::Shell;

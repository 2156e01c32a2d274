//! From a turn's records to the disk as it was: replay them, take their net effect, plan against the
//! disk, and restore.

mod contents;
mod hard_links;
mod narrowing;
mod net;
mod patch;
mod plan;
mod replay;
mod restore;
mod steps;
mod survey;

pub(crate) use contents::Contents;
pub(crate) use patch::patch;
pub(crate) use plan::Plan;
pub(crate) use replay::Replay;
pub(crate) use restore::restore;

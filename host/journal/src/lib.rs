//! Records what each turn changes on disk, with what was there before, and takes that back.
//!
//! A [`Recorder`] appends to a [`TurnLog`] just before each change. To undo a turn, its log is
//! replayed into a net effect, checked against the disk, and reversed through a recorder on the same
//! log. So an undo that was cut off is only more to replay, and a redo reverses the undo's own records.

mod coverage;
mod diff;
mod journal;
mod record;
mod recording;
mod reverting;
mod spot;
mod state;
mod sweep;
mod turn_log;
mod undos;

pub use coverage::Coverage;
pub use diff::file_diff;
pub use journal::{Journal, SessionJournal};
pub use recording::{
    Baseline, Effect, Import, ImportedVersion, PendingMove, Recorder, Summary, Unsettled,
};
pub use spot::{Finder, Spot, copy_extended_attributes, open_folder};
pub use state::Version;
pub use turn_log::TurnLog;

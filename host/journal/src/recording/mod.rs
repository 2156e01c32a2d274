//! Writing to a turn's log.

mod baseline;
mod import;
mod moves;
mod recorder;
mod settling;
mod summary;
mod writer;

pub use baseline::Baseline;
pub use import::{Import, ImportedVersion};
pub use moves::PendingMove;
pub use recorder::{Effect, Recorder};
pub use settling::Unsettled;
pub use summary::Summary;
pub(crate) use writer::Writer;

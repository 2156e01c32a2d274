//! Sessions: what this process knows of each, the one way to change one, and the ways to read one.

mod announcer;
mod catalog;
mod cut;
mod editor;
mod ending;
mod forks;
mod lifecycle;
mod live;
mod locks;
mod snapshots;
mod streaming;

pub use self::announcer::Announcer;
pub use self::catalog::SessionCatalog;
pub use self::cut::{message_at, open_step};
pub use self::editor::{SessionEdit, SessionEditor};
pub use self::forks::Forks;
pub use self::lifecycle::SessionLifecycle;
pub use self::live::{Lease, LiveSessions, Waiter};
pub use self::locks::SessionLocks;
pub use self::snapshots::Snapshots;

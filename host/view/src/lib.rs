//! Views are data. A plugin renders a place as a list of [`Slot`]s, and answers an [`Action`] with a
//! [`Reaction`]. The host, its clients and the Rust SDK all use these types.
//!
//! The Python and JavaScript SDKs' types are generated from these. The order of the fields is that of
//! their constructors' parameters, so a new field goes last and has a default.

mod action;
mod node;
mod signal;
mod slot;
mod span;

pub use action::*;
pub use node::*;
pub use signal::*;
pub use slot::*;
pub use span::*;

//! Views are data. A plugin renders a place as a list of [`Slot`]s, and answers an [`Action`] with a
//! [`Reaction`]. The host, its clients and the Rust SDK all use these types.

mod action;
mod node;
mod signal;
mod slot;

pub use action::*;
pub use node::*;
pub use signal::*;
pub use slot::*;

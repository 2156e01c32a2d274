//! The bundled guests' parsers. They are compiled here from where they lie, since a guest is a
//! component and not a library that a crate could depend on.

#[allow(dead_code, reason = "the guests use the rest")]
#[path = "../../../guests/agent-files/src/front_matter.rs"]
pub mod front_matter;
#[path = "../../../guests/multi-folder/src/paths.rs"]
pub mod paths;
#[allow(dead_code, reason = "the guest uses the rest")]
#[path = "../../../guests/aside/src/quote.rs"]
pub mod quote;

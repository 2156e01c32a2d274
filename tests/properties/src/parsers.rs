//! Pure files that are private to their crates. They are compiled here from where they lie, since
//! those crates need wasmtime or are guests.

#![allow(dead_code, reason = "their own crates use the rest")]

#[path = "../../../host/app/chat/src/text/anchors.rs"]
pub mod anchors;
#[path = "../../../guests/instructions/src/front_matter.rs"]
pub mod front_matter;
#[path = "../../../host/app/core/src/mentions.rs"]
pub mod mentions;
#[path = "../../../guests/multi-folder/src/paths.rs"]
pub mod paths;
#[path = "../../../guests/aside/src/quote.rs"]
pub mod quote;
#[path = "../../../host/agent/tools/src/files/replace.rs"]
pub mod replace;
#[path = "../../../host/app/core/src/slash.rs"]
pub mod slash;

//! Write a Sideroom plugin in Rust: implement the traits that you need, name them in [`export!`],
//! and claim them in a plugin.toml beside your Cargo.toml.
//!
//! ```ignore
//! use sideroom_sdk::{Call, Commands, Result};
//!
//! struct Greeter;
//! sideroom_sdk::export!(Greeter: Commands);
//!
//! impl Commands for Greeter {
//!     fn run_command(_: &Call, _name: &str, arguments: &str) -> Result<String> {
//!         Ok(format!("Hello, {arguments}!"))
//!     }
//! }
//! ```

#[doc(hidden)]
pub mod bindings;
mod call;
mod exports;
mod failure;
mod hooks;
mod json;
mod programs;
mod requests;
mod text_files;
mod transcript;
#[cfg(feature = "tools")]
mod typed_tools;

pub use bindings::host::calls::{Call, Caller};
pub use bindings::host::types::{Error, Failure, Level};
pub use bindings::host::*;
pub use exports::*;
pub use failure::Result;
pub use hooks::*;
pub use json::{Stored, parse, send_frame, setting, to_json};
pub use serde_json::{Value, json};
pub use sideroom_view as view;
pub use text_files::read_text;
pub use transcript::{Exchange, clip};
#[cfg(feature = "tools")]
pub use typed_tools::{Tool, Tools};

/// Exports a type's traits and embeds the plugin.toml: `export!(MyPlugin: Commands, Events)`.
#[macro_export]
macro_rules! export {
    ($plugin:ident: $($interface:ident),+) => {
        $($crate::bindings::$interface::export!($plugin with_types_in $crate::bindings::$interface);)+

        #[cfg(target_arch = "wasm32")]
        const _: () = {
            const TEXT: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/plugin.toml"));
            #[unsafe(link_section = "sideroom:manifest")]
            pub static MANIFEST: [u8; TEXT.len()] = *TEXT.first_chunk().unwrap();
        };
    };
}

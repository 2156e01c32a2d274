//! Runs a plugin in JavaScript or TypeScript on QuickJS. The SDK, Node's modules and the globals are
//! JavaScript, in `library/`, which the host hands over file by file.

mod bindings;
mod compile;
mod entries;
mod gather;
mod handles;
mod machine;
mod modules;
mod primitives;
mod resolve;
mod translate;
mod units;
mod wire;

use crate::bindings::guest::script_engine::{Description, Guest};

struct Engine;

bindings::export!(Engine with_types_in bindings);

impl Guest for Engine {
    fn gather() -> Result<(), String> {
        gather::gather()
    }

    fn start() -> Result<(), String> {
        machine::start()
    }

    fn describe(written: Option<String>) -> Result<Description, String> {
        machine::describe(written)
    }
}

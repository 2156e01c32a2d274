//! The bindings to the WIT, and the glue that build.rs has written for them.

wit_bindgen::generate!({
    path: "../../../wit",
    world: "engine",
    generate_unused_types: true,
    pub_export_macro: true,
});

pub use exports::sideroom::plugin as guest;
pub use glue::IMPORTS;
pub use sideroom::plugin as host;

#[allow(clippy::unit_arg, clippy::unused_unit, reason = "the generator treats all results alike")]
mod glue {
    use super::{guest, host};
    use crate::Engine;
    use crate::handles::{Lent, resource};
    use crate::machine::call_hook;
    use crate::wire::{Import, Wire, argument, choice, record, variant};

    record!(guest::script_engine::Description; manifest = "manifest", warnings = "warnings");
    include!(concat!(env!("OUT_DIR"), "/glue.rs"));
}

//! The generated side of wit/. None of these types leaves this crate.

wasmtime::component::bindgen!({
    path: "../../wit",
    world: "plugin",
    imports: {
        "sideroom:plugin/sessions.[method]session.stop": async | trappable,
        "sideroom:plugin/sessions": trappable,
        "sideroom:plugin/tools": async,
    },
    exports: { default: async },
    trappable_error_type: { "sideroom:plugin/types.error" => crate::imports::ImportError },
});

pub use exports::sideroom::plugin as guest;
pub use sideroom::plugin as host;

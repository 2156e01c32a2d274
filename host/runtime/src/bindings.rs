//! The generated side of wit/. None of these types leaves this crate.

wasmtime::component::bindgen!({
    path: "wit",
    world: "plugin",
    // All that can be refused is `trappable`, so that each refusal passes `convert_error`.
    imports: {
        "sideroom:plugin/config": trappable,
        "sideroom:plugin/exec": async | trappable,
        "sideroom:plugin/files": async | trappable,
        "sideroom:plugin/http.[method]response.read": async | trappable,
        "sideroom:plugin/http.send": async | trappable,
        "sideroom:plugin/http": trappable,
        "sideroom:plugin/journal": async | trappable,
        "sideroom:plugin/model.complete": async | trappable,
        "sideroom:plugin/notices": trappable,
        "sideroom:plugin/sessions.[method]session.ask": async | trappable,
        "sideroom:plugin/sessions.[method]session.compact": async | trappable,
        "sideroom:plugin/sessions.[method]session.stop": async | trappable,
        "sideroom:plugin/sessions": trappable,
        "sideroom:plugin/storage": trappable,
        "sideroom:plugin/timers": trappable,
        "sideroom:plugin/tools": async | trappable,
        "sideroom:plugin/ui.choose": async | trappable,
        "sideroom:plugin/ui.confirm": async | trappable,
        "sideroom:plugin/ui.input": async | trappable,
        "sideroom:plugin/ui.open-session": trappable,
        "sideroom:plugin/ui.send-frame": trappable,
        "sideroom:plugin/workspaces": trappable,
    },
    exports: { default: async },
    trappable_error_type: { "sideroom:plugin/types.error" => crate::imports::ImportError },
});

pub use exports::sideroom::plugin as guest;
pub use sideroom::plugin as host;

//! Generated from the WIT. A world cannot have optional exports, so each export gets a world of its
//! own, in a module that is named after its trait.

mod imports {
    wit_bindgen::generate!({ path: "wit", world: "imports" });
}
pub use imports::sideroom::plugin as host;

macro_rules! export_world {
    ($module:ident, $interface:ident, $world:literal) => {
        #[allow(non_snake_case)]
        pub mod $module {
            wit_bindgen::generate!({
                path: ["wit", "src/worlds.wit"],
                world: $world,
                pub_export_macro: true,
                with: {
                    "sideroom:plugin/calls@0.1.0": crate::bindings::host::calls,
                    "sideroom:plugin/sessions@0.1.0": crate::bindings::host::sessions,
                    "sideroom:plugin/tools@0.1.0": crate::bindings::host::tools,
                    "sideroom:plugin/types@0.1.0": crate::bindings::host::types,
                },
            });
        }
        pub use $module::exports::sideroom::plugin::$interface;
    };
}

export_world!(Commands, commands, "sideroom:sdk/only-commands");
export_world!(Events, events, "sideroom:sdk/only-events");
export_world!(PromptSections, prompt_sections, "sideroom:sdk/only-prompt-sections");
export_world!(Remotes, remotes, "sideroom:sdk/only-remotes");
export_world!(Roots, roots, "sideroom:sdk/only-roots");
export_world!(ToolHooks, tool_hooks, "sideroom:sdk/only-tool-hooks");
export_world!(ToolProvider, tool_provider, "sideroom:sdk/only-tool-provider");
export_world!(Views, views, "sideroom:sdk/only-views");
export_world!(Compactor, compactor, "sideroom:sdk/only-compactor");
export_world!(ModelProvider, model_provider, "sideroom:sdk/only-model-provider");

/// So that `export!` takes the name of either trait.
pub use ToolProvider as Tools;

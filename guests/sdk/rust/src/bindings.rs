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
                path: "wit",
                inline: $world,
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

export_world!(
    Commands,
    commands,
    "package sideroom:sdk-commands;
    world only-commands {
        import sideroom:plugin/sessions@0.1.0;
        import sideroom:plugin/tools@0.1.0;
        export sideroom:plugin/commands@0.1.0;
    }"
);
export_world!(
    Events,
    events,
    "package sideroom:sdk-events;
    world only-events {
        import sideroom:plugin/sessions@0.1.0;
        import sideroom:plugin/tools@0.1.0;
        export sideroom:plugin/events@0.1.0;
    }"
);
export_world!(
    PromptSections,
    prompt_sections,
    "package sideroom:sdk-prompt-sections;
    world only-prompt-sections {
        import sideroom:plugin/sessions@0.1.0;
        import sideroom:plugin/tools@0.1.0;
        export sideroom:plugin/prompt-sections@0.1.0;
    }"
);
export_world!(
    Remotes,
    remotes,
    "package sideroom:sdk-remotes;
    world only-remotes {
        import sideroom:plugin/sessions@0.1.0;
        import sideroom:plugin/tools@0.1.0;
        export sideroom:plugin/remotes@0.1.0;
    }"
);
export_world!(
    Roots,
    roots,
    "package sideroom:sdk-roots;
    world only-roots {
        import sideroom:plugin/sessions@0.1.0;
        import sideroom:plugin/tools@0.1.0;
        export sideroom:plugin/roots@0.1.0;
    }"
);
export_world!(
    ToolHooks,
    tool_hooks,
    "package sideroom:sdk-tool-hooks;
    world only-tool-hooks {
        import sideroom:plugin/sessions@0.1.0;
        import sideroom:plugin/tools@0.1.0;
        export sideroom:plugin/tool-hooks@0.1.0;
    }"
);
export_world!(
    ToolProvider,
    tool_provider,
    "package sideroom:sdk-tool-provider;
    world only-tool-provider {
        import sideroom:plugin/sessions@0.1.0;
        import sideroom:plugin/tools@0.1.0;
        export sideroom:plugin/tool-provider@0.1.0;
    }"
);
export_world!(
    Views,
    views,
    "package sideroom:sdk-views;
    world only-views {
        import sideroom:plugin/sessions@0.1.0;
        import sideroom:plugin/tools@0.1.0;
        export sideroom:plugin/views@0.1.0;
    }"
);
export_world!(
    Compactor,
    compactor,
    "package sideroom:sdk-compactor;
    world only-compactor {
        import sideroom:plugin/sessions@0.1.0;
        import sideroom:plugin/tools@0.1.0;
        export sideroom:plugin/compactor@0.1.0;
    }"
);
export_world!(
    ModelProvider,
    model_provider,
    "package sideroom:sdk-model-provider;
    world only-model-provider {
        import sideroom:plugin/sessions@0.1.0;
        import sideroom:plugin/tools@0.1.0;
        export sideroom:plugin/model-provider@0.1.0;
    }"
);

/// So that `export!` takes the name of either trait.
pub use ToolProvider as Tools;

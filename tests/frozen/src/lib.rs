//! A plugin with plain wit-bindgen and no SDK. `sideroom plugin build` adds its manifest.

use exports::sideroom::plugin::{
    commands, events, prompt_sections, remotes, tool_hooks, tool_provider, views,
};
use sideroom::plugin::calls::Call;
use sideroom::plugin::storage::{self, Scope};
use sideroom::plugin::types::{Error, Failure, Level};
use sideroom::plugin::{notices, sessions, tools};

wit_bindgen::generate!({
    path: "wit",
    inline: "package frozen:guest;
        world frozen {
            include sideroom:plugin/imports@0.1.0;
            export sideroom:plugin/commands@0.1.0;
            export sideroom:plugin/events@0.1.0;
            export sideroom:plugin/prompt-sections@0.1.0;
            export sideroom:plugin/remotes@0.1.0;
            export sideroom:plugin/tool-hooks@0.1.0;
            export sideroom:plugin/tool-provider@0.1.0;
            export sideroom:plugin/views@0.1.0;
        }",
    generate_all,
});

struct Frozen;
export!(Frozen);

fn failure(error: Error) -> Failure {
    Failure { status: 500, code: "failed".into(), message: error.to_string() }
}

/// A byte for each turn that has ended.
fn turns() -> Result<Vec<u8>, Failure> {
    Ok(storage::get(&Scope::Everywhere, "turns").map_err(failure)?.unwrap_or_default())
}

impl commands::Guest for Frozen {
    fn run_command(call: &Call, _: String, _: String) -> Result<String, Failure> {
        let messages =
            sessions::current().and_then(|it| it.messages(None, 100)).map_err(failure)?;
        let audience = notices::Audience::Session(call.session_id().unwrap_or_default());
        notices::tell_user(&audience, Level::Info, "Brr.").map_err(failure)?;
        Ok(format!("{} messages, in {}", messages.len(), call.locale()))
    }
}

impl events::Guest for Frozen {
    fn on_event(_: &Call, _: events::Event) {
        let turns = [turns().unwrap(), vec![b'x']].concat();
        storage::set(&Scope::Everywhere, "turns", Some(&turns)).unwrap();
    }
}

impl prompt_sections::Guest for Frozen {
    fn sections(_: &Call) -> Result<Vec<prompt_sections::Section>, Failure> {
        Ok(vec![prompt_sections::Section {
            name: "ice".into(),
            order: 100,
            text: "It is cold.".into(),
        }])
    }
}

impl remotes::Guest for Frozen {
    fn run_remote(_: &Call, _: String, _: String) -> Result<String, Failure> {
        Ok(format!(r#"{{"turns": {}}}"#, turns()?.len()))
    }
}

impl tool_hooks::Guest for Frozen {
    fn before_tool(_: &Call, _: String, _: String) -> tool_hooks::Verdict {
        tool_hooks::Verdict::Ask("The shell is frozen.".into())
    }

    fn after_tool(_: &Call, _: String, _: String, _: tools::Output) -> tool_hooks::Amendment {
        tool_hooks::Amendment { output: None, context: None }
    }
}

impl tool_provider::Guest for Frozen {
    fn list_tools(_: &Call) -> Vec<tool_provider::Definition> {
        vec![tool_provider::Definition {
            name: "echo".into(),
            description: "Returns its arguments".into(),
            schema: r#"{"type": "object"}"#.into(),
        }]
    }

    fn run_tool(_: &Call, _: String, arguments: String) -> Result<String, Failure> {
        Ok(arguments)
    }
}

impl views::Guest for Frozen {
    fn render(_: &Call, place: views::Place) -> Result<String, Failure> {
        let title = if place.state.is_empty() { "Ice" } else { "Water" };
        Ok(format!(r#"[{{"type": "panel", "id": "ice", "title": "{title}", "children": []}}]"#))
    }

    fn act(_: &Call, _: views::Place, _: String) -> Result<String, Failure> {
        Ok(r#"{"state": "thawed"}"#.into())
    }
}

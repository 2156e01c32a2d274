//! The hooks whose traits differ from the WIT, with defaults or parsed JSON. wit/ documents each in
//! full, with what the manifest must claim.

use serde_json::Value;
use sideroom_view::{Interaction, Reaction, Slot};

pub use crate::bindings::events::{
    Event, Happening, InboxAction, InboxChange, Outcome, TurnEnd, TurnText,
};
pub use crate::bindings::model_provider::{Reply as ModelReply, Request as ModelRequest};
pub use crate::bindings::tool_hooks::{Amendment, Verdict};
pub use crate::bindings::tool_provider::Definition;
pub use crate::bindings::views::Place;
use crate::tools::Output;
use crate::{Call, Result, bindings, parse, to_json};

/// Slash commands.
pub trait Commands {
    /// Returns the text to show the user.
    fn run_command(call: &Call, name: &str, arguments: &str) -> Result<String>;
}

impl<T: Commands> bindings::commands::Guest for T {
    fn run_command(call: &Call, name: String, arguments: String) -> Result<String> {
        T::run_command(call, &name, &arguments)
    }
}

/// JSON methods.
pub trait Remotes {
    /// Read `body` with [`parse`].
    fn run_remote(call: &Call, name: &str, body: &str) -> Result<Value>;
}

impl<T: Remotes> bindings::remotes::Guest for T {
    fn run_remote(call: &Call, name: String, body: String) -> Result<String> {
        T::run_remote(call, &name, &body).map(|answer| to_json(&answer))
    }
}

/// Tools for the model.
pub trait ToolProvider {
    /// Leave it out if plugin.toml describes each tool.
    fn list_tools(_call: &Call) -> Vec<Definition> {
        Vec::new()
    }

    fn run_tool(call: &Call, name: &str, arguments: &str) -> Result<String>;
}

impl<T: ToolProvider> bindings::tool_provider::Guest for T {
    fn list_tools(call: &Call) -> Vec<Definition> {
        T::list_tools(call)
    }

    fn run_tool(call: &Call, name: String, arguments: String) -> Result<String> {
        T::run_tool(call, &name, &arguments)
    }
}

/// Guards and amendments of tool calls. Write only the one that you use.
pub trait ToolHooks {
    fn before_tool(_call: &Call, _name: &str, _arguments: &str) -> Verdict {
        Verdict::Pass
    }

    fn after_tool(_call: &Call, _name: &str, _arguments: &str, _output: Output) -> Amendment {
        Amendment { output: None, context: None }
    }
}

impl<T: ToolHooks> bindings::tool_hooks::Guest for T {
    fn before_tool(call: &Call, name: String, arguments: String) -> Verdict {
        T::before_tool(call, &name, &arguments)
    }

    fn after_tool(call: &Call, name: String, arguments: String, output: Output) -> Amendment {
        T::after_tool(call, &name, &arguments, output)
    }
}

/// What happens in sessions.
pub trait Events {
    /// A failure goes to the plugin's log.
    fn on_event(call: &Call, event: Event) -> Result<()>;
}

impl<T: Events> bindings::events::Guest for T {
    fn on_event(call: &Call, event: Event) {
        if let Err(failure) = T::on_event(call, event) {
            crate::log::write(crate::Level::Error, &failure.message);
        }
    }
}

/// Panels, buttons and marks in the page and the terminal.
pub trait Views {
    fn render(call: &Call, place: &Place) -> Result<Vec<Slot>>;
    fn act(call: &Call, place: &Place, interaction: Interaction) -> Result<Reaction>;
}

impl<T: Views> bindings::views::Guest for T {
    fn render(call: &Call, place: Place) -> Result<String> {
        T::render(call, &place).map(|slots| to_json(&slots))
    }

    fn act(call: &Call, place: Place, interaction: String) -> Result<String> {
        T::act(call, &place, parse(&interaction)?).map(|reaction| to_json(&reaction))
    }
}

/// Models of the plugin's own.
pub trait ModelProvider {
    fn reply_to(call: &Call, request: ModelRequest) -> Result<ModelReply>;
}

impl<T: ModelProvider> bindings::model_provider::Guest for T {
    fn reply_to(call: &Call, request: ModelRequest) -> Result<ModelReply> {
        T::reply_to(call, request)
    }
}

use schemars::JsonSchema;
use serde::Deserialize;
use sideroom_sdk::storage::Scope;
use sideroom_sdk::{Call, Commands, Remotes, Result, Stored, Tool, Tools, Value, json};

const GREETING: &str = "Hello";

struct Plugin;

// Name each trait that you implement, and claim what it offers in plugin.toml.
sideroom_sdk::export!(Plugin: Tools, Commands, Remotes);

/// The tool's schema is derived from this.
#[derive(Deserialize, JsonSchema)]
struct Person {
    /// Whom to greet.
    name: String,
}

fn greet(_call: &Call, Person { name }: Person) -> Result<String> {
    Ok(format!("{GREETING}, {name}!"))
}

impl Tools for Plugin {
    fn tools() -> Vec<Tool> {
        vec![Tool::new("{{snake_name}}_greet", "Greets a person by name", greet)]
    }
}

impl Commands for Plugin {
    fn run_command(call: &Call, _name: &str, arguments: &str) -> Result<String> {
        let name = if arguments.is_empty() { "world" } else { arguments };
        greet(call, Person { name: name.into() })
    }
}

impl Remotes for Plugin {
    fn run_remote(_call: &Call, _name: &str, _body: &str) -> Result<Value> {
        let count = Stored::<u64>::new(Scope::Everywhere, "count").update(|count| {
            *count += 1;
            Ok(*count)
        })?;
        Ok(json!({ "greeting": GREETING, "count": count }))
    }
}

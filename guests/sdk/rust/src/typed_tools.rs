//! Tools as typed functions.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;

use crate::{Call, Definition, Failure, Result, ToolProvider, parse, to_json};

/// Tools for the model, in place of [`ToolProvider`]. plugin.toml claims their names under `tools`.
pub trait Tools {
    fn tools() -> Vec<Tool>;
}

type Run = dyn Fn(&Call, &str) -> Result<String>;

pub struct Tool {
    name: &'static str,
    description: &'static str,
    schema: fn() -> String,
    run: Box<Run>,
}

impl Tool {
    /// `A` is a struct. The model is shown its schema, with the doc comments of its fields.
    pub fn new<A: DeserializeOwned + JsonSchema>(
        name: &'static str,
        description: &'static str,
        run: impl Fn(&Call, A) -> Result<String> + 'static,
    ) -> Self {
        let run = Box::new(move |call: &Call, arguments: &str| run(call, parse(arguments)?));
        Self { name, description, schema: schema_of::<A>, run }
    }
}

impl<T: Tools> ToolProvider for T {
    fn list_tools(_call: &Call) -> Vec<Definition> {
        let definition = |tool: Tool| Definition {
            name: tool.name.into(),
            description: tool.description.into(),
            schema: (tool.schema)(),
        };
        T::tools().into_iter().map(definition).collect()
    }

    fn run_tool(call: &Call, name: &str, arguments: &str) -> Result<String> {
        let tool = T::tools().into_iter().find(|tool| tool.name == name);
        (tool.ok_or_else(|| Failure::unknown(name))?.run)(call, arguments)
    }
}

fn schema_of<A: JsonSchema>() -> String {
    // Not every provider follows a `$ref`.
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<A>();
    // The type's name and comment are for its readers. The tool has a description of its own.
    schema.remove("title");
    schema.remove("description");
    to_json(&schema)
}

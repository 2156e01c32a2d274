//! Checks the arguments of plugins' tools.

use std::num::NonZeroUsize;
use std::sync::Arc;

use jsonschema::Validator;
use lru::LruCache;
use parking_lot::Mutex;
use serde_json::Value;
use sideroom_api::ToolDefinition;

const SCHEMAS_KEPT: NonZeroUsize = NonZeroUsize::new(256).unwrap();
const PROBLEMS_SHOWN: usize = 5;

/// Compiled on a tool's first call, and found again by their text.
pub struct Schemas {
    parsed: Mutex<LruCache<String, Arc<Value>>>,
    compiled: Mutex<LruCache<String, Arc<Validator>>>,
}

impl Default for Schemas {
    fn default() -> Self {
        Self {
            parsed: LruCache::new(SCHEMAS_KEPT).into(),
            compiled: LruCache::new(SCHEMAS_KEPT).into(),
        }
    }
}

impl Schemas {
    pub fn parsed(&self, tool: &ToolDefinition) -> Arc<Value> {
        let parse = || Arc::new(serde_json::from_str(&tool.schema).unwrap_or_default());
        self.parsed.lock().get_or_insert_ref(&tool.schema, parse).clone()
    }

    pub fn check(&self, tool: &ToolDefinition, arguments: &str) -> Result<(), String> {
        let name = &tool.name;
        let compile = || {
            jsonschema::validator_for(&self.parsed(tool)).map(Arc::new).map_err(|it| it.to_string())
        };
        let validator = (self
            .compiled
            .lock()
            .try_get_or_insert_ref(&tool.schema, compile)
            .cloned())
        .map_err(|why| {
            format!(
                "The schema of `{name}` is broken, which only its plugin's author can mend: {why}"
            )
        })?;
        let arguments = serde_json::from_str(arguments).map_err(|error| error.to_string())?;
        let problems: Vec<_> = (validator.iter_errors(&arguments).take(PROBLEMS_SHOWN))
            .map(|problem| match problem.instance_path().as_str() {
                "" => problem.masked_with("the object").to_string(),
                path => problem.masked_with(format!("`{}`", &path[1..])).to_string(),
            })
            .collect();
        if problems.is_empty() {
            return Ok(());
        }
        Err(format!(
            "The arguments do not fit the schema of `{name}`: {}. Correct them and call it again.",
            problems.join("; ")
        ))
    }
}

//! Runs Sideroom plugins in an agent loop that is not Sideroom's, with no database and no model: it
//! takes a slash command or `TOOL {json}` from each argument.
//!
//! cargo run -p sideroom-runtime --example another_agent -- PLUGIN.wasm '/command words' 'tool {}'

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use sideroom_api::{
    Agent, Audience, Author, Call, Condition, Error, Header, Limits, PluginId, Plugins, Posture,
    Result, Settings, Shelf,
};
use sideroom_runtime::{Package, Runtime};

/// Offers plugins storage, folders and notices. The trait refuses all that is left out.
#[derive(Default)]
struct TinyAgent {
    storage: Mutex<HashMap<String, Vec<u8>>>,
    notices: Mutex<Vec<String>>,
}

impl Agent for TinyAgent {
    fn storage_get(&self, shelf: &Shelf, key: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.storage.lock().unwrap().get(&address(shelf, key)).cloned())
    }

    fn storage_set(
        &self,
        shelf: &Shelf,
        key: &str,
        value: Option<&[u8]>,
        when: Condition,
    ) -> Result<bool> {
        let (mut storage, address) = (self.storage.lock().unwrap(), address(shelf, key));
        if matches!(when, Condition::IfValueIs(old) if old != storage.get(&address).map(Vec::as_slice))
        {
            return Ok(false);
        }
        match value {
            Some(value) => storage.insert(address, value.into()),
            None => storage.remove(&address),
        };
        Ok(true)
    }

    fn resolve_folder(&self, path: &Path) -> Result<PathBuf> {
        path.canonicalize().map_err(|error| Error::NotFound(format!("{}: {error}", path.display())))
    }

    fn tell_model(&self, _: &PluginId, _: Audience, _: Option<&str>, text: &str) -> Result<()> {
        self.notices.lock().unwrap().push(text.into());
        Ok(())
    }
}

fn address(shelf: &Shelf, key: &str) -> String {
    format!("{:?}", (shelf.plugin, &shelf.scope, key))
}

type AnyResult<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Returns a line for each thing that the plugin did.
pub async fn converse(plugin: &Path, inputs: &[String]) -> AnyResult<Vec<String>> {
    let (cache, limits) = (tempfile::tempdir()?, Limits::default());
    let runtime = Runtime::new(cache.path().into(), limits);
    runtime.add_checked(Package::read(plugin, "argument", &limits)?, Default::default()).await?;

    let agent = Arc::new(TinyAgent::default());
    let settings = Settings {
        model: "none".into(),
        effort: None,
        posture: Posture::default(),
        message_bytes: None,
    };
    let session = Header::new("only".into(), std::env::current_dir()?.canonicalize()?, settings);
    let call = Call {
        agent: agent.clone(),
        session: Some(session.into()),
        locale: "en".into(),
        caller: Author::User,
        depth: 0,
    };
    let (call, mut said) = (Arc::new(call), Vec::new());
    for input in inputs {
        let (name, arguments) = input.split_once(' ').unwrap_or((input, ""));
        if let Some(command) = name.strip_prefix('/') {
            said.push(format!(
                "command: {}",
                runtime.run_command(&call, command, arguments).await?
            ));
        } else {
            let clearance = runtime.before_tool(&call, name, arguments).await?;
            if !clearance.asks.is_empty() {
                return Err("a guard wants to ask the user, which this agent cannot".into());
            }
            let arguments = clearance.rewritten.as_deref().unwrap_or(arguments);
            let mut output = match clearance.answer {
                Some(answer) => answer,
                None => runtime.run_tool(&call, name, arguments).await,
            };
            runtime.after_tool(&call, name, arguments, &mut output).await;
            said.push(format!("tool: {}", output.text));
        }
        said.extend(agent.notices.lock().unwrap().drain(..).map(|text| format!("notice: {text}")));
    }
    said.extend(
        runtime.prompt_sections(&call).await.iter().map(|it| format!("prompt: {}", it.text)),
    );
    said.extend(
        runtime.roots(&call).await?.iter().map(|it| format!("root: {}", it.path.display())),
    );
    Ok(said)
}

#[tokio::main]
async fn main() -> AnyResult<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (plugin, inputs) = arguments.split_first().ok_or("give a plugin's .wasm file")?;
    converse(Path::new(plugin), inputs)
        .await?
        .iter()
        .for_each(|line| println!("{}", line.escape_debug()));
    Ok(())
}

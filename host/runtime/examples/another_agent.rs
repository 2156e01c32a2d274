//! Runs Sideroom plugins in an agent loop that is not Sideroom's, with no database and no model: it
//! takes a slash command or `TOOL {json}` from each argument.
//!
//! cargo run -p sideroom-runtime --example another_agent -- PLUGIN.wasm '/command words' 'tool {}'

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use sideroom_api::capability::{Capabilities, Folders, Notices, Storage};
use sideroom_api::{
    Audience, Author, Call, Condition, Error, Header, Limits, PluginId, Plugins, Posture, Result,
    SessionSettings, StorageArea,
};
use sideroom_runtime::{Package, Runtime};

/// Offers plugins storage, folders and notices. They are refused all else.
#[derive(Default)]
struct TinyAgent {
    storage: Mutex<HashMap<StorageArea, BTreeMap<String, Vec<u8>>>>,
    notices: Mutex<Vec<String>>,
}

#[async_trait]
impl Storage for TinyAgent {
    fn get(&self, area: &StorageArea, key: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.storage.lock().unwrap().get(area).and_then(|values| values.get(key).cloned()))
    }

    async fn set(
        &self,
        area: StorageArea,
        key: String,
        value: Option<Vec<u8>>,
        when: Condition,
    ) -> Result<bool> {
        let mut storage = self.storage.lock().unwrap();
        let values = storage.entry(area).or_default();
        if matches!(when, Condition::IfValueIs(old) if old.as_ref() != values.get(&key)) {
            return Ok(false);
        }
        match value {
            Some(value) => values.insert(key, value),
            None => values.remove(&key),
        };
        Ok(true)
    }

    fn keys(&self, area: &StorageArea, prefix: &str) -> Result<Vec<String>> {
        let storage = self.storage.lock().unwrap();
        let keys = storage.get(area).into_iter().flat_map(BTreeMap::keys);
        Ok(keys.filter(|key| key.starts_with(prefix)).cloned().collect())
    }
}

impl Folders for TinyAgent {
    fn resolve(&self, path: &Path) -> Result<PathBuf> {
        path.canonicalize().map_err(|error| Error::NotFound(format!("{}: {error}", path.display())))
    }

    fn normalize(&self, path: &Path) -> Result<PathBuf> {
        self.resolve(path).or_else(|_| Ok(path.into()))
    }
}

#[async_trait]
impl Notices for TinyAgent {
    async fn tell_model(
        &self,
        _: &PluginId,
        _: Audience,
        _: Option<String>,
        text: String,
    ) -> Result<()> {
        self.notices.lock().unwrap().push(text);
        Ok(())
    }
}

type AnyResult<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Returns a line for each thing that the plugin did.
pub async fn converse(plugin: &Path, inputs: &[String]) -> AnyResult<Vec<String>> {
    let (cache, limits) = (tempfile::tempdir()?, Limits::default());
    let runtime = Runtime::new(cache.path().into(), limits);
    runtime.add_checked(Package::read(plugin, "argument", &limits)?, Default::default()).await?;

    let agent = Arc::new(TinyAgent::default());
    let settings = SessionSettings::new("none".into(), None, Posture::default());
    let session = Header::new("only".into(), std::env::current_dir()?.canonicalize()?, settings);
    let offered = Capabilities {
        storage: Some(agent.clone()),
        folders: Some(agent.clone()),
        notices: Some(agent.clone()),
        ..Capabilities::default()
    };
    let call = Call::new(offered.into(), Some(session.into()), "en".into(), Author::User);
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

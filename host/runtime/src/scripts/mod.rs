//! Script plugins. An engine is compiled once, and each script gets instances of its own.

mod describe;
mod files;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use sideroom_manifest::{Manifest, ScriptClaim};
use tokio::sync::OnceCell;
use wasmtime::component::InstancePre;

pub use self::describe::{Described, Draft};
pub use self::files::ScriptFolder;
use self::files::{Gathering, Packed};
use crate::Runtime;
use crate::deadline::Budget;
use crate::engine::Engine;
use crate::error::Cause;
use crate::exports::{ALL_EXPORTS, ExportIndices};
use crate::imports::State;
use crate::instance::{Code, Instance, explain_trap};
use crate::package::Source;
use crate::plugin::Profile;
use crate::runtime::Shared;
use crate::shipped::files_in;

/// Starts the name of a section that holds one of a script's files. The file's path is the rest.
pub const SCRIPT_SECTION: &str = "sideroom:script/";

/// A component of the world `engine`.
pub struct ScriptEngine {
    /// Tells this engine from each other, and from its own other versions.
    pub digest: String,
    /// Called only if its code is not in the compile cache. It may block.
    pub component: Box<dyn Fn() -> Result<Vec<u8>, String> + Send + Sync>,
    /// Answers `script.read-library`.
    pub library: fn(&str) -> Option<Vec<u8>>,
}

/// Gives the engine of a name, if there is one.
pub type Engines = Box<dyn Fn(&str) -> Option<ScriptEngine> + Send + Sync>;

#[derive(Default)]
pub(crate) struct ScriptEngines {
    find: OnceLock<Engines>,
    linked: Mutex<HashMap<String, Arc<OnceCell<Arc<Linked>>>>>,
    /// The instance that has last described a script, for the version that comes of it.
    described: Mutex<Option<Box<Instance>>>,
    /// An instance that has run nothing, made after a save for the next one.
    blank: Mutex<Option<Box<Instance>>>,
}

pub(crate) struct Linked {
    wasm: Arc<Engine>,
    pre: InstancePre<State>,
    exports: ExportIndices,
    source: Arc<Source>,
    pub library: fn(&str) -> Option<Vec<u8>>,
}

/// What an engine's instance knows of its script.
#[derive(Clone)]
pub(crate) struct Script {
    pub entry: String,
    pub engine: Arc<Linked>,
    files: Arc<Packed>,
    /// Set until the files have been gathered.
    gathering: Option<Gathering>,
    memo_key: blake3::Hash,
    may_keep: bool,
}

impl Runtime {
    /// Without engines, no script loads. Only the first call counts.
    pub fn use_engines(&self, engines: Engines) {
        self.shared.script_engines.find.get_or_init(|| engines);
    }
}

impl Shared {
    pub async fn code_of_script(
        self: &Arc<Self>,
        claim: &ScriptClaim,
        package: &Source,
        owner: &str,
    ) -> Result<Code, String> {
        let files = Packed(files_in(&package.bytes()?, SCRIPT_SECTION));
        Ok(self.script_engine(&claim.engine).await?.code(claim, files, owner))
    }

    /// A failure is not remembered, since it may be the network's.
    async fn script_engine(self: &Arc<Self>, name: &str) -> Result<Arc<Linked>, String> {
        let ScriptEngines { find, linked, .. } = &self.script_engines;
        let cell = linked.lock().entry(name.into()).or_default().clone();
        let link = || async {
            let unknown = || format!("there is no engine {name:?}; it needs a newer Sideroom");
            let ScriptEngine { digest, component, library } =
                find.get().and_then(|find| find(name)).ok_or_else(unknown)?;
            let source = Arc::new(Source::Elsewhere { digest, read: component });
            let (wasm, pre) = self.link(source.clone(), false).await?;
            let names = ALL_EXPORTS.iter().map(|name| name.to_string()).collect();
            let exports =
                ExportIndices::find(&pre, &names).map_err(|it| source.explain_mismatch(&it))?;
            Ok(Arc::new(Linked { wasm, pre, exports, source, library }))
        };
        cell.get_or_try_init(link).await.cloned()
    }
}

impl ScriptEngines {
    /// Spares a save its second start. The memo's key tells that the grants are as they were, and
    /// the log that it is a later version of the same plugin.
    pub fn take_described(&self, code: &Code, profile: &Arc<Profile>) -> Option<Box<Instance>> {
        let wanted = code.script.as_ref()?;
        let mut instance = self.described.lock().take()?;
        let found = instance.script();
        let is_same = found.memo_key == wanted.memo_key
            && found.entry == wanted.entry
            && found.files.0 == wanted.files.0;
        let state = instance.store.data_mut();
        (is_same && state.adopt(profile)).then_some(instance)
    }
}

/// An engine trusts its memo, so code must not reach through one to a version that may do more.
pub(crate) fn memo_owner(version: &str, manifest: &Manifest) -> String {
    format!("{version} {:?}", manifest.requested_grants())
}

impl Linked {
    fn code(self: Arc<Self>, claim: &ScriptClaim, files: Packed, owner: &str) -> Code {
        let memo_key = blake3::keyed_hash(self.source.key().as_bytes(), owner.as_bytes());
        Code {
            engine: self.wasm.clone(),
            pre: self.pre.clone(),
            exports: self.exports.clone(),
            source: self.source.clone(),
            script: Some(Script {
                entry: claim.entry.clone(),
                engine: self,
                files: Arc::new(files),
                gathering: None,
                memo_key,
                may_keep: false,
            }),
        }
    }
}

impl Script {
    pub fn folder(&self) -> &dyn ScriptFolder {
        self.gathering.as_ref().map_or(&*self.files, |it| &*it.folder)
    }

    pub fn read(&mut self, path: &str) -> Option<Vec<u8>> {
        match &mut self.gathering {
            Some(gathering) => gathering.read(path),
            None => self.files.read(path, usize::MAX),
        }
    }

    pub fn recall(&self) -> Option<Vec<u8>> {
        self.engine.wasm.cache.recall(self.memo_key)
    }

    /// Once in each start.
    pub fn keep(&mut self, memo: &[u8]) {
        if std::mem::take(&mut self.may_keep) {
            self.engine.wasm.cache.keep(self.memo_key, memo);
        }
    }
}

/// Calls a function of `script-engine`. Its error means that the script does not load.
macro_rules! ask_engine {
    ($instance:expr, $code:expr, $profile:expr, $method:ident($($argument:expr),*)) => {
        async {
            let Instance { store, exports, pauses, .. } = &mut *$instance;
            let guest = exports.script_engine.as_ref().expect("an engine has every export");
            let _ticking = $code.engine.keep_ticking();
            let asking = guest.$method(&mut *store, $($argument),*);
            let answer = pauses.limit(Budget::Start, $profile, asking).await?;
            answer.map_err(|trap| explain_trap(store.data(), &trap))?.map_err(Cause::Unloadable)
        }
    };
}
use ask_engine;

impl Instance {
    pub async fn start_script(&mut self, code: &Code, profile: &Profile) -> Result<(), Cause> {
        self.script().may_keep = true;
        ask_engine!(self, code, profile, call_start()).await?;
        self.script().may_keep = false;
        Ok(())
    }

    fn script(&mut self) -> &mut Script {
        self.store.data_mut().script.as_mut().expect("it is an engine's instance")
    }
}

//! What the host provides, a file per WIT interface. A refusal is a WIT `result`; an `Err` of
//! wasmtime's is a trap, and costs the guest its instance.

mod calls;
mod command_catalog;
mod composer;
mod config;
mod context;
mod controls;
mod credentials;
mod desktop;
mod exec;
mod expiring;
mod facts;
mod files;
mod fork_options;
mod grants;
mod handles;
mod http;
mod journal;
mod log;
mod model;
mod notices;
mod oauth;
mod plugins;
mod processes;
mod reach;
mod running_tool;
mod script;
mod sessions;
mod shipped_files;
mod storage;
mod timers;
mod tools;
mod ui;
mod workspaces;

use std::path::PathBuf;
use std::sync::Arc;

use serde::de::IgnoredAny;
use sideroom_api::capability::Capabilities;
use sideroom_api::{Author, Call, ContextEditor, Error, OnText, PluginId, Result, Signal};
use wasmtime_wasi::{ResourceTable, WasiCtx, WasiCtxView, WasiView};

use crate::bindings::host::types;
use crate::deadline::{Budget, Pauses};
use crate::memory::Account;
use crate::output::Output;
use crate::plugin::{Profile, Role};
use crate::scripts::Script;
use crate::{Manifest, Runtime};

/// Pollables and streams that one instance may hold.
const WASI_RESOURCES: usize = 4096;

const REFUSALS_TRACED: usize = 20;

/// The data of one instance's store.
pub(crate) struct State {
    pub account: Account,
    profile: Arc<Profile>,
    pauses: Arc<Pauses>,
    call: Option<Arc<Call>>,
    handles: handles::Handles,
    /// In an event's call, frames wait for its return: after a trap it is made again.
    pub holds_frames: bool,
    held_frames: Vec<Signal>,
    /// Set while the plugin lists the commands that it adds.
    pub is_listing_commands: bool,
    /// Of the current call.
    pub budget: Budget,
    pub role: Role,
    /// The manifest with the grants that the current call has asked for.
    widened: Option<Arc<Manifest>>,
    /// Set in an engine's instance.
    pub script: Option<Script>,
    /// The session that the current call has moved the user to.
    opened: Option<String>,
    /// Notices, questions and frames that the current call has sent.
    announcements: usize,
    /// How many changes the current call has stored.
    writes: usize,
    /// The user's unsent text, during a view's action.
    pub draft: Option<String>,
    has_read_draft: bool,
    /// Set while the plugin answers as a model.
    pub on_text: Option<OnText>,
    /// The tokens that it has reported, as a model, as read from a cache and as written to one.
    pub cached_tokens: (u64, u64),
    /// Set during a context hook.
    pub context: Option<Arc<dyn ContextEditor>>,
    /// Of the current call, if calls are traced.
    pub refusals: Vec<String>,
    /// Set once the current call is a service's, or has called one.
    pub chain: Option<crate::dispatch::Chain>,
    /// Made on first use: most calls never touch WASI.
    wasi: Option<Box<Wasi>>,
}

struct Wasi {
    context: WasiCtx,
    table: ResourceTable,
    output: Output,
}

type Answer<T> = std::result::Result<T, ImportError>;

pub enum ImportError {
    Refusal(Error),
    Trap(wasmtime::Error),
}

impl State {
    pub fn new(
        profile: Arc<Profile>,
        account: Account,
        pauses: Arc<Pauses>,
        call: Option<Arc<Call>>,
    ) -> Self {
        Self {
            account,
            profile,
            pauses,
            call,
            handles: handles::Handles::default(),
            holds_frames: false,
            held_frames: Vec::new(),
            is_listing_commands: false,
            budget: Budget::Hook,
            role: Role::Other,
            widened: None,
            script: None,
            opened: None,
            announcements: 0,
            writes: 0,
            draft: None,
            has_read_draft: false,
            on_text: None,
            cached_tokens: (0, 0),
            context: None,
            refusals: Vec::new(),
            chain: None,
            wasi: None,
        }
    }

    /// Gives it another version's manifest and settings, unless that writes to another log.
    pub fn adopt(&mut self, profile: &Arc<Profile>) -> bool {
        let shares_log = Arc::ptr_eq(&self.profile.log, &profile.log);
        if shares_log {
            self.profile = profile.clone();
        }
        shares_log
    }

    pub fn begin(&mut self, call: Arc<Call>) {
        self.call = Some(call);
        if let Some(wasi) = &self.wasi {
            wasi.output.begin_call(self.is_private());
        }
    }

    pub fn end(&mut self) {
        self.call = None;
        self.widened = None;
        self.opened = None;
        self.holds_frames = false;
        self.is_listing_commands = false;
        self.announcements = 0;
        self.writes = 0;
        self.draft = None;
        self.has_read_draft = false;
        self.on_text = None;
        self.cached_tokens = (0, 0);
        self.context = None;
        self.chain = None;
        self.handles.expire(&mut self.account);
    }

    pub fn last_words(&self) -> String {
        self.wasi.as_ref().map(|wasi| wasi.output.last_words.text()).unwrap_or_default()
    }

    /// The call is made for an ephemeral session.
    pub fn is_private(&self) -> bool {
        self.calling_session().is_some_and(|session| session.ephemeral)
    }

    fn log_line(&self, line: &str) {
        self.profile.log.push(format!("{line}\n").as_bytes(), self.is_private());
    }

    /// What the current call is granted.
    fn manifest(&self) -> &Arc<Manifest> {
        self.widened.as_ref().unwrap_or(&self.profile.manifest)
    }

    fn plugin(&self) -> &PluginId {
        &self.profile.id
    }

    fn call(&self) -> Result<&Arc<Call>> {
        let too_early =
            || Error::Conflict("the plugin is still starting; do this in an export".into());
        self.call.as_ref().ok_or_else(too_early)
    }

    fn agent(&self) -> Result<Arc<Capabilities>> {
        Ok(self.call()?.agent.clone())
    }

    /// Waits for a change to be stored, and then rests if the call keeps writing.
    async fn write<T>(&mut self, change: impl Future<Output = Result<T>>) -> Result<T> {
        self.writes += 1;
        self.profile.pace.write(self.writes, change).await
    }

    fn runtime(&self) -> Result<Runtime> {
        self.profile
            .runtime
            .upgrade()
            .ok_or_else(|| Error::Other("the host is shutting down".into()))
    }

    /// For what the plugin starts that may lead to other plugins, or back to itself.
    fn nested_call(&self) -> Result<Arc<Call>> {
        let (outer, caller) = (self.call()?, Author::Plugin(self.plugin().clone()));
        Ok(Arc::new(Call { caller, depth: outer.depth + 1, tool: None, ..Call::clone(outer) }))
    }
}

fn as_text(path: PathBuf) -> Answer<String> {
    let not_text = |path: std::ffi::OsString| {
        Error::Invalid(format!("{} is not UTF-8; rename it", path.display()))
    };
    Ok(path.into_os_string().into_string().map_err(not_text)?)
}

pub(crate) fn check_json(text: &str, what: &str) -> Result<()> {
    match serde_json::from_str::<IgnoredAny>(text) {
        Ok(_) => Ok(()),
        Err(error) => Err(Error::Invalid(format!("{what} is not JSON: {error}"))),
    }
}

impl WasiView for State {
    /// Clocks and random numbers, but no files, sockets or environment.
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let is_private = self.is_private();
        let wasi = self.wasi.get_or_insert_with(|| {
            let output = Output::new(self.profile.log.clone(), is_private);
            let mut builder = WasiCtx::builder();
            builder.stdout(output.clone()).stderr(output.clone());
            builder.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
            let mut table = ResourceTable::new();
            table.set_max_capacity(WASI_RESOURCES);
            Box::new(Wasi { context: builder.build(), table, output })
        });
        WasiCtxView { ctx: &mut wasi.context, table: &mut wasi.table }
    }
}

impl types::Host for State {
    fn convert_error(&mut self, error: ImportError) -> wasmtime::Result<types::Error> {
        match error {
            ImportError::Refusal(refusal) => {
                // For a plugin that asks at first use, a denial is only the cue to ask.
                if let Error::Denied(why) = &refusal
                    && !self.profile.manifest.asks_at_first_use
                {
                    self.log_line(&format!("denied: {why}"));
                }
                if self.profile.tracer.is_some() && self.refusals.len() < REFUSALS_TRACED {
                    self.refusals.push(refusal.to_string());
                }
                Ok(refusal.into())
            }
            ImportError::Trap(trap) => Err(trap),
        }
    }
}

impl From<Error> for ImportError {
    fn from(refusal: Error) -> Self {
        Self::Refusal(refusal)
    }
}

impl From<wasmtime::Error> for ImportError {
    fn from(trap: wasmtime::Error) -> Self {
        Self::Trap(trap)
    }
}

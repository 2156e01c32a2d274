//! One version of one plugin: its code, compiled when first needed, and its pool of instances.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use sideroom_api::{Call, Limits, PluginId, ToolDefinition};
use sideroom_manifest::Watcher;
use tokio::sync::OnceCell;

use crate::error::{CallError, Cause};
use crate::exports::ExportIndices;
use crate::instance::{Code, Instance, explain_trap};
use crate::memory::Account;
use crate::output::PluginLog;
use crate::pace::Pace;
use crate::package::Source;
use crate::pool::Pool;
use crate::presence::Presence;
use crate::runtime::{Shared, WeakRuntime};
use crate::scripts::memo_owner;
use crate::seats::Seats;
use crate::shipped::Shipment;
use crate::switch::Switch;
use crate::trace::{Started, Tracer};
use crate::{LoadError, Manifest, Package, Runtime, SettingValues};

pub(crate) const ONLY_WATCHES: &str =
    "this hook can change nothing while plugin.toml lists it under `only-watches`";

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

/// What a plugin's instances know of it.
pub(crate) struct Profile {
    pub id: PluginId,
    pub manifest: Arc<Manifest>,
    pub settings: SettingValues,
    /// By their names. No guest sees these.
    pub secrets: Vec<(String, String)>,
    pub limits: Limits,
    pub pace: Pace,
    pub log: Arc<PluginLog>,
    pub switch: Arc<Switch>,
    pub tracer: Option<Tracer>,
    pub runtime: WeakRuntime,
}

pub(crate) struct Plugin {
    pub profile: Arc<Profile>,
    pub origin: String,
    /// Tells it from each other version that this process has loaded.
    pub serial: u64,
    pub exports: BTreeSet<String>,
    pub tools: OnceCell<Vec<Arc<ToolDefinition>>>,
    pub presence: Presence,
    pub shipment: Shipment,
    source: Arc<Source>,
    shared: Arc<Shared>,
    code: OnceCell<Result<Code, String>>,
    pool: Mutex<Pool>,
    seats: Seats,
}

/// What an export is called for, where that decides what it may wait for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// A screen waits for it.
    Draws,
    /// A turn waits for it, and can as well wait for the user.
    ShapesTurn,
    Other,
}

impl Role {
    /// `method` is in the bindings' spelling.
    pub fn of(method: &str) -> Self {
        match method {
            "call_render" | "call_draw_entry" | "call_draw_call" | "call_suggest"
            | "call_list_commands" => Self::Draws,
            "call_before_tool" | "call_after_tool" | "call_sections" | "call_edit_context"
            | "call_on_request" | "call_choose_model" => Self::ShapesTurn,
            _ => Self::Other,
        }
    }
}

/// Calls an export: `invoke!(plugin, call, budget, interface.method(arguments))`. Two functions may
/// follow, which are given the instance's state before the call and after it has returned.
macro_rules! invoke {
    ($plugin:expr, $call:expr, $budget:expr, $interface:ident.$method:ident($($argument:expr),*) $(, $before:expr, $after:expr)?) => {
        async {
            let role = $crate::plugin::Role::of(stringify!($method));
            let (code, mut instance) = $plugin.take_instance($call, role).await?;
            let started = $plugin.profile.tracer.as_ref().map(|_| {
                let export = concat!(stringify!($interface), ".", stringify!($method));
                $crate::trace::Started::new(export, &[$(&$argument),*])
            });
            instance.store.data_mut().budget = $budget;
            instance.store.data_mut().role = role;
            $($before(instance.store.data_mut());)?
            let guest = instance.exports.$interface.as_ref();
            let guest = guest.expect("claims were checked against exports at load");
            let lent = wasmtime::component::Resource::new_borrow(0);
            let ticking = code.engine.keep_ticking();
            let running = guest.$method(&mut instance.store, lent, $($argument),*);
            let outcome = instance.pauses.limit($budget, &$plugin.profile, running).await;
            drop(ticking);
            $(if let Ok(Ok(_)) = outcome {
                $after(instance.store.data_mut());
            })?
            $plugin.finish(instance, outcome, started)
        }
    };
}
pub(crate) use invoke;

impl Plugin {
    pub fn new(
        package: Package,
        settings: SettingValues,
        log: Arc<PluginLog>,
        switch: Arc<Switch>,
        runtime: &Runtime,
    ) -> Result<Self, LoadError> {
        let (id, shared) = (package.id(), runtime.shared.clone());
        let Package { component, origin, manifest, exports, .. } = package;
        let (settings, secrets) = sideroom_manifest::settle(&manifest, settings)
            .map_err(|cause| LoadError { origin: manifest.name.clone(), cause })?;
        let (limits, tracer, runtime) =
            (shared.limits, shared.tracer.get().cloned(), runtime.downgrade());
        let pace = Pace::default();
        let profile = Arc::new(Profile {
            id,
            manifest: Arc::new(manifest),
            settings,
            secrets,
            limits,
            pace,
            log,
            switch,
            tracer,
            runtime,
        });
        Ok(Self {
            profile,
            origin,
            serial: NEXT_SERIAL.fetch_add(1, Relaxed),
            exports,
            tools: OnceCell::new(),
            presence: Presence::default(),
            shipment: Shipment::new(component.clone()),
            source: component,
            shared,
            code: OnceCell::new(),
            pool: Mutex::default(),
            seats: Seats::default(),
        })
    }

    pub fn id(&self) -> &PluginId {
        &self.profile.id
    }

    pub fn manifest(&self) -> &Manifest {
        &self.profile.manifest
    }

    pub fn only_watches(&self, hook: Watcher) -> bool {
        self.manifest().only_watches.contains(&hook)
    }

    /// Refuses a change from a hook that has promised to make none.
    pub fn check_may_change(&self, hook: Watcher) -> Result<(), CallError> {
        match self.only_watches(hook) {
            true => Err(self.error(Cause::Failed(ONLY_WATCHES.into()))),
            false => Ok(()),
        }
    }

    /// Compiles it and makes an instance, which checks the types of its exports.
    pub async fn check(&self) -> Result<(), LoadError> {
        let checked = async {
            let code = self.code().await?;
            match self.shared.script_engines.take_described(code, &self.profile) {
                Some(started) => Ok(started),
                None => self.instantiate(code, None).await,
            }
        };
        let instance = checked
            .await
            .map_err(|cause| LoadError { origin: self.origin.clone(), cause: cause.at_start() })?;
        self.offer_to_pool(instance);
        Ok(())
    }

    /// Takes an idle instance or makes one. It waits only for one that a session keeps, and not in a
    /// nested call, which that instance may itself be waiting for.
    pub async fn take_instance(
        &self,
        call: &Arc<Call>,
        role: Role,
    ) -> Result<(&Code, Box<Instance>), CallError> {
        let deepest = self.profile.limits.nested_calls;
        if call.depth >= deepest {
            return Err(self.error(Cause::TooDeep(deepest)));
        }
        let mut seat = match call.session.as_ref().filter(|_| self.manifest().session_instances) {
            Some(session) => {
                let may_wait = call.depth == 0 && role != Role::Draws;
                Box::pin(self.seats.take(&session.id, may_wait)).await
            }
            None => None,
        };
        self.check_is_on().map_err(|cause| self.error(cause))?;
        let idle = match &mut seat {
            Some(_) if self.is_quarantined() => Err(Cause::Quarantined),
            Some(seat) => Ok(seat.take()),
            None => self.pool.lock().take(),
        };
        let idle = idle.map_err(|cause| self.error(cause))?;
        if let (Some(Ok(code)), Some(mut instance)) = (self.code.get(), idle) {
            instance.seat = seat;
            instance.store.data_mut().begin(call.clone());
            instance.store.set_epoch_deadline(1);
            return Ok((code, instance));
        }
        // Boxed, so that the rare path does not enlarge every call's future.
        let made = Box::pin(async {
            let code = self.code().await?;
            // A script's top level would otherwise leave one session's data to the calls of another.
            let is_lent = code.script.is_none() || seat.is_some();
            let mut instance = self.instantiate(code, is_lent.then(|| call.clone())).await?;
            instance.store.data_mut().begin(call.clone());
            instance.seat = seat;
            self.check_is_on().map(|()| (code, instance))
        });
        made.await.map_err(|cause| self.record(cause, call.ephemeral_session().is_some()))
    }

    pub fn finish<T: std::fmt::Debug>(
        &self,
        mut instance: Box<Instance>,
        outcome: Result<wasmtime::Result<T>, Cause>,
        started: Option<Box<Started>>,
    ) -> Result<T, CallError> {
        let state = instance.store.data_mut();
        let outcome = outcome
            .and_then(|returned| returned.map_err(|error| explain_trap(state, &error)))
            .map_err(|cause| self.record(cause, state.is_private()));
        if let (Some(started), Some(tracer)) = (started, &self.profile.tracer) {
            tracer(started.finish(self.id(), &outcome, std::mem::take(&mut state.refusals)));
        }
        let value = outcome?;
        state.end();
        match instance.seat.take() {
            Some(mut seat) if self.shared.totals.has_room_for_idle(&self.shared.limits) => {
                *seat = Some(instance);
            }
            Some(_) => {}
            None => self.offer_to_pool(instance),
        }
        Ok(value)
    }

    /// A caller may still hold the set of plugins from before this one was disabled or removed.
    fn check_is_on(&self) -> Result<(), Cause> {
        if self.profile.switch.is_off() { Err(Cause::Stopped) } else { Ok(()) }
    }

    fn offer_to_pool(&self, instance: Box<Instance>) {
        if self.shared.reuses_instances()
            && self.shared.totals.has_room_for_idle(&self.shared.limits)
        {
            let spare = self.pool.lock().offer(instance);
            drop(spare);
        }
    }

    pub fn error(&self, cause: Cause) -> CallError {
        let Manifest { name, version, .. } = self.manifest();
        CallError { name: name.clone(), version: version.clone(), cause }
    }

    /// Drops its idle instances and lifts a quarantine.
    pub fn restart(&self) {
        *self.pool.lock() = Pool::default();
        self.seats.clear();
    }

    pub fn is_quarantined(&self) -> bool {
        self.pool.lock().is_quarantined()
    }

    pub fn last_error(&self) -> Option<String> {
        match self.code.get() {
            Some(Err(cause)) => Some(cause.clone()),
            _ => self.pool.lock().last_crash(),
        }
    }

    fn record(&self, cause: Cause, is_private: bool) -> CallError {
        let error = self.error(cause);
        self.profile.log.push(format!("error: {error}\n").as_bytes(), is_private);
        if matches!(error.cause, Cause::Trapped(_) | Cause::TimedOut { .. } | Cause::Unloadable(_))
        {
            self.pool.lock().count_crash(error.to_string());
        }
        error
    }

    async fn instantiate(
        &self,
        code: &Code,
        call: Option<Arc<Call>>,
    ) -> Result<Box<Instance>, Cause> {
        let account = Account::open(&self.shared.totals, &self.shared.limits)?;
        let mut instance = Instance::new(code, &self.profile, account, call).await?;
        if code.script.is_some() {
            instance.start_script(code, &self.profile).await?;
        }
        Ok(instance)
    }

    fn memo_owner(&self) -> String {
        let version = match &*self.source {
            Source::InMemory(_) => &self.origin,
            Source::Elsewhere { digest, .. } => digest,
        };
        memo_owner(version, self.manifest())
    }

    async fn code(&self) -> Result<&Code, Cause> {
        let compile = || async {
            if let Some(claim) = &self.manifest().script {
                return self.shared.code_of_script(claim, &self.source, &self.memo_owner()).await;
            }
            let is_foreign = !self.manifest().functions.is_empty();
            let (engine, pre) = self.shared.link(self.source.clone(), is_foreign).await?;
            let exports = if is_foreign { &BTreeSet::new() } else { &self.exports };
            let exports = ExportIndices::find(&pre, exports)
                .map_err(|error| self.source.explain_mismatch(&error))?;
            Ok(Code { engine, pre, exports, source: self.source.clone(), script: None })
        };
        self.code
            .get_or_init(compile)
            .await
            .as_ref()
            .map_err(|cause| Cause::Unloadable(cause.clone()))
    }
}

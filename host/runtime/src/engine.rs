//! What all plugins of a process share: the compiler, the linker and the clock that interrupts them.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::{self, Thread};
use std::time::Duration;

use rustix::process::{Resource, getrlimit};
use sideroom_api::Limits;
use wasmtime::component::{HasSelf, InstancePre, Linker};
use wasmtime::{Config, EngineWeak};

use crate::bindings;
use crate::cache::CompileCache;
use crate::imports::State;
use crate::package::Source;

/// How long a guest computes before others get their turn.
const TIME_SLICE: Duration = Duration::from_millis(5);

/// What an instance reserves where address space is free.
const INSTANCE_ADDRESS_SPACE: u64 = 5 << 30;

pub(crate) struct Engine {
    pub wasmtime: wasmtime::Engine,
    linker: Linker<State>,
    pub cache: CompileCache,
    activity: Arc<Activity>,
    ticker: Thread,
}

#[derive(Default)]
struct Activity {
    calls: AtomicUsize,
    ticker_is_parked: AtomicBool,
}

/// Keeps the ticker awake.
pub(crate) struct Ticking<'a>(&'a Activity);

impl Engine {
    pub fn new(cache_folder: PathBuf, limits: &Limits) -> wasmtime::Result<Self> {
        let mut config = Config::new();
        config.concurrency_support(false).epoch_interruption(true);
        // Registering unwind tables is the slowest part of loading cached code.
        config.native_unwind_info(false);
        let needed = INSTANCE_ADDRESS_SPACE.saturating_mul(limits.live_instances as u64);
        if getrlimit(Resource::As).current.is_some_and(|cap| cap < needed) {
            // A memory that outgrows its reservation is copied whole, so that must be rare.
            config.memory_reservation(4 << 20).memory_reservation_for_growth(64 << 20);
            config.memory_guard_size(1 << 16);
        }
        let wasmtime = wasmtime::Engine::new(&config)?;

        let mut linker = Linker::new(&wasmtime);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        bindings::Engine::add_to_linker::<_, HasSelf<State>>(&mut linker, |state| state)?;

        let activity = Arc::<Activity>::default();
        let (engine, watched) = (wasmtime.weak(), activity.clone());
        let ticker =
            thread::Builder::new().name("epochs".into()).spawn(move || tick(&engine, &watched))?;
        let cache = CompileCache::new(cache_folder, limits.compile_cache_bytes as u64);
        Ok(Self { wasmtime, linker, cache, activity, ticker: ticker.thread().clone() })
    }

    /// Blocks while it compiles. The error gives the cause and the fix.
    pub fn link(&self, source: &Source) -> Result<InstancePre<State>, String> {
        let component = self.cache.load_or_compile(&self.wasmtime, source)?;
        self.linker.instantiate_pre(&component).map_err(|error| source.explain_mismatch(&error))
    }

    /// Like `link`, for a component that may import what Sideroom does not have.
    pub fn link_foreign(&self, source: &Source) -> Result<InstancePre<State>, String> {
        let component = self.cache.load_or_compile(&self.wasmtime, source)?;
        let mut linker = self.linker.clone();
        crate::functions::refuse_other_imports(&mut linker, &component)
            .and_then(|()| linker.instantiate_pre(&component))
            .map_err(|error| format!("{error:#}"))
    }

    pub fn keep_ticking(&self) -> Ticking<'_> {
        self.activity.calls.fetch_add(1, SeqCst);
        if self.activity.ticker_is_parked.load(SeqCst) {
            self.ticker.unpark();
        }
        Ticking(&self.activity)
    }
}

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        self.0.calls.fetch_sub(1, SeqCst);
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // One call that never ends keeps the ticker from parking, so it sees the engine go.
        std::mem::forget(self.keep_ticking());
    }
}

/// Parks between calls, so that an idle host does not wake up.
fn tick(engine: &EngineWeak, activity: &Activity) {
    loop {
        activity.ticker_is_parked.store(true, SeqCst);
        if activity.calls.load(SeqCst) == 0 {
            thread::park();
        }
        activity.ticker_is_parked.store(false, SeqCst);
        thread::sleep(TIME_SLICE);
        match engine.upgrade() {
            Some(engine) => engine.increment_epoch(),
            None => return,
        }
    }
}

//! One sandbox. It serves one call at a time, and is dropped after any call that did not return.

use std::sync::Arc;

use sideroom_api::Call;
use wasmtime::component::InstancePre;
use wasmtime::{Store, Trap, UpdateDeadline};

use crate::deadline::{Budget, Pauses};
use crate::engine::Engine;
use crate::error::Cause;
use crate::exports::{ExportIndices, Exports};
use crate::imports::State;
use crate::memory::Account;
use crate::package::Source;
use crate::plugin::Profile;
use crate::scripts::Script;
use crate::seats::Seat;

/// In lines that Rust, and JavaScript components, print with every crash.
const NOISE: [&str; 2] = ["RUST_BACKTRACE", "mozalloc_abort"];

/// A component that is ready to instantiate.
pub(crate) struct Code {
    pub engine: Arc<Engine>,
    pub pre: InstancePre<State>,
    pub exports: ExportIndices,
    pub source: Arc<Source>,
    /// Set if the component is an engine.
    pub script: Option<Script>,
}

pub(crate) struct Instance {
    pub store: Store<State>,
    pub exports: Exports,
    pub pauses: Arc<Pauses>,
    pub component: wasmtime::component::Instance,
    /// Held during a call, by an instance that a session keeps.
    pub seat: Option<Seat>,
}

impl Instance {
    /// `call` is lent to the component's start-up code, which may use imports too.
    pub async fn new(
        code: &Code,
        profile: &Arc<Profile>,
        account: Account,
        call: Option<Arc<Call>>,
    ) -> Result<Box<Self>, Cause> {
        let limits = &profile.limits;
        let pauses = Arc::<Pauses>::default();
        let mut state = State::new(profile.clone(), account, pauses.clone(), call);
        state.script = code.script.clone();
        let mut store = Store::new(&code.engine.wasmtime, state);
        store.limiter(|state| &mut state.account);
        // Room for the largest thing that a guest may hand over, which by default is far less.
        let largest = limits.http_body_bytes.max(2 * limits.storage_value_bytes);
        store.set_hostcall_fuel(largest.max(2 * limits.message_bytes));
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|_| {
            Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });

        let _ticking = code.engine.keep_ticking();
        let started = pauses.limit(Budget::Start, profile, code.pre.instantiate_async(&mut store));
        let instance = started.await?.map_err(|error| explain_trap(store.data(), &error))?;
        let exports = code
            .exports
            .load(&mut store, &instance)
            .map_err(|error| Cause::Unloadable(code.source.explain_mismatch(&error)))?;
        Ok(Box::new(Self { store, exports, pauses, component: instance, seat: None }))
    }
}

/// A panic is only an `unreachable` to wasmtime. Its text is what the guest printed last.
pub(crate) fn explain_trap(state: &State, error: &wasmtime::Error) -> Cause {
    let printed = state.last_words();
    let lines = printed.lines().filter(|line| !NOISE.iter().any(|noise| line.contains(noise)));
    let printed = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
    let cause = error.root_cause();
    Cause::Trapped(match error.downcast_ref::<Trap>() {
        _ if printed.is_empty() => cause.to_string(),
        Some(Trap::UnreachableCodeReached) => printed,
        _ => format!("{cause}\n{printed}"),
    })
}

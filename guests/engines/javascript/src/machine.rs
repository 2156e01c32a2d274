//! The instance's one JavaScript context, and its job loop.

use std::cell::{OnceCell, RefCell};

use rquickjs::convert::Coerced;
use rquickjs::function::Rest;
use rquickjs::{
    Context, Ctx, Error, Exception, FromJs, Function, Object, Persistent, Result, Runtime, Value,
};

use crate::bindings::guest::script_engine::Description;
use crate::bindings::host::calls::Call;
use crate::entries::entries;
use crate::modules::{self, Modules};
use crate::wire::Wire;
use crate::{handles, units};

const MAIN: &str = "/library/engine/main.js";
/// Of the 1 MiB of stack in linear memory.
const STACK_BYTES: usize = 768 << 10;

type Kept = Persistent<Value<'static>>;

thread_local! {
    static MACHINE: OnceCell<(Context, Persistent<Object<'static>>)> = const { OnceCell::new() };
    /// Each rejected promise that nothing has handled yet, with its reason.
    static REJECTED: RefCell<Vec<(Kept, Kept)>> = RefCell::default();
}

pub fn start() -> std::result::Result<(), String> {
    let runtime = Runtime::new().map_err(|error| error.to_string())?;
    runtime.set_max_stack_size(STACK_BYTES);
    runtime.set_loader(Modules, Modules);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(track_rejection)));
    let context = Context::full(&runtime).map_err(|error| error.to_string())?;
    let main = context.with(|ctx| match modules::load_now(&ctx, MAIN) {
        Ok(main) => Ok(Persistent::save(&ctx, main)),
        Err(error) => Err(with_stack(&ctx, thrown(&ctx, error))),
    })?;
    MACHINE.with(|machine| drop(machine.set((context, main))));
    let started = run_in_main("start", entries()?);
    units::keep_bytecode();
    started
}

pub fn describe(written: Option<String>) -> std::result::Result<Description, String> {
    run_in_main("describe", written)
}

/// Passes a call of the host's to the SDK's export of the same name.
pub fn call_hook<T: Wire>(
    call: &Call,
    interface: &str,
    function: &str,
    arguments: impl for<'js> FnOnce(&Ctx<'js>) -> Result<Vec<Value<'js>>>,
) -> T {
    enter(|ctx, main| {
        // SAFETY: the copy gives up its handle below, so only the lender drops it.
        let lent = unsafe { Call::from_handle(call.handle()) }.to_js(ctx).expect("out of memory");
        let outcome = arguments(ctx).and_then(|rest| {
            let hook: Function = main.get::<_, Object>(interface)?.get(function)?;
            T::from_js(ctx, settle(ctx, main, hook.call((lent.clone(), Rest(rest)))?)?)
        });
        let outcome = outcome.map_err(|error| thrown(ctx, error));
        let _ = main.get::<_, Function>("endCall").and_then(|end| end.call::<_, ()>(()));
        let _ = handles::take::<Call>(ctx, lent).map(|copy| copy.take_handle());
        outcome.unwrap_or_else(|thrown| {
            T::from_thrown(ctx, &thrown).unwrap_or_else(|| {
                eprintln!("{}", explain(ctx, main, thrown));
                std::process::abort()
            })
        })
    })
}

fn run_in_main<T: Wire>(name: &str, argument: impl Wire) -> std::result::Result<T, String> {
    enter(|ctx, main| {
        let outcome = main.get::<_, Function>(name).and_then(|function| {
            T::from_js(ctx, settle(ctx, main, function.call((argument.to_js(ctx)?,))?)?)
        });
        outcome.map_err(|error| explain(ctx, main, thrown(ctx, error)))
    })
}

fn enter<T>(work: impl for<'js> FnOnce(&Ctx<'js>, &Object<'js>) -> T) -> T {
    MACHINE.with(|machine| {
        let (context, main) = machine.get().expect("the host calls `start` first");
        context.with(|ctx| work(&ctx, &main.clone().restore(&ctx).expect("there is one runtime")))
    })
}

/// Runs jobs, and timers if need be, until the promise has a result.
fn settle<'js>(ctx: &Ctx<'js>, main: &Object<'js>, value: Value<'js>) -> Result<Value<'js>> {
    loop {
        while ctx.drain_jobs().is_err() {}
        for (rejected, reason) in REJECTED.take() {
            if rejected.restore(ctx)? != value {
                main.get::<_, Function>("report")?.call::<_, ()>((reason.restore(ctx)?,))?;
            }
        }
        let Some(promise) = value.as_promise() else { return Ok(value) };
        if let Some(result) = promise.result() {
            return result;
        }
        if !main.get::<_, Function>("idle")?.call::<_, Coerced<bool>>(())?.0 {
            return Err(Exception::throw_message(ctx, "it waits for a promise that never settles"));
        }
    }
}

fn track_rejection<'js>(ctx: Ctx<'js>, promise: Value<'js>, reason: Value<'js>, is_handled: bool) {
    let promise = Persistent::save(&ctx, promise);
    REJECTED.with_borrow_mut(|rejected| match is_handled {
        true => rejected.retain(|(known, _)| *known != promise),
        false => rejected.push((promise, Persistent::save(&ctx, reason))),
    });
}

fn thrown<'js>(ctx: &Ctx<'js>, error: Error) -> Value<'js> {
    match error {
        Error::Exception => ctx.catch(),
        other => other.to_string().to_js(ctx).unwrap_or_else(|_| ctx.catch()),
    }
}

fn explain<'js>(ctx: &Ctx<'js>, main: &Object<'js>, thrown: Value<'js>) -> String {
    let explained = main.get::<_, Function>("explain").and_then(|it| it.call((thrown.clone(),)));
    explained.unwrap_or_else(|_| with_stack(ctx, thrown))
}

fn with_stack<'js>(ctx: &Ctx<'js>, thrown: Value<'js>) -> String {
    let stack = thrown.as_exception().and_then(Exception::stack).unwrap_or_default();
    let text = Coerced::<String>::from_js(ctx, thrown).map(|it| it.0).unwrap_or_default();
    format!("{text}\n{stack}")
}

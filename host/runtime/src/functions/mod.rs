//! The tools of a component that was not made for Sideroom: each is one of its exported functions.

mod values;

use std::sync::Arc;

use serde_json::Value;
use sideroom_api::{Call, ToolOutput};
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, Func, Linker, ResourceType, Val};
use wasmtime::format_err;

use crate::deadline::Budget;
use crate::imports::State;
use crate::instance::Instance;
use crate::plugin::{Plugin, Role};
use crate::trace::Started;

/// The starts of the interfaces that every plugin can import.
const PROVIDED: [&str; 7] = [
    "sideroom:",
    "wasi:cli/",
    "wasi:clocks/",
    "wasi:filesystem/",
    "wasi:io/",
    "wasi:random/",
    "wasi:sockets/",
];

/// `export` is `INTERFACE#NAME` or `NAME`.
pub(crate) async fn run(
    plugin: &Plugin,
    call: &Arc<Call>,
    export: &str,
    arguments: &str,
) -> ToolOutput {
    let (code, mut instance) = match plugin.take_instance(call, Role::Other).await {
        Ok(taken) => taken,
        Err(error) => return ToolOutput::error(error.to_string()),
    };
    let (function, parameters) = match prepare(&mut instance, export, arguments) {
        Ok(prepared) => prepared,
        Err(why) => return ToolOutput::error(why),
    };
    let started =
        plugin.profile.tracer.as_ref().map(|_| Started::new("function", &[&export, &arguments]));
    let Instance { store, pauses, .. } = &mut *instance;
    let mut results = vec![Val::Bool(false); function.ty(&*store).results().len()];
    let ticking = code.engine.keep_ticking();
    let running = function.call_async(store, &parameters, &mut results);
    let outcome = pauses.limit(Budget::Call, &plugin.profile, running).await;
    drop(ticking);
    let outcome = outcome.map(|returned| returned.map(|()| results.pop()));
    match plugin.finish(instance, outcome, started) {
        Ok(Some(Val::Result(Err(error)))) => {
            ToolOutput::error(as_text(error.map(|it| *it), "It failed."))
        }
        Ok(Some(Val::Result(Ok(value)))) => {
            ToolOutput::success(as_text(value.map(|it| *it), "Done."))
        }
        Ok(value) => ToolOutput::success(as_text(value, "Done.")),
        Err(error) => ToolOutput::error(error.to_string()),
    }
}

fn prepare(
    instance: &mut Instance,
    export: &str,
    arguments: &str,
) -> Result<(Func, Vec<Val>), String> {
    let Instance { store, component, .. } = instance;
    let mut index = None;
    for name in export.split('#') {
        index = component.get_export_index(&mut *store, index.as_ref(), name);
    }
    let function = index.and_then(|index| component.get_func(&mut *store, index));
    let function = function.ok_or_else(|| format!("the component exports no function {export}"))?;
    let given: Value = serde_json::from_str(arguments).map_err(|error| error.to_string())?;
    let ty = function.ty(&*store);
    let parameters = ty.params().map(|(name, ty)| values::field(&given, name, &ty));
    Ok((function, parameters.collect::<Result<_, _>>()?))
}

fn as_text(value: Option<Val>, if_none: &str) -> String {
    match value.map(values::to_json) {
        Some(Value::String(text)) => text,
        Some(other) => other.to_string(),
        None => if_none.into(),
    }
}

/// Lets a component load whatever it imports. A call of what Sideroom does not provide fails, by name.
pub(crate) fn refuse_other_imports(
    linker: &mut Linker<State>,
    component: &Component,
) -> wasmtime::Result<()> {
    struct Unusable;
    let (engine, ty) = (component.engine(), component.component_type());
    let mut resources = Vec::new();
    for (import, item) in ty.imports(engine) {
        let is_provided = PROVIDED.iter().any(|start| import.starts_with(start));
        let (mut place, members): (_, Vec<_>) = match item.ty {
            ComponentItem::ComponentInstance(interface) => {
                let members = interface.exports(engine).map(|(name, it)| (name.to_owned(), it.ty));
                ((!is_provided).then(|| linker.instance(import)).transpose()?, members.collect())
            }
            other => (Some(linker.root()), vec![(import.to_owned(), other)]),
        };
        for (name, member) in members {
            // An interface also lists the resources that it takes from an earlier one.
            let is_new_resource =
                matches!(member, ComponentItem::Resource(ty) if !resources.contains(&ty));
            if let ComponentItem::Resource(ty) = member {
                resources.push(ty);
            }
            let Some(place) = &mut place else { continue };
            if is_new_resource {
                place.resource(&name, ResourceType::host::<Unusable>(), |_, _| Ok(()))?;
            } else if let ComponentItem::ComponentFunc(_) = member {
                let why = format!(
                    "it called {name} of {import}, which a component with no manifest is not given"
                );
                place.func_new(&name, move |_, _, _, _| Err(format_err!("{why}")))?;
            }
        }
    }
    Ok(())
}

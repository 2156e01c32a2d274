//! Gives QuickJS the modules that it asks for.
//!
//! A name that ends in `?SPECIFIER?a,b` is a facade, which has exactly the exports that one importer
//! names. That lets a module import from CommonJS, and lets it load when the library lacks a name.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use rquickjs::function::Rest;
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::module::{Declarations, Declared, Exports, ModuleDef};
use rquickjs::{Ctx, Exception, Function, Module, Object, Persistent, Result, Value};
use serde_json::json;

use crate::bindings::IMPORTS;
use crate::primitives::{PRIMITIVES, or_throw};
use crate::resolve::{self, LIBRARY, PLUGIN, SDK, Way};
use crate::units;
use crate::wire::Native;

const REQUIRE: &str = "/library/engine/require.js";
const UNSUPPORTED: &str = "/library/engine/unsupported.js";

thread_local! {
    static LOADED: RefCell<HashMap<String, Persistent<Object<'static>>>> = RefCell::default();
}

pub struct Modules;

/// Runs a module unless it has run, and returns its exports.
pub fn load_now<'js>(ctx: &Ctx<'js>, name: &str) -> Result<Object<'js>> {
    if let Some(known) = LOADED.with_borrow(|loaded| loaded.get(name).cloned()) {
        return known.restore(ctx);
    }
    let source = format!("export * as all from {};", json!(name));
    let (module, done) = Module::declare(ctx.clone(), format!("{LIBRARY}load"), source)?.eval()?;
    let waits =
        || Exception::throw_message(ctx, &format!("{name} has a top-level await; use import"));
    done.result::<()>().ok_or_else(waits)??;
    let exports: Object = module.get("all")?;
    LOADED.with_borrow_mut(|loaded| {
        loaded.insert(name.into(), Persistent::save(ctx, exports.clone()))
    });
    Ok(exports)
}

impl Resolver for Modules {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        from: &str,
        specifier: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<String> {
        let is_raw = from.contains('?') || from == format!("{LIBRARY}load");
        if is_raw || natives(specifier).is_some() {
            return Ok(specifier.into());
        }
        let name = or_throw(ctx, resolve::resolve(from, specifier, Way::Import))?;
        let target = name.starts_with(PLUGIN).then(|| units::unit(&name)).transpose();
        let commonjs = or_throw(ctx, target)?.filter(|unit| unit.is_commonjs);
        let importer =
            or_throw(ctx, from.starts_with(PLUGIN).then(|| units::unit(from)).transpose())?;
        let may_lack_names =
            importer.is_some() && name.starts_with(LIBRARY) && !name.starts_with(SDK);
        if commonjs.is_none() && !may_lack_names {
            return Ok(name);
        }
        let requests = importer.iter().flat_map(|unit| &unit.requests);
        let requests: Vec<_> = requests.filter(|it| it.specifier == specifier).collect();
        let mut names: BTreeSet<_> = requests.iter().flat_map(|it| it.names.clone()).collect();
        match commonjs {
            Some(unit) if requests.iter().any(|it| it.is_static) => {
                names.extend(unit.commonjs_exports.clone())
            }
            // For `import()` the file may run at once, which tells its names exactly.
            Some(_) => names.extend(names_once_run(ctx, &name)?),
            None => {}
        }
        names.retain(|name| !name.contains([',', '?']));
        Ok(format!("{name}?{specifier}?{}", Vec::from_iter(names).join(",")))
    }
}

fn names_once_run(ctx: &Ctx, name: &str) -> Result<Vec<String>> {
    let exports: Value = load_now(ctx, REQUIRE)?.get::<_, Function>("exportsOf")?.call((name,))?;
    exports.as_object().into_iter().flat_map(Object::keys).collect()
}

impl Loader for Modules {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<Module<'js, Declared>> {
        if natives(name).is_some() {
            return Module::declare_def::<Self, _>(ctx.clone(), name);
        }
        if let [names, specifier, target] = name.rsplitn(3, '?').collect::<Vec<_>>()[..] {
            return Module::declare(ctx.clone(), name, facade(target, specifier, names));
        }
        let module = units::declare(ctx, name)?;
        if let Some((folder, _)) = name.rsplit_once('/').filter(|_| name.starts_with(PLUGIN)) {
            let meta = module.meta()?;
            meta.set("url", format!("file://{name}"))?;
            meta.set("filename", name)?;
            meta.set("dirname", folder)?;
        }
        Ok(module)
    }
}

fn facade(target: &str, specifier: &str, names: &str) -> String {
    let (path, specifier) = (json!(target), json!(specifier));
    let is_commonjs = target.starts_with(PLUGIN);
    let mut source = match is_commonjs {
        true => format!(
            "import {{ exportsOf }} from {REQUIRE:?}; const all = exportsOf({path});
            export default all?.__esModule && 'default' in all ? all.default : all;"
        ),
        false => format!(
            "import {{ pick }} from {UNSUPPORTED:?}; import * as all from {path}; export * from {path};"
        ),
    };
    let wanted = |name: &&str| !(name.is_empty() || is_commonjs && *name == "default");
    for (index, name) in names.split(',').filter(wanted).map(|it| json!(it)).enumerate() {
        let value = if is_commonjs {
            format!("all[{name}]")
        } else {
            format!("pick(all, {specifier}, {name})")
        };
        source += &format!("const v{index} = {value}; export {{ v{index} as {name} }};");
    }
    source
}

fn natives(module: &str) -> Option<&'static [Native]> {
    IMPORTS.iter().chain([&PRIMITIVES]).find(|(name, _)| *name == module).map(|(_, all)| *all)
}

impl ModuleDef for Modules {
    fn declare(declarations: &Declarations) -> Result<()> {
        let functions = natives(&declarations.module().name::<String>()?).unwrap_or_default();
        functions.iter().try_for_each(|(name, _)| declarations.declare(*name).map(drop))
    }

    fn evaluate<'js>(ctx: &Ctx<'js>, exports: &Exports<'js>) -> Result<()> {
        for &(name, run) in natives(&exports.module().name::<String>()?).unwrap_or_default() {
            let function = move |ctx: Ctx<'js>, given: Rest<Value<'js>>| run(&ctx, &given);
            let is_class = name.starts_with(char::is_uppercase);
            exports
                .export(name, Function::new(ctx.clone(), function)?.with_constructor(is_class))?;
        }
        Ok(())
    }
}

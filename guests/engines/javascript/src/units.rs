//! Each module's code, translated and compiled at most once, and remembered for the plugin's next start.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use rquickjs::module::Declared;
use rquickjs::{Ctx, Exception, Module};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::bindings::host::script;
use crate::compile::compile;
use crate::resolve::{LIBRARY, Way, shown};
use crate::translate::translate;

/// Less new code than this is compiled again sooner than it is stored.
const WORTH_KEEPING: usize = 4 << 10;

#[derive(Default, Serialize, Deserialize)]
pub struct Unit {
    /// Its code is then a module whose default export is the function around the file.
    pub is_commonjs: bool,
    pub commonjs_exports: BTreeSet<String>,
    pub requests: Vec<Request>,
    /// It mentions its own place, so it may read the files beside it.
    pub looks_around: bool,
    /// For each line of the code, that of the source. Empty if they are the same.
    pub source_lines: Vec<u32>,
    /// JavaScript, until it has been compiled.
    pub code: RefCell<String>,
    #[serde(skip)]
    pub bytecode: Cell<&'static [u8]>,
    /// Of its name and its source.
    pub hash: u128,
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub specifier: String,
    pub way: Way,
    pub names: Vec<String>,
    /// It is a statement of the module's, and not a call that may never be made.
    pub is_static: bool,
}

thread_local! {
    static UNITS: RefCell<HashMap<String, Rc<Unit>>> = RefCell::default();
    static RECALLED: RefCell<HashMap<u128, Unit>> = RefCell::new(recall());
    static NEW_BYTES: Cell<usize> = const { Cell::new(0) };
}

fn recall() -> HashMap<u128, Unit> {
    let memo: Vec<(Unit, &[u8])> =
        postcard::from_bytes(script::recall().leak()).unwrap_or_default();
    let restore =
        |(unit, bytecode): (Unit, _)| (unit.hash, Unit { bytecode: Cell::new(bytecode), ..unit });
    memo.into_iter().map(restore).collect()
}

pub fn keep_bytecode() {
    if NEW_BYTES.get() >= WORTH_KEEPING {
        UNITS.with_borrow(|units| {
            let memo: Vec<_> = units.values().map(|unit| (&**unit, unit.bytecode.get())).collect();
            script::keep(&postcard::to_allocvec(&memo).unwrap_or_default());
        });
    }
}

pub fn unit(name: &str) -> Result<Rc<Unit>, String> {
    if let Some(known) = UNITS.with_borrow(|units| units.get(name).cloned()) {
        return Ok(known);
    }
    let in_library = name.strip_prefix(LIBRARY);
    let bytes = in_library.map_or_else(|| script::read(shown(name)), script::read_library);
    let bytes = bytes.ok_or_else(|| format!("there is no module {}", shown(name)))?;
    let hash = xxh3_128(&bytes) ^ xxh3_128(name.as_bytes());
    let unit = match RECALLED.with_borrow_mut(|recalled| recalled.remove(&hash)) {
        Some(recalled) => recalled,
        None => {
            let source = text_of(name, bytes)?;
            let made = match in_library {
                Some(_) => Unit { code: source.into(), ..Unit::default() },
                None => translate(shown(name), source.trim_start_matches('\u{feff}'))?,
            };
            Unit { hash, ..made }
        }
    };
    let unit = Rc::new(unit);
    UNITS.with_borrow_mut(|units| units.insert(name.into(), unit.clone()));
    Ok(unit)
}

fn text_of(name: &str, bytes: Vec<u8>) -> Result<String, String> {
    let name = shown(name);
    if name.ends_with(".node") {
        return Err(format!(
            "{name} is native code, which cannot run in the sandbox; use a package in plain JavaScript"
        ));
    }
    String::from_utf8(bytes).map_err(|_| format!("{name} is not UTF-8; save it as UTF-8"))
}

pub fn declare<'js>(ctx: &Ctx<'js>, name: &str) -> rquickjs::Result<Module<'js, Declared>> {
    let unit = unit(name).map_err(|why| Exception::throw_syntax(ctx, &why))?;
    if unit.bytecode.get().is_empty() {
        let code = unit.code.borrow().clone();
        NEW_BYTES.set(NEW_BYTES.get() + code.len());
        let bytecode = compile(name, code).map_err(|why| Exception::throw_syntax(ctx, &why))?;
        unit.bytecode.set(bytecode.leak());
        unit.code.take();
    }
    // SAFETY: this engine wrote it, and no script can reach `keep`.
    unsafe { Module::load(ctx.clone(), unit.bytecode.get()) }
}

//! What a built component says about the WIT that it was built against.

use std::collections::BTreeSet;

use wit_parser::decoding::{DecodedWasm, decode};
use wit_parser::{Resolve, WorldId};

use crate::compare::{PACKAGE, differences};
use crate::ours;
use crate::outline::{Aliases, Outline};

/// The functions of Sideroom's that a component can call.
pub struct Imports {
    /// Each as `interface.function` or `interface.resource.method`.
    pub functions: BTreeSet<String>,
    /// They are all that there are, as when a toolchain keeps what the code does not use.
    pub is_everything: bool,
}

/// A line for each place where a component's types differ from Sideroom's, naming the interface, the
/// type and the member. Empty if there is none, or if the bytes are not a readable component.
pub fn explain(component: &[u8]) -> Vec<String> {
    read(component).map(|it| differences(&it, &ours(Aliases::Resolve))).unwrap_or_default()
}

/// None if the bytes are not a readable component.
pub fn imports(component: &[u8]) -> Option<Imports> {
    let functions = imported_functions(&read(component)?);
    let is_everything = functions == imported_functions(&ours(Aliases::Resolve));
    Some(Imports { functions, is_everything })
}

fn imported_functions(outline: &Outline) -> BTreeSet<String> {
    let imported = outline.interfaces.iter().filter(|it| it.package == PACKAGE && !it.is_exported);
    let names = imported.flat_map(|interface| {
        interface.functions().map(|function| format!("{}.{}", interface.name, function.name))
    });
    names.collect()
}

fn read(component: &[u8]) -> Option<Outline> {
    let (resolve, world) = world_of(component)?;
    Some(Outline::of(&resolve, &resolve.worlds[world], Aliases::Resolve))
}

pub(crate) fn world_of(component: &[u8]) -> Option<(Resolve, WorldId)> {
    // The decoder asserts some things that a valid component need not satisfy.
    match std::panic::catch_unwind(|| decode(component)).ok()?.ok()? {
        DecodedWasm::Component(resolve, world) => Some((resolve, world)),
        DecodedWasm::WitPackage(..) => None,
    }
}

//! The Python SDK's decorators, exports and modules.

mod types;
pub mod view;

use heck::{ToSnakeCase, ToUpperCamelCase};
use serde_json::Value;

use self::types::Scope;
use crate::contract::{Contract, Glued};
use crate::declarations::Hook;
use crate::file::{File, indent, join};
use crate::types::{Direction, Function, Ty};

const SDK: &str = "guests/sdk/python/sideroom";
const OUTSIDE: Scope = Scope("_types.");

pub fn files(contract: &Contract) -> Vec<File> {
    let own = [
        ("__init__", String::new()),
        ("api", api(contract)),
        ("claims", claims(&contract.declarations.hooks)),
        ("exports", exports(contract)),
        ("types", types::module(contract)),
    ];
    let own = own.map(|(name, text)| File::new(format!("{SDK}/_generated/{name}.py"), text));
    let modules = contract.glued_imports.iter().map(|import| {
        File::new(format!("{SDK}/{}.py", identifier(&import.name)), module(contract, import))
    });
    own.into_iter().chain(modules).collect()
}

/// What the package offers at its top level.
fn api(contract: &Contract) -> String {
    let modules = Vec::from_iter(contract.glued_imports.iter().map(|it| identifier(&it.name)));
    let types = Vec::from_iter(contract.types_in(None).flat_map(types::class_names));
    let hooks = Vec::from_iter(contract.hooks_to_glue().map(|(it, ..)| identifier(&it.name)));
    let names = [&modules[..], &types, &hooks].concat();
    let imports = join(&modules, "", |it| format!("from .. import {it}\n"))
        + &join(&types, "", |it| format!("from .types import {it}\n"));
    let decorators =
        join(contract.hooks_to_glue(), "\n\n\n", |(hook, glued, it)| decorator(hook, glued, it));
    format!(
        "\
from collections.abc import Callable, Iterable
from typing import Any

from .. import _registry
from . import types as _types
{imports}
__all__ = {names:?}


{decorators}"
    )
}

fn decorator(hook: &Hook, glued: &Glued, function: &Function) -> String {
    let (name, docs) = (identifier(&hook.name), docstring(&glued.docs));
    let parameters = join(&function.parameters, ", ", |(_, ty)| OUTSIDE.spell(ty));
    let result = match &function.result {
        Some(Ty::List(item)) => format!("Iterable[{}]", OUTSIDE.spell(item)),
        result => OUTSIDE.spell_result(result),
    };
    let head = format!("def {name}[F: Callable[[{parameters}], {result}]]");
    if hook.is_by_name() {
        let body = format!("return _registry.registrar({name:?}, names)");
        format!("{head}(*names: str) -> Callable[[F], F]:\n{docs}\n    {body}")
    } else {
        let body = format!("_registry.add({name:?}, \"\", function)\n    return function");
        format!("{head}(function: F) -> F:\n{docs}\n    {body}")
    }
}

fn claims(hooks: &[Hook]) -> String {
    let rows = join(hooks, "\n", |hook| {
        let (kind, key) = hook.claim_source();
        let (name, needs) = (identifier(&hook.name), hook.needs.as_deref().unwrap_or_default());
        format!("    ({name:?}, {:?}, {kind:?}, {key:?}, {needs:?}),", hook.claim())
    });
    format!(
        "# Each decorator, the words for its claim, where a manifest has that, and its permission.\nCLAIMS = [\n{rows}\n]"
    )
}

/// The classes that componentize-py calls.
fn exports(contract: &Contract) -> String {
    let class = |glued: &Glued| glued.name.to_upper_camel_case();
    let names = Vec::from_iter(contract.glued_hooks.iter().map(class));
    let classes = join(contract.hooks_to_glue(), "\n\n\n", |(hook, glued, function)| {
        let on_error = function.on_error();
        let parameters = join(&function.parameters, ", ", |(it, _)| identifier(it) + ": Any");
        let choice = if hook.is_by_name() { "name, \"*\"" } else { "\"\"" };
        let handler = format!("_registry.find({:?}, {choice})", identifier(&hook.name));
        let body = indent("        ", &OUTSIDE.call(&handler, function, Direction::Lift));
        format!(
            "\
class {}:
    @_boundary.export(_boundary.{on_error})
    @staticmethod
    def {}({parameters}) -> Any:
{body}",
            class(glued),
            identifier(&function.name)
        )
    });
    format!(
        "\
from typing import Any

from .. import _boundary, _codec, _registry, _values
from . import types as _types

__all__ = {names:?}


{classes}"
    )
}

/// The module that wraps an imported interface.
fn module(contract: &Contract, import: &Glued) -> String {
    let types = contract.types_in(Some(&import.name)).flat_map(types::class_names);
    let types = join(types, "", |it| format!("from ._generated.types import {it} as {it}\n"));
    let functions = join(&import.functions, "\n\n\n", |it| OUTSIDE.wrapper(it, None, "_host"));
    format!(
        "\
{}

from typing import Any

from wit_world.imports import {} as _host

from . import _codec, _values
from ._generated import types as _types
{types}from .failure import refusable


{functions}",
        quote(&import.docs),
        identifier(&import.name)
    )
}

/// A name in snake case. Like the bindings, it puts an underscore after a keyword.
fn identifier(name: &str) -> String {
    const KEYWORDS: &str = "and as assert async await break class continue def del elif else \
        except finally for from global if import in is lambda nonlocal not or pass raise return \
        try while with yield";
    let name = name.to_snake_case();
    if KEYWORDS.split(' ').any(|it| it == name) { name + "_" } else { name }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(it) => it.to_string().to_upper_camel_case(),
        Value::Array(_) => "()".into(),
        Value::Object(_) => "dataclasses.field(default_factory=dict)".into(),
        other => other.to_string(),
    }
}

/// A frozen dataclass. Each field comes as its declaration and its comment.
fn dataclass(head: &str, docs: &str, fields: impl Iterator<Item = (String, String)>) -> String {
    let fields = join(fields, "\n", |(field, docs)| {
        join([format!("    {field}"), docstring(&docs)], "\n", |it| it)
    });
    format!("@dataclasses.dataclass(frozen=True)\n{}", class(head, docs, fields))
}

fn class(head: &str, docs: &str, members: String) -> String {
    let body = join([docstring(docs), members], "\n\n", |it| it);
    format!("class {head}:\n{}", if body.is_empty() { "    pass" } else { &body })
}

/// A docstring inside a class or a function, or nothing.
fn docstring(docs: &str) -> String {
    if docs.is_empty() { String::new() } else { indent("    ", &quote(docs)) }
}

fn quote(docs: &str) -> String {
    let end = if docs.contains('\n') { "\n" } else { "" };
    format!("\"\"\"{}{end}\"\"\"", docs.replace('\\', "\\\\").replace('"', "\\\""))
}

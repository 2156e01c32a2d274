//! Python's form of the WIT's types, and the conversions to and from componentize-py's.

use std::collections::BTreeSet;

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::{dataclass, docstring, identifier, literal, quote};
use crate::contract::Contract;
use crate::file::{indent, join};
use crate::types::{Case, Definition, Direction, Field, Function, Shape, Ty};

const INSIDE: Scope = Scope("");

/// Where code stands, as the prefix by which it names what the module of types defines.
#[derive(Clone, Copy)]
pub struct Scope(pub &'static str);

impl Scope {
    pub fn spell(self, ty: &Ty) -> String {
        match ty {
            Ty::Text => "str".into(),
            Ty::Json => "Any".into(),
            Ty::Bytes => "bytes".into(),
            Ty::Bool => "bool".into(),
            Ty::Integer { .. } => "int".into(),
            Ty::Float => "float".into(),
            Ty::List(item) => format!("list[{}]", self.spell(item)),
            Ty::Option(inner) => format!("{} | None", self.spell(inner)),
            Ty::Tuple(items) => format!("tuple[{}]", join(items, ", ", |it| self.spell(it))),
            Ty::Named { name, .. } => format!("{}{}", self.0, name.to_upper_camel_case()),
        }
    }

    pub fn spell_result(self, result: &Option<Ty>) -> String {
        result.as_ref().map_or("None".into(), |it| self.spell(it))
    }

    /// The statements that call `callee`, whose parameters go in this direction, and return its result.
    pub fn call(self, callee: &str, function: &Function, direction: Direction) -> String {
        let arguments = join(&function.parameters, ", ", |(name, ty)| {
            self.convert(ty, &identifier(name), direction)
        });
        let call = format!("{callee}({arguments})");
        let Some(result) = &function.result else { return call };
        format!(
            "_result = {call}\nreturn {}",
            self.convert(result, "_result", direction.opposite())
        )
    }

    /// A function or a method that calls the host's function of that name on `owner`.
    pub fn wrapper(self, function: &Function, receiver: Option<&str>, owner: &str) -> String {
        let name = identifier(&function.name);
        let parameters = function.parameters.iter().enumerate().map(|(index, (name, ty))| {
            let default = if function.is_optional(index) { " = None" } else { "" };
            format!("{}: {}{default}", identifier(name), self.spell(ty))
        });
        format!(
            "{}def {name}({}) -> {}:\n{}\n{}",
            if function.can_fail { "@refusable\n" } else { "" },
            join(receiver.map(String::from).into_iter().chain(parameters), ", ", |it| it),
            self.spell_result(&function.result),
            docstring(&function.docs),
            indent("    ", &self.call(&format!("{owner}.{name}"), function, Direction::Lower))
        )
    }

    /// An expression that converts `value`, which it may evaluate more than once.
    fn convert(self, ty: &Ty, value: &str, direction: Direction) -> String {
        let inner = |ty, value: &str| self.convert(ty, value, direction);
        match (ty, direction) {
            (Ty::Json, Direction::Lift) => format!("_codec.from_json({value})"),
            (Ty::Json, Direction::Lower) => format!("_codec.to_json({value})"),
            (Ty::List(item), _) => format!("[{} for it in {value}]", inner(item, "it")),
            (Ty::Option(ty), _) => format!("None if {value} is None else {}", inner(ty, value)),
            (Ty::Tuple(items), _) => {
                let item = |(index, ty)| inner(ty, &format!("{value}[{index}]"));
                format!("({})", join(items.iter().enumerate(), ", ", item))
            }
            (Ty::Named { name, .. }, _) => {
                format!("{}{}({value})", self.0, converter(name, direction))
            }
            (_, Direction::Lift) => value.into(),
            (Ty::Text, _) => format!("_values.text({value})"),
            (Ty::Bytes, _) => format!("bytes({value})"),
            (Ty::Bool, _) => format!("bool({value})"),
            (Ty::Float, _) => format!("float({value})"),
            (Ty::Integer { is_signed, bits }, _) => {
                let (least, greatest) = Ty::range(*is_signed, *bits);
                format!("_values.integer({value}, {least}, {greatest})")
            }
        }
    }
}

pub fn module(contract: &Contract) -> String {
    let generated = || contract.types.iter().filter(|it| it.handwritten_in().is_none());
    let bindings = BTreeSet::from_iter(generated().map(binding_module));
    let bindings = join(bindings, "\n", |it| format!("    import {it}"));
    let handwritten = join(&contract.types, "", |definition| {
        let Some(module) = definition.handwritten_in() else { return String::new() };
        let converters = definition.directions.iter().map(|it| converter(&definition.name, *it));
        let names = class_names(definition).into_iter().chain(converters);
        join(names, "", |it| format!("from ..{module} import {it} as {it}\n"))
    });
    let definitions = join(generated(), "\n\n\n", |definition| {
        let conversions = join(&definition.directions, "\n\n\n", |it| conversion(definition, *it));
        format!("{}\n\n\n{conversions}", declaration(definition))
    });
    format!(
        "\
import dataclasses
from typing import TYPE_CHECKING, Any, Literal

import wit_world

from .. import _codec, _names, _values
from ..failure import refusable
{handwritten}
# componentize-py loads these itself, and an export's exists only if the plugin's world has it.
if TYPE_CHECKING:
{bindings}


{definitions}"
    )
}

/// The names that a definition adds to the SDK: its own, and one for each case that holds a value.
pub fn class_names(definition: &Definition) -> Vec<String> {
    let mut names = vec![definition.name.to_upper_camel_case()];
    if let Shape::Variant(cases) = &definition.shape {
        names
            .extend(cases.iter().filter(|it| it.payload.is_some()).map(|it| class(definition, it)));
    }
    names
}

fn declaration(definition: &Definition) -> String {
    let (name, docs) = (definition.name.to_upper_camel_case(), &definition.docs);
    match &definition.shape {
        Shape::Record(fields) => {
            let mut fields = Vec::from_iter(fields);
            fields.sort_by_key(|it| it.default.is_some());
            let field = |it: &Field| {
                let default = join(&it.default, "", |it| format!(" = {}", literal(it)));
                (
                    format!("{}: {}{default}", identifier(&it.name), INSIDE.spell(&it.ty)),
                    it.docs.clone(),
                )
            };
            dataclass(&name, docs, fields.into_iter().map(field))
        }
        Shape::Variant(cases) => {
            let classes = join(cases, "", |case| {
                let Some(payload) = &case.payload else { return String::new() };
                let value = (format!("value: {}", INSIDE.spell(payload)), String::new());
                dataclass(&class(definition, case), &case.docs, [value].into_iter()) + "\n\n\n"
            });
            let union = join(cases, " | ", |case| match case.payload {
                Some(_) => class(definition, case),
                None if case.is_pass() => "None".into(),
                None => format!("Literal[{:?}]", case.name),
            });
            format!("{classes}type {name} = {union}\n{}", quote(docs))
        }
        Shape::Enum(words) => format!("type {name} = Literal{words:?}\n{}", quote(docs)),
        Shape::Resource(methods) => {
            let handle = (format!("_handle: \"{}\"", binding(definition)), String::new());
            let methods =
                join(methods, "\n\n", |it| INSIDE.wrapper(it, Some("self"), "self._handle"));
            format!(
                "{}\n\n{}",
                dataclass(&name, docs, [handle].into_iter()),
                indent("    ", &methods)
            )
        }
        Shape::Handwritten(_) => String::new(),
    }
}

fn conversion(definition: &Definition, direction: Direction) -> String {
    let (ours, theirs) = (definition.name.to_upper_camel_case(), binding(definition));
    let is_lift = direction == Direction::Lift;
    let (from, to) = if is_lift { (&theirs, &ours) } else { (&ours, &theirs) };
    let body = match &definition.shape {
        Shape::Record(fields) => {
            let fields = join(fields, "\n", |field| {
                let name = identifier(&field.name);
                let value = INSIDE.convert(&field.ty, &format!("value.{name}"), direction);
                format!("    {name}={value},")
            });
            format!("return {to}(\n{fields}\n)")
        }
        Shape::Variant(cases) => {
            let arms = join(cases, "\n", |case| arm(definition, case, direction));
            format!(
                "match value:\n{}\nraise _values.mismatch(value, \"a {ours}\")",
                indent("    ", &arms)
            )
        }
        Shape::Enum(_) if is_lift => format!("name: {ours} = _names.name_of(value)\nreturn name"),
        Shape::Enum(_) => format!("return _names.member({theirs}, value)"),
        _ if is_lift => format!("return {ours}(value)"),
        _ => "return value._handle".into(),
    };
    let name = converter(&definition.name, direction);
    format!("def {name}(value: \"{from}\") -> \"{to}\":\n{}", indent("    ", &body))
}

fn arm(definition: &Definition, case: &Case, direction: Direction) -> String {
    let theirs = format!("{}_{}", binding(definition), case.name.to_upper_camel_case());
    let payload = join(&case.payload, "", |it| INSIDE.convert(it, "value.value", direction));
    let ours = |payload: &str| match case.payload {
        Some(_) => format!("{}({payload})", class(definition, case)),
        None if case.is_pass() => "None".into(),
        None => format!("{:?}", case.name),
    };
    match direction {
        Direction::Lift => format!("case {theirs}():\n    return {}", ours(&payload)),
        Direction::Lower => format!("case {}:\n    return {theirs}({payload})", ours("")),
    }
}

fn class(variant: &Definition, case: &Case) -> String {
    format!("{}-{}", variant.name, case.name).to_upper_camel_case()
}

fn converter(name: &str, direction: Direction) -> String {
    direction.converter(name).to_snake_case()
}

fn binding_module(definition: &Definition) -> String {
    let side = if definition.is_exported { "exports" } else { "imports" };
    format!("wit_world.{side}.{}", identifier(&definition.interface))
}

fn binding(definition: &Definition) -> String {
    format!("{}.{}", binding_module(definition), definition.name.to_upper_camel_case())
}

//! JavaScript's form of the WIT's types, and the conversions to and from componentize-js's.

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use super::{CONVERTING, comment, identifier, property};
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
            Ty::Text => "string".into(),
            Ty::Json => "any".into(),
            Ty::Bytes => "Uint8Array".into(),
            Ty::Bool => "boolean".into(),
            Ty::Integer { .. } | Ty::Float => "number".into(),
            Ty::List(item) => format!("Array<{}>", self.spell(item)),
            Ty::Option(inner) => format!("{} | undefined", self.spell(inner)),
            Ty::Tuple(items) => format!("[{}]", join(items, ", ", |it| self.spell(it))),
            Ty::Named { name, .. } => format!("{}{}", self.0, name.to_upper_camel_case()),
        }
    }

    /// A function's parameters, each converted in this direction.
    pub fn arguments(self, function: &Function, direction: Direction) -> String {
        join(&function.parameters, ", ", |(name, ty)| {
            self.convert(ty, &identifier(name), direction)
        })
    }

    /// The statements that make `call`, and return its result converted in this direction.
    pub fn returning(self, call: &str, function: &Function, direction: Direction) -> String {
        let Some(result) = &function.result else { return format!("{call};") };
        let ty = format!("/** @type {{{}}} */\n", self.spell(result));
        let ty = if direction == Direction::Lower { &ty } else { "" };
        let value = self.convert(result, "_result", direction);
        format!("{ty}const _result = {call};\nreturn {value};")
    }

    /// A function or a method, starting with `head`, that calls the host's function on `owner`.
    pub fn wrapper(self, function: &Function, head: &str, owner: &str) -> String {
        let tags = join(function.parameters.iter().enumerate(), "", |(index, (name, ty))| {
            let name = identifier(name);
            let name = if function.is_optional(index) { format!("[{name}]") } else { name };
            format!("@param {{{}}} {name}\n", self.spell(ty))
        });
        let result = function.result.as_ref().map_or("void".into(), |it| self.spell(it));
        let arguments = self.arguments(function, Direction::Lower);
        let call = format!("{owner}.{}({arguments})", function.name.to_lower_camel_case());
        let call =
            if function.can_fail { format!("_failure.refusable(() => {call})") } else { call };
        format!(
            "{}\n{head}({}) {{\n{}\n}}",
            comment(&function.docs, &format!("{tags}@returns {{{result}}}")),
            join(&function.parameters, ", ", |(name, _)| identifier(name)),
            indent("  ", &self.returning(&call, function, Direction::Lift))
        )
    }

    /// An expression that converts `value`, which it may evaluate more than once.
    fn convert(self, ty: &Ty, value: &str, direction: Direction) -> String {
        let inner = |ty, value: &str| self.convert(ty, value, direction);
        match (ty, direction) {
            (Ty::Json, Direction::Lift) => format!("_json.fromJson({value})"),
            (Ty::Json, Direction::Lower) => format!("_json.toJson({value})"),
            (Ty::List(item), _) => format!("{value}.map((it) => {})", inner(item, "it")),
            (Ty::Option(ty), _) => format!("{value} == null ? undefined : {}", inner(ty, value)),
            (Ty::Tuple(items), _) => {
                let item = |(index, ty)| inner(ty, &format!("{value}[{index}]"));
                format!("_values.tuple({})", join(items.iter().enumerate(), ", ", item))
            }
            (Ty::Named { name, .. }, _) => {
                format!("{}{}({value})", self.0, converter(name, direction))
            }
            (Ty::Integer { bits: 64, .. }, Direction::Lift) => format!("Number({value})"),
            (_, Direction::Lift) => value.into(),
            (Ty::Text, _) => format!("_values.text({value})"),
            (Ty::Bytes, _) => format!("_json.toBytes({value})"),
            (Ty::Bool, _) => format!("Boolean({value})"),
            (Ty::Float, _) => format!("Number({value})"),
            (Ty::Integer { is_signed, bits }, _) => {
                // A number holds a whole value exactly only up to 53 bits.
                let (least, greatest) = Ty::range(*is_signed, 53.min(*bits));
                let checked = format!("_values.integer({value}, {least}, {greatest})");
                if *bits == 64 { format!("BigInt({checked})") } else { checked }
            }
        }
    }
}

pub fn module(contract: &Contract) -> String {
    let definitions = join(&contract.types, "\n\n", |definition| {
        let conversions = join(&definition.directions, "\n\n", |direction| {
            let Some(module) = definition.handwritten_in() else {
                return conversion(contract, definition, *direction);
            };
            let name = converter(&definition.name, *direction);
            format!("import {{ {name} }} from \"../{module}.js\";\nexport {{ {name} }};")
        });
        format!("{}\n\n{conversions}", declaration(contract, definition))
    });
    format!("{CONVERTING}\n\n{definitions}")
}

fn declaration(contract: &Contract, definition: &Definition) -> String {
    let (name, docs) = (definition.name.to_upper_camel_case(), &definition.docs);
    let typedef = |ty: &str| comment(docs, &format!("@typedef {{{ty}}} {name}"));
    match &definition.shape {
        Shape::Record(fields) => {
            let fields = join(fields, "\n", |Field { name, docs, ty, default }| {
                let default_text = default.as_ref().filter(|it| !it.is_null());
                let docs = join(default_text, "", |it| format!("The default is {it}. ")) + docs;
                property(name, &INSIDE.spell(ty), default.is_some(), &docs)
            });
            comment(docs, &format!("@typedef {{object}} {name}\n{fields}"))
        }
        Shape::Variant(cases) => typedef(&join(cases, " | ", |case| match &case.payload {
            Some(ty) => format!("{{ {}: {} }}", case.name.to_lower_camel_case(), INSIDE.spell(ty)),
            None => bare(case),
        })),
        Shape::Enum(words) => typedef(&join(words, " | ", |it| format!("{it:?}"))),
        Shape::Resource(methods) => {
            let methods = join(methods, "\n\n", |it| {
                INSIDE.wrapper(it, &it.name.to_lower_camel_case(), "this._handle")
            });
            format!(
                "\
{}
export class {name} {{
  /** @param {{{}}} handle */
  constructor(handle) {{
    this._handle = handle;
  }}

{}
}}",
                comment(docs, ""),
                binding(contract, definition),
                indent("  ", &methods)
            )
        }
        Shape::Handwritten(module) => typedef(&format!("import(\"../{module}.js\").{name}")),
    }
}

fn conversion(contract: &Contract, definition: &Definition, direction: Direction) -> String {
    let (ours, theirs) = (definition.name.to_upper_camel_case(), binding(contract, definition));
    let is_lift = direction == Direction::Lift;
    let (from, to) = if is_lift { (&theirs, &ours) } else { (&ours, &theirs) };
    let mismatch = format!("throw _values.mismatch(value, \"a {ours}\");");
    let body = match &definition.shape {
        Shape::Record(fields) => {
            let fields = join(fields, "\n", |field| {
                let name = field.name.to_lower_camel_case();
                let value = match field.default.as_ref().filter(|it| !it.is_null() && !is_lift) {
                    Some(default) => format!("value.{name} ?? {default}"),
                    None => format!("value.{name}"),
                };
                format!("  {name}: {},", INSIDE.convert(&field.ty, &value, direction))
            });
            format!("return {{\n{fields}\n}};")
        }
        Shape::Variant(cases) => join(cases, "", |it| arm(it, direction) + "\n") + &mismatch,
        Shape::Enum(_) if is_lift => "return value;".into(),
        Shape::Enum(words) => format!("if ({words:?}.includes(value)) return value;\n{mismatch}"),
        _ if is_lift => format!("return new {ours}(value);"),
        _ => "return value._handle;".into(),
    };
    format!(
        "{}\nexport function {}(value) {{\n{}\n}}",
        comment("", &format!("@param {{{from}}} value\n@returns {{{to}}}")),
        converter(&definition.name, direction),
        indent("  ", &body)
    )
}

fn arm(case: &Case, direction: Direction) -> String {
    let (tag, key) = (&case.name, case.name.to_lower_camel_case());
    let (condition, value) = match (&case.payload, direction) {
        (None, Direction::Lift) => (format!("value.tag === {tag:?}"), bare(case)),
        (None, Direction::Lower) => {
            (format!("value === {}", bare(case)), format!("{{ tag: {tag:?} }}"))
        }
        (Some(ty), Direction::Lift) => (
            format!("value.tag === {tag:?}"),
            format!("{{ {key}: {} }}", INSIDE.convert(ty, "value.val", direction)),
        ),
        (Some(ty), Direction::Lower) => (
            format!("value && typeof value === \"object\" && {key:?} in value"),
            format!(
                "{{ tag: {tag:?}, val: {} }}",
                INSIDE.convert(ty, &format!("value.{key}"), direction)
            ),
        ),
    };
    format!("if ({condition}) return {value};")
}

/// How a plugin spells a case that holds no value.
fn bare(case: &Case) -> String {
    if case.is_pass() { "undefined".into() } else { format!("{:?}", case.name) }
}

fn converter(name: &str, direction: Direction) -> String {
    direction.converter(name).to_lower_camel_case()
}

fn binding(contract: &Contract, definition: &Definition) -> String {
    let name = definition.name.to_upper_camel_case();
    format!("import({:?}).{name}", contract.id_of(&definition.interface))
}

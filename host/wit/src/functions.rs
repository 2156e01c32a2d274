//! The functions that any component exports, each with a JSON Schema for its parameters.

use serde_json::{Map, Value, json};
use wit_parser::{Function, FunctionKind, Resolve, Type, TypeDefKind, WorldItem};

use crate::component::world_of;
use crate::outline::signature;

pub struct Exported {
    /// The full name of its interface, unless the world exports it by itself.
    pub interface: Option<String>,
    pub name: String,
    pub signature: String,
    /// None if JSON cannot hold a parameter or the result, as with a resource.
    pub schema: Option<Value>,
}

/// Leaves out WASI's own entry points. Empty if the bytes are not a readable component.
pub fn functions(component: &[u8]) -> Vec<Exported> {
    let Some((resolve, world)) = world_of(component) else { return Vec::new() };
    let mut found = Vec::new();
    for (key, item) in &resolve.worlds[world].exports {
        let name = resolve.name_world_key(key);
        match item {
            WorldItem::Function(function) => found.push(describe(&resolve, None, function)),
            WorldItem::Interface { id, .. } if !name.starts_with("wasi:") => {
                let functions = resolve.interfaces[*id].functions.values();
                found.extend(functions.map(|it| describe(&resolve, Some(name.clone()), it)));
            }
            _ => {}
        }
    }
    found
}

fn describe(resolve: &Resolve, interface: Option<String>, function: &Function) -> Exported {
    let parameters = function.params.iter().map(|it| (&*it.name, it.ty));
    let is_callable = function.kind == FunctionKind::Freestanding
        && function.result.is_none_or(|ty| schema(resolve, ty).is_some());
    Exported {
        interface,
        name: function.name.clone(),
        signature: signature(resolve, function),
        schema: object(resolve, parameters).filter(|_| is_callable),
    }
}

fn object<'a>(resolve: &Resolve, fields: impl Iterator<Item = (&'a str, Type)>) -> Option<Value> {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (name, ty) in fields {
        let (key, mut field) = (name.replace('-', "_"), schema(resolve, ty)?);
        match field.get_mut("anyOf").filter(|options| options[1]["type"] == "null") {
            Some(options) => field = options[0].take(),
            None => required.push(key.clone()),
        }
        properties.insert(key, field);
    }
    Some(json!({ "type": "object", "properties": properties, "required": required }))
}

fn schema(resolve: &Resolve, ty: Type) -> Option<Value> {
    let integer =
        |least: i64, most: i64| json!({ "type": "integer", "minimum": least, "maximum": most });
    Some(match ty {
        Type::Bool => json!({ "type": "boolean" }),
        Type::U8 => integer(0, u8::MAX.into()),
        Type::U16 => integer(0, u16::MAX.into()),
        Type::U32 => integer(0, u32::MAX.into()),
        Type::U64 => json!({ "type": "integer", "minimum": 0 }),
        Type::S8 => integer(i8::MIN.into(), i8::MAX.into()),
        Type::S16 => integer(i16::MIN.into(), i16::MAX.into()),
        Type::S32 => integer(i32::MIN.into(), i32::MAX.into()),
        Type::S64 => json!({ "type": "integer" }),
        Type::F32 | Type::F64 => json!({ "type": "number" }),
        Type::Char => json!({ "type": "string", "minLength": 1, "maxLength": 1 }),
        Type::String => json!({ "type": "string" }),
        Type::ErrorContext => return None,
        Type::Id(id) => compound(resolve, &resolve.types[id].kind)?,
    })
}

fn compound(resolve: &Resolve, kind: &TypeDefKind) -> Option<Value> {
    let names = |names: Vec<&String>| json!({ "type": "string", "enum": names });
    let cases = |cases: Vec<(&str, Option<Type>)>| {
        let case = |(tag, ty): (&str, Option<Type>)| {
            let mut case = json!({ "type": "object", "required": ["tag"] });
            case["properties"]["tag"] = json!({ "type": "string", "enum": [tag] });
            if let Some(ty) = ty {
                case["properties"]["value"] = schema(resolve, ty)?;
            }
            Some(case)
        };
        Some(json!({ "anyOf": cases.into_iter().map(case).collect::<Option<Vec<_>>>()? }))
    };
    Some(match kind {
        TypeDefKind::Type(ty) => schema(resolve, *ty)?,
        TypeDefKind::Record(it) => object(resolve, it.fields.iter().map(|it| (&*it.name, it.ty)))?,
        TypeDefKind::List(item) => json!({ "type": "array", "items": schema(resolve, *item)? }),
        TypeDefKind::Tuple(it) => {
            let items =
                it.types.iter().map(|ty| schema(resolve, *ty)).collect::<Option<Vec<_>>>()?;
            let count = items.len();
            json!({ "type": "array", "items": { "anyOf": items }, "minItems": count, "maxItems": count })
        }
        TypeDefKind::Option(inner) => {
            json!({ "anyOf": [schema(resolve, *inner)?, { "type": "null" }] })
        }
        TypeDefKind::Enum(it) => names(it.cases.iter().map(|it| &it.name).collect()),
        TypeDefKind::Flags(it) => {
            json!({ "type": "array", "items": names(it.flags.iter().map(|it| &it.name).collect()) })
        }
        TypeDefKind::Variant(it) => cases(it.cases.iter().map(|it| (&*it.name, it.ty)).collect())?,
        TypeDefKind::Result(it) => cases(vec![("ok", it.ok), ("err", it.err)])?,
        _ => return None,
    })
}

//! WIT values as JSON, in the shapes that `sideroom_wit::functions` gives schemas for.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wasmtime::component::{Type, Val};

/// A parameter, or a record's field. Its name has `_` for `-`.
pub fn field(object: &Value, name: &str, ty: &Type) -> Result<Val, String> {
    let key = name.replace('-', "_");
    from_json(&object[&key], ty).map_err(|why| format!("`{key}`: {why}"))
}

fn from_json(value: &Value, ty: &Type) -> Result<Val, String> {
    fn plain<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
        T::deserialize(value).map_err(|error| error.to_string())
    }
    let one_of = |name: String, mut known: Vec<&str>| match known.contains(&&*name) {
        true => Ok(name),
        false => {
            known.sort_unstable();
            Err(format!("{name:?} is none of {}", known.join(", ")))
        }
    };
    let payload = |value: &Value, ty: Option<Type>| {
        ty.map(|ty| from_json(value, &ty).map(Box::new)).transpose()
    };
    Ok(match ty {
        Type::Bool => Val::Bool(plain(value)?),
        Type::S8 => Val::S8(plain(value)?),
        Type::U8 => Val::U8(plain(value)?),
        Type::S16 => Val::S16(plain(value)?),
        Type::U16 => Val::U16(plain(value)?),
        Type::S32 => Val::S32(plain(value)?),
        Type::U32 => Val::U32(plain(value)?),
        Type::S64 => Val::S64(plain(value)?),
        Type::U64 => Val::U64(plain(value)?),
        Type::Float32 => Val::Float32(plain(value)?),
        Type::Float64 => Val::Float64(plain(value)?),
        Type::Char => Val::Char(plain(value)?),
        Type::String => Val::String(plain(value)?),
        Type::List(list) => {
            let (items, ty) = (plain::<Vec<Value>>(value)?, list.ty());
            Val::List(items.iter().map(|it| from_json(it, &ty)).collect::<Result<_, _>>()?)
        }
        Type::Tuple(tuple) => {
            let items = plain::<Vec<Value>>(value)?;
            if items.len() != tuple.types().len() {
                return Err(format!("give {} items", tuple.types().len()));
            }
            let pairs = items.iter().zip(tuple.types());
            Val::Tuple(pairs.map(|(it, ty)| from_json(it, &ty)).collect::<Result<_, _>>()?)
        }
        Type::Record(record) => {
            let fields =
                record.fields().map(|it| Ok((it.name.into(), field(value, it.name, &it.ty)?)));
            Val::Record(fields.collect::<Result<_, String>>()?)
        }
        Type::Enum(cases) => Val::Enum(one_of(plain(value)?, cases.names().collect())?),
        Type::Flags(flags) => {
            let names = plain::<Vec<String>>(value)?.into_iter();
            Val::Flags(
                names.map(|it| one_of(it, flags.names().collect())).collect::<Result<_, _>>()?,
            )
        }
        Type::Option(_) if value.is_null() => Val::Option(None),
        Type::Option(option) => Val::Option(payload(value, Some(option.ty()))?),
        Type::Variant(variant) => {
            let name = one_of(plain(&value["tag"])?, variant.cases().map(|it| it.name).collect())?;
            let ty = variant.cases().find(|it| it.name == name).and_then(|it| it.ty);
            Val::Variant(name, payload(&value["value"], ty)?)
        }
        Type::Result(result) => match &*one_of(plain(&value["tag"])?, vec!["ok", "err"])? {
            "ok" => Val::Result(Ok(payload(&value["value"], result.ok())?)),
            _ => Val::Result(Err(payload(&value["value"], result.err())?)),
        },
        _ => return Err("JSON cannot hold this type".into()),
    })
}

pub fn to_json(value: Val) -> Value {
    let case = |tag: &str, value: Option<Box<Val>>| match value {
        Some(value) => json!({ "tag": tag, "value": to_json(*value) }),
        None => json!({ "tag": tag }),
    };
    match value {
        Val::Bool(it) => json!(it),
        Val::S8(it) => json!(it),
        Val::U8(it) => json!(it),
        Val::S16(it) => json!(it),
        Val::U16(it) => json!(it),
        Val::S32(it) => json!(it),
        Val::U32(it) => json!(it),
        Val::S64(it) => json!(it),
        Val::U64(it) => json!(it),
        // Widening would show 0.1 with digits that it never had. JSON has no infinity, so that is text.
        Val::Float32(it) => float(it.to_string()),
        Val::Float64(it) => float(it.to_string()),
        Val::Char(it) => json!(it),
        Val::String(text) | Val::Enum(text) => json!(text),
        Val::Flags(names) => json!(names),
        Val::List(items) | Val::Tuple(items) => items.into_iter().map(to_json).collect(),
        Val::Record(fields) => {
            fields.into_iter().map(|(name, it)| (name.replace('-', "_"), to_json(it))).collect()
        }
        Val::Option(inner) => inner.map_or(Value::Null, |it| to_json(*it)),
        Val::Variant(name, value) => case(&name, value),
        Val::Result(Ok(value)) => case("ok", value),
        Val::Result(Err(value)) => case("err", value),
        _ => Value::Null,
    }
}

fn float(text: String) -> Value {
    text.parse().map_or(Value::String(text), Value::Number)
}

//! The view's types in JSDoc, and a function that makes each node and slot.

use heck::{ToKebabCase, ToLowerCamelCase};

use super::{FOLDER, comment, identifier, property};
use crate::file::{File, join};
use crate::view::{Case, Definition, Field, Shape, Ty, required};

pub fn file(definitions: &[Definition]) -> File {
    let text = join(definitions, "\n\n", |Definition { name, docs, shape }| {
        let typedef = |ty: &str| comment(docs, &format!("@typedef {{{ty}}} {name}"));
        match shape {
            Shape::Record(fields) => object(name, docs, "", fields),
            Shape::Words(words) => typedef(&join(words, " | ", |it| format!("{it:?}"))),
            Shape::Union(cases) => {
                let union = typedef(&join(cases, " | ", |it| it.name.clone()));
                format!("{union}\n\n{}", join(cases, "\n\n", |it| case(name, it)))
            }
        }
    });
    File::new(format!("{FOLDER}/view.js"), text)
}

/// A case's type and function. That takes the required fields in order, and then one optional field
/// or an object of several. If an optional field comes before a required one, it takes one object.
fn case(union: &str, Case { name, docs, fields }: &Case) -> String {
    let tag = name.to_kebab_case();
    let in_order = match fields.split_at(required(fields)) {
        (first, _) if first.iter().any(is_optional) => &[],
        (_, [_]) => &fields[..],
        (first, _) => first,
    };
    let mut tags = Vec::new();
    let (mut parameters, mut entries) = (Vec::new(), vec![format!("type: {tag:?}")]);
    for field in in_order {
        let (name, key) = (identifier(&field.name), field.name.to_lower_camel_case());
        tags.push(property(&name, &spell(&field.ty), is_optional(field), &field.docs));
        entries.push(if key == name { key } else { format!("{key}: {name}") });
        parameters.push(name);
    }
    if let rest @ [_, ..] = &fields[in_order.len()..] {
        let keys = join(rest, " | ", |it| format!("{:?}", it.name.to_lower_camel_case()));
        let ty = format!("Pick<{name}, {keys}>");
        tags.push(property("options", &ty, rest.iter().all(is_optional), ""));
        entries.push("...options".into());
        parameters.push("options".into());
    }
    let tags = join(tags, "", |it| it.replacen("@property", "@param", 1) + "\n");
    format!(
        "{}\n\n{}\nexport const {} = ({}) => ({{ {} }});",
        object(name, docs, &property("type", &format!("{tag:?}"), false, ""), fields),
        comment(docs, &format!("{tags}@returns {{{union}}}")),
        identifier(name),
        parameters.join(", "),
        entries.join(", ")
    )
}

fn object(name: &str, docs: &str, tag: &str, fields: &[Field]) -> String {
    let fields =
        join(fields, "\n", |it| property(&it.name, &spell(&it.ty), is_optional(it), &it.docs));
    comment(docs, &join([&format!("@typedef {{object}} {name}"), tag, &fields], "\n", String::from))
}

/// A map is not optional: the host always writes it, and plugins only read it.
fn is_optional(field: &Field) -> bool {
    field.default.is_some() && !matches!(field.ty, Ty::Map)
}

fn spell(ty: &Ty) -> String {
    match ty {
        Ty::Text => "string".into(),
        Ty::Bool => "boolean".into(),
        Ty::Integer | Ty::Float => "number".into(),
        Ty::Map => "Record<string, unknown>".into(),
        Ty::List(item) => format!("{}[]", spell(item)),
        Ty::Option(inner) => spell(inner),
        Ty::Named(name) => name.clone(),
    }
}

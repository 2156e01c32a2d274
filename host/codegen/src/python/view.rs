//! The view's types as Python dataclasses.

use super::{SDK, class, dataclass, identifier, literal};
use crate::file::{File, join};
use crate::view::{Definition, Field, Shape, Ty, required};

pub fn file(definitions: &[Definition]) -> File {
    let definitions = join(definitions, "\n\n\n", |Definition { name, docs, shape }| match shape {
        Shape::Record(fields) => record(name, docs, fields),
        Shape::Words(words) => format!("type {name} = Literal{words:?}"),
        Shape::Union(cases) => {
            let cases = join(cases, "\n\n\n", |it| {
                record(&format!("{}({name})", it.name), &it.docs, &it.fields)
            });
            format!("{}\n\n\n{cases}", class(&format!("{name}(_Tagged)"), docs, String::new()))
        }
    });
    let text = format!(
        "\
import dataclasses
from collections.abc import Sequence
from typing import Any, Literal


class _Tagged:
    \"\"\"A value whose class the host tells by the field `type`.\"\"\"


{definitions}"
    );
    File::new(format!("{SDK}/_generated/view.py"), text)
}

fn record(head: &str, docs: &str, fields: &[Field]) -> String {
    let lines = fields.iter().enumerate().map(|(index, field)| {
        let default = field.default.as_ref().filter(|_| index >= required(fields));
        let default = join(default, "", |it| format!(" = {}", literal(it)));
        (format!("{}: {}{default}", identifier(&field.name), spell(&field.ty)), field.docs.clone())
    });
    dataclass(head, docs, lines)
}

fn spell(ty: &Ty) -> String {
    match ty {
        Ty::Text => "str".into(),
        Ty::Bool => "bool".into(),
        Ty::Integer => "int".into(),
        Ty::Float => "float".into(),
        Ty::Map => "dict[str, Any]".into(),
        Ty::List(item) => format!("Sequence[{}]", spell(item)),
        Ty::Option(inner) => format!("{} | None", spell(inner)),
        Ty::Named(name) => name.clone(),
    }
}

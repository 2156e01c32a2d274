//! The types of `host/view`, read from its source with their serde attributes and comments.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use heck::ToKebabCase;
use serde_json::Value;
use syn::{Attribute, Expr, ExprLit, Fields, GenericArgument, Item, Lit, Meta, PathArguments};

use crate::file::read_all;

/// What a plugin returns or is given. The SDKs get these, and all that they hold.
const ROOTS: [&str; 3] = ["Slot", "Interaction", "Reaction"];

/// A type of the view, under its Rust name.
pub struct Definition {
    pub name: String,
    pub docs: String,
    pub shape: Shape,
}

pub enum Shape {
    /// Its fields, with those that have a default last.
    Record(Vec<Field>),
    /// One of these words.
    Words(Vec<String>),
    /// One of these records, told apart by the field `type`.
    Union(Vec<Case>),
}

pub struct Case {
    pub name: String,
    pub docs: String,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub name: String,
    pub docs: String,
    pub ty: Ty,
    /// What the host reads if it is left out.
    pub default: Option<Value>,
}

pub enum Ty {
    Text,
    Bool,
    Integer,
    Float,
    /// A JSON object.
    Map,
    List(Box<Ty>),
    Option(Box<Ty>),
    Named(String),
}

/// Each type comes after those that it holds, unless they hold it too.
pub fn read(folder: &Path) -> Result<Vec<Definition>> {
    let mut reader = Reader::default();
    let mut items = BTreeMap::new();
    for (name, text) in read_all(folder, "rs")? {
        for item in syn::parse_file(&text).context(name)?.items {
            match &item {
                Item::Struct(it) => items.insert(it.ident.to_string(), item),
                Item::Enum(it) => items.insert(it.ident.to_string(), item),
                _ => None,
            };
        }
    }
    ROOTS.iter().try_for_each(|root| reader.define(&items, root))?;
    Ok(reader.definitions)
}

/// How many fields a constructor requires. The rest have defaults, and may be left out.
pub fn required(fields: &[Field]) -> usize {
    fields.iter().rposition(|it| it.default.is_none()).map_or(0, |last| last + 1)
}

type Items = BTreeMap<String, Item>;

#[derive(Default)]
struct Reader {
    begun: Vec<String>,
    definitions: Vec<Definition>,
}

impl Reader {
    fn define(&mut self, items: &Items, name: &str) -> Result<()> {
        if self.begun.iter().any(|it| it == name) {
            return Ok(());
        }
        self.begun.push(name.into());
        let (attributes, shape) = match items.get(name) {
            Some(Item::Struct(it)) => {
                let mut fields = self.fields(items, &it.fields)?;
                fields.sort_by_key(|it| it.default.is_some());
                (&it.attrs, Shape::Record(fields))
            }
            Some(Item::Enum(it)) if has_serde(&it.attrs, "tag") => {
                let known = it.variants.iter().filter(|it| !has_serde(&it.attrs, "other"));
                (
                    &it.attrs,
                    Shape::Union(known.map(|it| self.case(items, it)).collect::<Result<_>>()?),
                )
            }
            Some(Item::Enum(it)) => {
                (&it.attrs, Shape::Words(it.variants.iter().map(word).collect()))
            }
            _ => {
                bail!("the SDKs have no view type `{name}`; define it in host/view, or use another")
            }
        };
        self.definitions.push(Definition { name: name.into(), docs: docs(attributes), shape });
        Ok(())
    }

    /// A case that wraps a struct has that struct's fields, and its comment.
    fn case(&mut self, items: &Items, variant: &syn::Variant) -> Result<Case> {
        let name = variant.ident.to_string();
        let (attributes, fields) = match &variant.fields {
            Fields::Unnamed(wrapped) => match items.get(&split(&wrapped.unnamed[0].ty)?.0) {
                Some(Item::Struct(it)) => (&it.attrs, &it.fields),
                _ => bail!("the view case `{name}` must wrap a struct, or name its fields"),
            },
            fields => (&variant.attrs, fields),
        };
        Ok(Case { name, docs: docs(attributes), fields: self.fields(items, fields)? })
    }

    fn fields(&mut self, items: &Items, fields: &Fields) -> Result<Vec<Field>> {
        let read = fields.iter().map(|field| {
            let name = field.ident.as_ref().context("a view's fields need names")?.to_string();
            let ty = self.ty(items, &field.ty)?;
            let has_default = matches!(ty, Ty::Option(_)) || has_serde(&field.attrs, "default");
            let default = has_default.then(|| default_of(items, &ty)).transpose()?;
            Ok(Field { name, docs: docs(&field.attrs), ty, default })
        });
        read.collect()
    }

    fn ty(&mut self, items: &Items, ty: &syn::Type) -> Result<Ty> {
        let (name, argument) = split(ty)?;
        Ok(match (name.as_str(), argument) {
            ("String", _) => Ty::Text,
            ("bool", _) => Ty::Bool,
            ("u32" | "u64" | "i32" | "i64", _) => Ty::Integer,
            ("f32" | "f64", _) => Ty::Float,
            ("BTreeMap", _) => Ty::Map,
            ("Vec", Some(item)) => Ty::List(self.ty(items, item)?.into()),
            ("Option", Some(inner)) => Ty::Option(self.ty(items, inner)?.into()),
            _ => self.define(items, &name).map(|()| Ty::Named(name))?,
        })
    }
}

fn default_of(items: &Items, ty: &Ty) -> Result<Value> {
    Ok(match ty {
        Ty::Text => "".into(),
        Ty::Bool => false.into(),
        Ty::Integer | Ty::Float => 0.into(),
        Ty::Map => Value::Object(Default::default()),
        Ty::List(_) => Value::Array(Vec::new()),
        Ty::Option(_) => Value::Null,
        Ty::Named(name) => {
            let Some(Item::Enum(words)) = items.get(name) else {
                bail!("the SDKs can have no default `{name}`; make the field an Option");
            };
            let is_default =
                |it: &&syn::Variant| it.attrs.iter().any(|it| it.path().is_ident("default"));
            let found = words.variants.iter().find(is_default);
            word(found.with_context(|| format!("mark a case of `{name}` as #[default]"))?).into()
        }
    })
}

/// A type's name, and its first argument.
fn split(ty: &syn::Type) -> Result<(String, Option<&syn::Type>)> {
    let syn::Type::Path(path) = ty else { bail!("a view's field must have a named type") };
    let last = path.path.segments.last().context("a path has a segment")?;
    let argument = match &last.arguments {
        PathArguments::AngleBracketed(it) => it.args.first(),
        _ => None,
    };
    let argument = if let Some(GenericArgument::Type(it)) = argument { Some(it) } else { None };
    Ok((last.ident.to_string(), argument))
}

fn word(variant: &syn::Variant) -> String {
    variant.ident.to_string().to_kebab_case()
}

fn has_serde(attributes: &[Attribute], option: &str) -> bool {
    let lists = attributes.iter().filter_map(|it| it.meta.require_list().ok());
    let mut tokens = lists.filter(|it| it.path.is_ident("serde")).flat_map(|it| it.tokens.clone());
    tokens.any(|token| token.to_string() == option)
}

fn docs(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(it) if it.path.is_ident("doc") => match &it.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    });
    Vec::from_iter(lines).join("\n")
}

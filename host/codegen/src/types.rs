//! The WIT's functions and types, reduced to the shapes that the glue can carry.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use wit_parser::{Docs, FunctionKind, Handle, Resolve, Type, TypeDefKind, TypeId, TypeOwner};

use crate::declarations::Declarations;

/// Which way a value crosses into or out of a plugin's code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    /// From the bindings' form to the SDK's.
    Lift,
    /// From the SDK's form to the bindings'.
    Lower,
}

#[derive(PartialEq)]
pub enum Ty {
    Text,
    /// The alias `json`, which Python and JavaScript see parsed.
    Json,
    Bytes,
    Bool,
    Integer {
        is_signed: bool,
        bits: u32,
    },
    Float,
    List(Box<Ty>),
    Option(Box<Ty>),
    Tuple(Vec<Ty>),
    /// A [`Definition`], by its name.
    Named {
        name: String,
        is_borrowed: bool,
    },
}

pub struct Function {
    pub name: String,
    pub docs: String,
    /// Its parameters, without a hook's `call` or a method's `self`.
    pub parameters: Vec<(String, Ty)>,
    /// What it gives when it succeeds.
    pub result: Option<Ty>,
    /// It returns a `result`, whose error is a hook's `failure` or an import's `error`.
    pub can_fail: bool,
}

pub struct Definition {
    pub name: String,
    pub interface: String,
    pub is_exported: bool,
    pub docs: String,
    pub shape: Shape,
    /// The ways that its values go. Only those conversions are generated.
    pub directions: BTreeSet<Direction>,
}

pub enum Shape {
    Record(Vec<Field>),
    Variant(Vec<Case>),
    Enum(Vec<String>),
    Resource(Vec<Function>),
    /// The module of this name defines and converts it.
    Handwritten(String),
}

pub struct Field {
    pub name: String,
    pub docs: String,
    pub ty: Ty,
    /// What it holds if a plugin leaves it out. That is null for an option.
    pub default: Option<Value>,
}

pub struct Case {
    pub name: String,
    pub docs: String,
    pub payload: Option<Ty>,
}

/// Reads functions, and collects the definitions of the types that they use.
pub struct Reader<'a> {
    resolve: &'a Resolve,
    declarations: &'a Declarations,
    unused_defaults: BTreeSet<&'a str>,
    directions: BTreeMap<TypeId, BTreeSet<Direction>>,
    definitions: Vec<(TypeId, Definition)>,
}

impl Direction {
    pub fn opposite(self) -> Self {
        if self == Self::Lift { Self::Lower } else { Self::Lift }
    }

    /// The name, in kebab case, of the function that converts a type in this direction.
    pub fn converter(self, ty: &str) -> String {
        format!("{}-{ty}", if self == Self::Lift { "lift" } else { "lower" })
    }
}

impl Ty {
    /// The least and the greatest value of an integer type.
    pub fn range(is_signed: bool, bits: u32) -> (i128, i128) {
        if is_signed { (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
    }
}

impl Function {
    /// The function of an SDK's boundary that handles an exception from this hook.
    pub fn on_error(&self) -> &'static str {
        match (self.can_fail, &self.result) {
            (true, _) => "fail",
            (false, None) => "report",
            (false, Some(_)) => "trap",
        }
    }

    /// Whether a caller may leave this parameter out: it and all that follow are options.
    pub fn is_optional(&self, index: usize) -> bool {
        self.parameters[index..].iter().all(|(_, ty)| matches!(ty, Ty::Option(_)))
    }
}

impl Definition {
    pub fn handwritten_in(&self) -> Option<&str> {
        if let Shape::Handwritten(module) = &self.shape { Some(module) } else { None }
    }
}

impl Case {
    /// Whether a plugin spells it by returning nothing.
    pub fn is_pass(&self) -> bool {
        self.name == "pass" && self.payload.is_none()
    }
}

impl<'a> Reader<'a> {
    pub fn new(resolve: &'a Resolve, declarations: &'a Declarations) -> Self {
        let unused_defaults = declarations.defaults.keys().map(String::as_str).collect();
        let (directions, definitions) = Default::default();
        Self { resolve, declarations, unused_defaults, directions, definitions }
    }

    pub fn finish(mut self) -> Result<Vec<Definition>> {
        if let Some(field) = self.unused_defaults.first() {
            bail!("no generated type has the field `{field}`; correct [defaults]");
        }
        let mut names = BTreeSet::new();
        for (id, definition) in &mut self.definitions {
            let name = &definition.name;
            ensure!(names.insert(name.clone()), "two types are named `{name}`; rename the new one");
            definition.directions = self.directions.remove(id).unwrap_or_default();
        }
        Ok(self.definitions.into_iter().map(|(_, definition)| definition).collect())
    }

    /// `direction` is the way that its parameters go. Only a hook's are lifted.
    pub fn function(
        &mut self,
        function: &wit_parser::Function,
        direction: Direction,
    ) -> Result<Function> {
        let name = function.item_name();
        let is_hook = direction == Direction::Lift;
        let has_call = function.params.first().is_some_and(|it| it.name == "call");
        ensure!(has_call || !is_hook, "`{name}` must first take `call: borrow<call>`");
        let is_method = matches!(function.kind, FunctionKind::Method(_));
        let is_plain = is_method || function.kind == FunctionKind::Freestanding;
        ensure!(is_plain, "`{}` is neither a plain function nor a method", function.name);

        let mut parameters = Vec::new();
        for it in function.params.iter().skip(usize::from(is_hook || is_method)) {
            parameters.push((it.name.clone(), self.ty(it.ty, direction)?));
        }
        let mut result = function.result;
        if let Some(outcome) = outcome_of(self.resolve, function) {
            let expected = if is_hook { "failure" } else { "error" };
            let error = outcome.err.and_then(|it| self.name_of(it));
            ensure!(error == Some(expected), "the error of `{name}` must be `{expected}`");
            result = outcome.ok;
        }
        Ok(Function {
            name: name.into(),
            docs: docs_of(&function.docs),
            parameters,
            result: result.map(|it| self.ty(it, direction.opposite())).transpose()?,
            can_fail: can_fail(self.resolve, function),
        })
    }

    fn name_of(&self, ty: Type) -> Option<&'a str> {
        if let Type::Id(id) = ty { self.resolve.types[id].name.as_deref() } else { None }
    }

    fn ty(&mut self, ty: Type, direction: Direction) -> Result<Ty> {
        let integer = |is_signed, bits| Ty::Integer { is_signed, bits };
        Ok(match ty {
            _ if self.name_of(ty) == Some("json") => Ty::Json,
            Type::String => Ty::Text,
            Type::Bool => Ty::Bool,
            Type::U8 => integer(false, 8),
            Type::U16 => integer(false, 16),
            Type::U32 => integer(false, 32),
            Type::U64 => integer(false, 64),
            Type::S32 => integer(true, 32),
            Type::S64 => integer(true, 64),
            Type::F64 => Ty::Float,
            Type::Id(id) => self.compound(id, direction, false)?,
            other => bail!("the glue cannot carry the type {other:?}"),
        })
    }

    fn compound(&mut self, id: TypeId, direction: Direction, is_borrowed: bool) -> Result<Ty> {
        Ok(match &self.resolve.types[id].kind {
            TypeDefKind::Type(Type::Id(other)) if is_borrowed => {
                self.compound(*other, direction, true)?
            }
            TypeDefKind::Type(other) => self.ty(*other, direction)?,
            TypeDefKind::Handle(Handle::Own(it)) => self.compound(*it, direction, false)?,
            TypeDefKind::Handle(Handle::Borrow(it)) => self.compound(*it, direction, true)?,
            TypeDefKind::List(Type::U8) => Ty::Bytes,
            TypeDefKind::List(item) => match self.ty(*item, direction)? {
                Ty::Integer { .. } | Ty::Float => bail!("the glue cannot carry a list of numbers"),
                item => Ty::List(item.into()),
            },
            TypeDefKind::Option(inner) => match self.ty(*inner, direction)? {
                Ty::Option(_) => bail!("the glue cannot carry an option of an option"),
                inner => Ty::Option(inner.into()),
            },
            TypeDefKind::Tuple(tuple) => {
                let items = tuple.types.iter().map(|it| self.ty(*it, direction));
                Ty::Tuple(items.collect::<Result<_>>()?)
            }
            _ => Ty::Named { name: self.define(id, direction)?, is_borrowed },
        })
    }

    /// Notes that a named type goes in this direction, and returns its name.
    fn define(&mut self, id: TypeId, direction: Direction) -> Result<String> {
        let found = &self.resolve.types[id];
        let (Some(name), TypeOwner::Interface(owner)) = (found.name.clone(), found.owner) else {
            bail!("the glue cannot carry a nested {}", found.kind.as_str());
        };
        if !self.directions.entry(id).or_default().insert(direction) {
            return Ok(name);
        }
        let interface = self.resolve.interfaces[owner].name.clone().unwrap_or_default();
        let path = format!("{interface}.{name}");
        let shape = match self.declarations.handwritten_types.get(&path) {
            Some(module) => Shape::Handwritten(module.clone()),
            None => self.shape(id, &path, direction).with_context(|| format!("in `{path}`"))?,
        };
        if self.definitions.iter().all(|(known, _)| *known != id) {
            let is_exported = self.declarations.hooks.iter().any(|it| it.interface() == interface);
            let (name, docs, directions) = (name.clone(), docs_of(&found.docs), BTreeSet::new());
            let definition = Definition { name, interface, is_exported, docs, shape, directions };
            self.definitions.push((id, definition));
        }
        Ok(name)
    }

    fn shape(&mut self, id: TypeId, path: &str, direction: Direction) -> Result<Shape> {
        let resolve = self.resolve;
        Ok(match &resolve.types[id].kind {
            TypeDefKind::Record(record) => {
                let fields = record.fields.iter().map(|it| self.field(it, path, direction));
                Shape::Record(fields.collect::<Result<_>>()?)
            }
            TypeDefKind::Variant(variant) => {
                let cases = variant.cases.iter().map(|case| {
                    let payload = case.ty.map(|it| self.ty(it, direction)).transpose()?;
                    Ok(Case { name: case.name.clone(), docs: docs_of(&case.docs), payload })
                });
                Shape::Variant(cases.collect::<Result<_>>()?)
            }
            TypeDefKind::Enum(it) => {
                Shape::Enum(it.cases.iter().map(|it| it.name.clone()).collect())
            }
            TypeDefKind::Resource => {
                let functions = resolve.interfaces.iter().flat_map(|(_, it)| it.functions.values());
                let own = functions.filter(|it| it.kind.resource() == Some(id));
                let methods = own.map(|it| self.function(it, Direction::Lower));
                Shape::Resource(methods.collect::<Result<_>>()?)
            }
            other => bail!("the glue cannot carry {}", other.as_str()),
        })
    }

    fn field(
        &mut self,
        field: &wit_parser::Field,
        of: &str,
        direction: Direction,
    ) -> Result<Field> {
        let (path, ty) = (format!("{of}.{}", field.name), self.ty(field.ty, direction)?);
        self.unused_defaults.remove(path.as_str());
        let declared = self.declarations.defaults.get(&path).cloned();
        let default = declared.or(matches!(ty, Ty::Option(_)).then_some(Value::Null));
        Ok(Field { name: field.name.clone(), docs: docs_of(&field.docs), ty, default })
    }
}

pub fn can_fail(resolve: &Resolve, function: &wit_parser::Function) -> bool {
    outcome_of(resolve, function).is_some()
}

fn outcome_of<'a>(
    resolve: &'a Resolve,
    function: &wit_parser::Function,
) -> Option<&'a wit_parser::Result_> {
    let Type::Id(id) = function.result? else { return None };
    if let TypeDefKind::Result(outcome) = &resolve.types[id].kind { Some(outcome) } else { None }
}

pub fn docs_of(docs: &Docs) -> String {
    docs.contents.as_deref().unwrap_or_default().trim().into()
}

//! Writes the glue between the WIT and JavaScript. Values look as they do with jco, whose types the SDK uses.

use std::path::Path;

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};
use wit_parser::{
    Function, FunctionKind, Handle, InterfaceId, Resolve, Type, TypeDefKind, TypeId, TypeOwner,
    WorldItem,
};

const WIT: &str = "../../../wit";

fn main() {
    println!("cargo::rerun-if-changed={WIT}");
    let mut resolve = Resolve::default();
    let (package, _) = resolve.push_dir(WIT).unwrap();
    let world = &resolve.worlds[resolve.packages[package].worlds["plugin"]];
    let interface = |item: &WorldItem| match item {
        WorldItem::Interface { id, .. } => Some(*id),
        _ => None,
    };
    let imports: Vec<_> = world.imports.values().filter_map(interface).collect();
    let exports: Vec<_> = world.exports.values().filter_map(interface).collect();
    let glue = Glue { resolve: &resolve, exports: &exports };

    let types = imports.iter().chain(&exports).flat_map(|id| &resolve.interfaces[*id].types);
    let code = [
        types.map(|(_, id)| glue.definition(*id)).collect(),
        format!("pub const IMPORTS: &[Import] = &[{}];", join(&imports, |id| glue.import(*id))),
        exports.iter().map(|id| glue.export(*id)).collect(),
    ];
    let file = Path::new(&std::env::var("OUT_DIR").unwrap()).join("glue.rs");
    std::fs::write(file, code.join("\n")).unwrap();
}

fn join<T>(items: impl IntoIterator<Item = T>, spell: impl FnMut(T) -> String) -> String {
    items.into_iter().map(spell).collect::<Vec<_>>().join(",\n")
}

/// wit-bindgen puts an underscore after a keyword.
fn identifier(name: &str) -> String {
    let keywords = ["type", "final", "move", "in", "ref", "loop", "match", "override", "self"];
    name.to_snake_case() + if keywords.contains(&name) { "_" } else { "" }
}

struct Glue<'a> {
    resolve: &'a Resolve,
    exports: &'a [InterfaceId],
}

impl Glue<'_> {
    fn module(&self, id: InterfaceId) -> String {
        let side = if self.exports.contains(&id) { "guest" } else { "host" };
        format!("{side}::{}", identifier(self.resolve.interfaces[id].name.as_ref().unwrap()))
    }

    fn definition(&self, id: TypeId) -> String {
        let (found, path) = (&self.resolve.types[id], self.spell(Type::Id(id)));
        let case = |name: &str| format!("{} = {name:?}", name.to_upper_camel_case());
        match &found.kind {
            TypeDefKind::Record(record) => {
                let field = |it: &wit_parser::Field| {
                    format!("{} = {:?}", identifier(&it.name), it.name.to_lower_camel_case())
                };
                format!("record!({path}; {});\n", join(&record.fields, field))
            }
            TypeDefKind::Enum(it) => {
                format!("choice!({path}; {});\n", join(&it.cases, |it| case(&it.name)))
            }
            TypeDefKind::Variant(it) => {
                let (full, empty): (Vec<_>, _) = it.cases.iter().partition(|it| it.ty.is_some());
                let [full, empty] = [full, empty].map(|cases| join(cases, |it| case(&it.name)));
                format!("variant!({path}; {full}; {empty});\n")
            }
            TypeDefKind::Resource => {
                let TypeOwner::Interface(owner) = found.owner else { unreachable!() };
                let functions = self.resolve.interfaces[owner].functions.values();
                let methods = functions.filter(|it| it.kind == FunctionKind::Method(id));
                format!("resource!({path}; {});\n", join(methods, |it| self.function(owner, it)))
            }
            _ => String::new(),
        }
    }

    fn import(&self, id: InterfaceId) -> String {
        let functions = self.resolve.interfaces[id].functions.values();
        let free = functions.filter(|it| !matches!(it.kind, FunctionKind::Method(_)));
        // The memo holds bytecode, which QuickJS trusts, so only the engine itself may write it.
        let free = free.filter(|it| it.name != "keep");
        let name = self.resolve.id_of(id).unwrap();
        format!("({name:?}, &[{}])", join(free, |it| self.function(id, it)))
    }

    /// Its name in JavaScript, and a closure that calls it.
    fn function(&self, owner: InterfaceId, function: &Function) -> String {
        let (mut lifts, mut arguments) = (String::new(), Vec::new());
        for (index, parameter) in function.params.iter().enumerate() {
            let ty = self.spell(parameter.ty).replace('&', "");
            let is_lent =
                matches!(self.kind(parameter.ty), Some(TypeDefKind::Handle(Handle::Borrow(_))));
            let ty = if is_lent { format!("Lent<{ty}>") } else { ty };
            lifts += &format!("let a{index}: {ty} = argument(ctx, _given, {index})?;");
            arguments.push(self.passed(parameter.ty, &format!("a{index}")));
        }
        let item = function.item_name();
        let resource = |id| self.spell(Type::Id(id));
        let (name, target) = match function.kind {
            FunctionKind::Constructor(id) => {
                let name = self.resolve.types[id].name.as_ref().unwrap();
                (name.to_upper_camel_case(), resource(id) + "::new")
            }
            FunctionKind::Method(id) => {
                (item.to_lower_camel_case(), format!("{}::{}", resource(id), identifier(item)))
            }
            _ => (
                item.to_lower_camel_case(),
                format!("{}::{}", self.module(owner), identifier(item)),
            ),
        };
        format!(
            "({name:?}, |ctx, _given| {{ {lifts} {target}({}).to_js(ctx) }})",
            arguments.join(", ")
        )
    }

    fn export(&self, id: InterfaceId) -> String {
        let interface = &self.resolve.interfaces[id];
        let object = interface.name.as_ref().unwrap().to_lower_camel_case();
        let methods = interface.functions.values().map(|function| {
            let rest = &function.params[1..];
            let parameters =
                join(rest, |it| format!("{}: {}", identifier(&it.name), self.spell(it.ty)));
            let values = join(rest, |it| format!("{}.to_js(_ctx)?", identifier(&it.name)));
            let result = function.result.map_or("()".into(), |ty| self.spell(ty));
            let (name, method) = (identifier(&function.name), function.name.to_lower_camel_case());
            format!(
                "fn {name}(call: &host::calls::Call, {parameters}) -> {result} {{
                    call_hook(call, {object:?}, {method:?}, |_ctx| Ok(vec![{values}]))
                }}"
            )
        });
        format!(
            "impl {}::Guest for Engine {{ {} }}\n",
            self.module(id),
            methods.collect::<String>()
        )
    }

    /// None for a primitive. An alias is seen through.
    fn kind(&self, ty: Type) -> Option<&TypeDefKind> {
        let Type::Id(id) = ty else { return None };
        match &self.resolve.types[id].kind {
            TypeDefKind::Type(other) => self.kind(*other),
            kind => Some(kind),
        }
    }

    fn is_sequence(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Some(TypeDefKind::List(_))) || self.spell(ty) == "String"
    }

    fn holds_sequence(&self, ty: Type) -> bool {
        let inner: Vec<_> = match self.kind(ty) {
            Some(TypeDefKind::Record(it)) => it.fields.iter().map(|it| it.ty).collect(),
            Some(TypeDefKind::Variant(it)) => it.cases.iter().filter_map(|it| it.ty).collect(),
            Some(TypeDefKind::Tuple(it)) => it.types.clone(),
            Some(TypeDefKind::Option(it)) => vec![*it],
            _ => Vec::new(),
        };
        self.is_sequence(ty) || inner.into_iter().any(|ty| self.holds_sequence(ty))
    }

    /// An import borrows each argument that holds text or a list.
    fn passed(&self, ty: Type, name: &str) -> String {
        match self.kind(ty) {
            Some(TypeDefKind::Handle(Handle::Borrow(_))) => format!("&{name}.0"),
            Some(TypeDefKind::Option(it)) if self.is_sequence(*it) => format!("{name}.as_deref()"),
            Some(TypeDefKind::Option(it)) if self.holds_sequence(*it) => format!("{name}.as_ref()"),
            _ if self.holds_sequence(ty) => format!("&{name}"),
            _ => name.into(),
        }
    }

    fn spell(&self, ty: Type) -> String {
        let id = match ty {
            Type::Id(id) => id,
            Type::String => return "String".into(),
            other => return format!("{other:?}").to_lowercase().replace('s', "i"),
        };
        let found = &self.resolve.types[id];
        let optional = |ty: Option<Type>| ty.map_or("()".into(), |ty| self.spell(ty));
        match &found.kind {
            TypeDefKind::Type(other) => self.spell(*other),
            TypeDefKind::List(item) => format!("Vec<{}>", self.spell(*item)),
            TypeDefKind::Option(inner) => format!("Option<{}>", self.spell(*inner)),
            TypeDefKind::Tuple(it) => format!("({})", join(&it.types, |ty| self.spell(*ty))),
            TypeDefKind::Result(it) => format!("Result<{}, {}>", optional(it.ok), optional(it.err)),
            TypeDefKind::Handle(Handle::Own(id)) => self.spell(Type::Id(*id)),
            TypeDefKind::Handle(Handle::Borrow(id)) => format!("&{}", self.spell(Type::Id(*id))),
            _ => {
                let TypeOwner::Interface(owner) = found.owner else { unreachable!() };
                let name = found.name.as_ref().unwrap().to_upper_camel_case();
                format!("{}::{name}", self.module(owner))
            }
        }
    }
}

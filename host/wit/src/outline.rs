//! A package or a component, reduced to names and spelled-out types.

use wit_parser::{
    Docs, Function, Handle, InterfaceId, Resolve, SourceMap, Type, TypeDefKind, TypeId, TypeOwner,
    World, WorldItem,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aliases {
    /// For a reader.
    Keep,
    /// For a comparison, in which `json` is `string`.
    Resolve,
}

#[derive(Default)]
pub(crate) struct Outline {
    pub docs: String,
    pub interfaces: Vec<Interface>,
}

pub(crate) struct Interface {
    /// Such as `sideroom:plugin`. Empty for what a component imports under a plain name.
    pub package: String,
    /// Its major and minor numbers. Packages that share them fit together.
    pub version: Option<(u64, u64)>,
    pub name: String,
    pub docs: String,
    pub is_exported: bool,
    pub items: Vec<Item>,
}

pub(crate) struct Item {
    /// The WIT keyword, or `function`.
    pub kind: &'static str,
    /// A method's is `resource.method`.
    pub name: String,
    pub docs: String,
    /// Fields, cases, flags or parameters.
    pub members: Vec<Member>,
    /// What a function returns, or what an alias stands for.
    pub value: Option<String>,
}

pub(crate) struct Member {
    pub name: String,
    pub ty: Option<String>,
    pub docs: String,
}

pub(crate) const FUNCTION: &str = "function";
pub(crate) const ALIAS: &str = "type";

impl Outline {
    /// The world `plugin` of a package.
    pub fn parse<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
        aliases: Aliases,
    ) -> Result<Self, String> {
        let (mut sources, mut resolve) = (SourceMap::new(), Resolve::default());
        files.into_iter().for_each(|(name, text)| sources.push_str(name, text));
        let group = sources.parse().map_err(|(_, error)| error.to_string())?;
        let package = resolve.push_group(group).map_err(|error| error.to_string())?;
        let package = &resolve.packages[package];
        let widest = package.worlds.get("engine").or(package.worlds.get("plugin"));
        let world = widest.ok_or("there is no world `plugin`")?;
        Ok(Self {
            docs: text(&package.docs),
            ..Self::of(&resolve, &resolve.worlds[*world], aliases)
        })
    }

    pub fn of(resolve: &Resolve, world: &World, aliases: Aliases) -> Self {
        let speller = Speller { resolve, aliases };
        let imports = world.imports.iter().map(|entry| (entry, false));
        let entries = imports.chain(world.exports.iter().map(|entry| (entry, true)));
        let interfaces = entries.filter_map(|((key, item), is_exported)| {
            let name = resolve.name_world_key(key);
            match item {
                WorldItem::Interface { id, .. } => Some(speller.interface(*id, name, is_exported)),
                WorldItem::Function(_) => Some(Interface::plain(name, is_exported)),
                WorldItem::Type { .. } => None,
            }
        });
        Self { docs: String::new(), interfaces: interfaces.collect() }
    }
}

impl Interface {
    fn plain(name: String, is_exported: bool) -> Self {
        let (package, docs) = Default::default();
        Self { package, version: None, name, docs, is_exported, items: Vec::new() }
    }

    pub fn functions(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.kind == FUNCTION)
    }

    /// A type and a function may share a name.
    pub fn counterpart(&self, other: &Item) -> Option<&Item> {
        let is_function = |item: &Item| item.kind == FUNCTION;
        self.items.iter().find(|it| it.name == other.name && is_function(it) == is_function(other))
    }
}

/// As `add(a: s32, b: s32) -> s32`.
pub fn signature(resolve: &Resolve, function: &Function) -> String {
    Speller { resolve, aliases: Aliases::Resolve }.function(function).signature()
}

impl Item {
    pub fn signature(&self) -> String {
        let spell = |it: &Member| format!("{}: {}", it.name, it.ty.as_deref().unwrap_or("_"));
        let parameters: Vec<_> = self.members.iter().map(spell).collect();
        let result = self.value.as_ref().map(|ty| format!(" -> {ty}")).unwrap_or_default();
        format!("{}({}){result}", self.name, parameters.join(", "))
    }
}

struct Speller<'a> {
    resolve: &'a Resolve,
    aliases: Aliases,
}

impl Speller<'_> {
    fn interface(&self, id: InterfaceId, key: String, is_exported: bool) -> Interface {
        let found = &self.resolve.interfaces[id];
        let (Some(name), Some(package)) = (&found.name, found.package) else {
            return Interface::plain(key, is_exported);
        };
        let package = &self.resolve.packages[package].name;
        let types = found.types.iter().filter_map(|(name, id)| self.definition(name, *id));
        Interface {
            package: format!("{}:{}", package.namespace, package.name),
            version: package.version.as_ref().map(|version| (version.major, version.minor)),
            name: name.clone(),
            docs: text(&found.docs),
            is_exported,
            items: types.chain(found.functions.values().map(|it| self.function(it))).collect(),
        }
    }

    /// None for a type that another interface defines.
    fn definition(&self, name: &str, id: TypeId) -> Option<Item> {
        let found = &self.resolve.types[id];
        let (kind, members): (_, Vec<_>) = match &found.kind {
            TypeDefKind::Record(it) => {
                ("record", it.fields.iter().map(|it| (&it.name, Some(it.ty), &it.docs)).collect())
            }
            TypeDefKind::Variant(it) => {
                ("variant", it.cases.iter().map(|it| (&it.name, it.ty, &it.docs)).collect())
            }
            TypeDefKind::Enum(it) => {
                ("enum", it.cases.iter().map(|it| (&it.name, None, &it.docs)).collect())
            }
            TypeDefKind::Flags(it) => {
                ("flags", it.flags.iter().map(|it| (&it.name, None, &it.docs)).collect())
            }
            TypeDefKind::Resource => ("resource", Vec::new()),
            TypeDefKind::Type(Type::Id(other)) if self.is_foreign(*other, found.owner) => {
                return None;
            }
            _ => (ALIAS, Vec::new()),
        };
        Some(Item {
            kind,
            name: name.into(),
            docs: text(&found.docs),
            members: members
                .into_iter()
                .map(|(name, ty, docs)| self.member(name, ty, docs))
                .collect(),
            value: (kind == ALIAS).then(|| self.structure(&found.kind)),
        })
    }

    fn is_foreign(&self, id: TypeId, owner: TypeOwner) -> bool {
        ![owner, TypeOwner::None].contains(&self.resolve.types[id].owner)
    }

    fn function(&self, function: &Function) -> Item {
        let name = match function.name.split_once(']') {
            Some(("[constructor", resource)) => format!("{resource}.constructor"),
            Some((_, method)) => method.into(),
            None => function.name.clone(),
        };
        let parameters = function.params.iter().filter(|it| it.name != "self");
        Item {
            kind: FUNCTION,
            name,
            docs: text(&function.docs),
            members: parameters
                .map(|it| self.member(&it.name, Some(it.ty), &Docs::default()))
                .collect(),
            value: function.result.map(|ty| self.spell(ty)),
        }
    }

    fn member(&self, name: &str, ty: Option<Type>, docs: &Docs) -> Member {
        Member { name: name.into(), ty: ty.map(|ty| self.spell(ty)), docs: text(docs) }
    }

    fn spell(&self, ty: Type) -> String {
        let Type::Id(id) = ty else { return format!("{ty:?}").to_lowercase() };
        let found = &self.resolve.types[id];
        let is_alias = !matches!(
            found.kind,
            TypeDefKind::Record(_)
                | TypeDefKind::Variant(_)
                | TypeDefKind::Enum(_)
                | TypeDefKind::Flags(_)
                | TypeDefKind::Resource
        );
        match &found.name {
            Some(name) if !is_alias || self.aliases == Aliases::Keep => name.clone(),
            _ => self.structure(&found.kind),
        }
    }

    fn structure(&self, kind: &TypeDefKind) -> String {
        match kind {
            TypeDefKind::Type(ty) => self.spell(*ty),
            TypeDefKind::Handle(Handle::Own(id)) => self.spell(Type::Id(*id)),
            TypeDefKind::Handle(Handle::Borrow(id)) => {
                format!("borrow<{}>", self.spell(Type::Id(*id)))
            }
            TypeDefKind::List(ty) => format!("list<{}>", self.spell(*ty)),
            TypeDefKind::Option(ty) => format!("option<{}>", self.spell(*ty)),
            TypeDefKind::Tuple(tuple) => {
                let types: Vec<_> = tuple.types.iter().map(|ty| self.spell(*ty)).collect();
                format!("tuple<{}>", types.join(", "))
            }
            TypeDefKind::Result(result) => {
                let [ok, err] =
                    [result.ok, result.err].map(|ty| ty.map_or("_".into(), |ty| self.spell(ty)));
                format!("result<{ok}, {err}>")
            }
            other => other.as_str().into(),
        }
    }
}

fn text(docs: &Docs) -> String {
    docs.contents.as_deref().unwrap_or_default().trim().into()
}

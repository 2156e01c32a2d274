//! The WIT and its declarations, joined and checked against each other.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use wit_parser::{InterfaceId, PackageId, Resolve, SourceMap};

use crate::declarations::{Declarations, Hook, Import};
use crate::file::read_all;
use crate::types::{Definition, Direction, Function, Reader, Ty, can_fail, docs_of};

pub const WORLDS: &str = "worlds.wit";
/// The one export that is no hook: an engine has it, and no manifest claims it.
pub const ENGINE: &str = "script-engine";

pub struct Contract {
    pub declarations: Declarations,
    /// The name and the text of each handwritten WIT file.
    pub sources: Vec<(String, String)>,
    /// The hooks whose glue is generated.
    pub glued_hooks: Vec<Glued>,
    /// The imports whose modules are generated.
    pub glued_imports: Vec<Glued>,
    /// The types that those use, each after the types that it holds.
    pub types: Vec<Definition>,
    wit: Wit,
}

/// An interface whose glue is generated. A hook's has exactly one function.
pub struct Glued {
    pub name: String,
    pub docs: String,
    pub functions: Vec<Function>,
}

struct Wit {
    resolve: Resolve,
    package: PackageId,
}

impl Contract {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut sources = read_all(folder, "wit")?;
        sources.retain(|(name, _)| name != WORLDS);
        Self::join(Wit::parse(&sources)?, sources, &folder.join("declarations.toml"))
            .context("wit/declarations.toml does not fit the WIT")
    }

    fn join(wit: Wit, sources: Vec<(String, String)>, file: &Path) -> Result<Self> {
        let declarations: Declarations = toml::from_str(&fs::read_to_string(file)?)?;
        wit.check(&declarations)?;
        let mut reader = Reader::new(&wit.resolve, &declarations);
        let hooks = declarations.hooks.iter().filter(|it| !it.handwritten);
        let glued_hooks = hooks.map(|it| wit.glue_hook(it, &mut reader)).collect::<Result<_>>()?;
        let imports = declarations.imports.iter().filter(|it| !it.handwritten);
        let glued_imports = imports
            .map(|it| wit.glue(&it.interface, Direction::Lower, &mut reader))
            .collect::<Result<_>>()?;
        let types = reader.finish()?;
        Ok(Self { declarations, sources, glued_hooks, glued_imports, types, wit })
    }

    /// An interface's full name, such as `sideroom:plugin/roots@0.1.1`.
    pub fn id_of(&self, interface: &str) -> String {
        self.wit.resolve.packages[self.wit.package].name.interface_id(interface)
    }

    /// Each interface that a plugin may export, with its hooks.
    pub fn exports(&self) -> impl Iterator<Item = (&str, &[Hook])> {
        let groups = self.declarations.hooks.chunk_by(|a, b| a.interface() == b.interface());
        groups.map(|hooks| (hooks[0].interface(), hooks))
    }

    /// Each hook whose glue is generated, with its interface and its function.
    pub fn hooks_to_glue(&self) -> impl Iterator<Item = (&Hook, &Glued, &Function)> {
        let hooks = self.declarations.hooks.iter().filter(|it| !it.handwritten);
        hooks.zip(&self.glued_hooks).map(|(hook, glued)| (hook, glued, &glued.functions[0]))
    }

    /// The generated types that an import's module offers, or with `None` the SDK's top level.
    pub fn types_in(&self, module: Option<&str>) -> impl Iterator<Item = &Definition> {
        self.types.iter().filter(move |it| {
            let home = self.glued_imports.iter().find(|import| import.name == it.interface);
            it.handwritten_in().is_none() && home.map(|import| import.name.as_str()) == module
        })
    }

    /// The interfaces whose types this one uses, directly or not.
    pub fn dependencies(&self, interface: &str) -> BTreeSet<&str> {
        self.wit.dependencies(self.wit.resolve.packages[self.wit.package].interfaces[interface])
    }

    /// Each function of an import: its name in the WIT, whether it is async, and whether it can be
    /// refused. A handle can always be refused, as it may have expired, but the call's cannot.
    pub fn host_functions(&self, import: &Import) -> impl Iterator<Item = (&str, bool, bool)> {
        let Wit { resolve, package } = &self.wit;
        let interface =
            &resolve.interfaces[resolve.packages[*package].interfaces[&import.interface]];
        interface.functions.values().map(|function| {
            let name = short_name(&function.name);
            let is_async = import.async_functions.iter().any(|it| it == "*" || it == name);
            let has_handle = function.kind.resource().is_some() && import.interface != "calls";
            (function.name.as_str(), is_async, has_handle || can_fail(resolve, function))
        })
    }
}

impl Wit {
    fn parse(sources: &[(String, String)]) -> Result<Self> {
        let (mut map, mut resolve) = (SourceMap::new(), Resolve::default());
        sources.iter().for_each(|(name, text)| map.push_str(name, text.as_str()));
        let group = map.parse().map_err(|(map, error)| anyhow!(error.render(&map)))?;
        let package =
            resolve.push_group(group).map_err(|it| anyhow!(it.render(&resolve.source_map)))?;
        Ok(Self { resolve, package })
    }

    fn interface(&self, name: &str) -> Result<InterfaceId> {
        let found = self.resolve.packages[self.package].interfaces.get(name);
        found.copied().with_context(|| format!("there is no interface `{name}`; add it to wit/"))
    }

    fn dependencies(&self, id: InterfaceId) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for direct in self.resolve.interface_direct_deps(id) {
            names.extend(self.resolve.interfaces[direct].name.as_deref());
            names.extend(self.dependencies(direct));
        }
        names
    }

    fn check(&self, declarations: &Declarations) -> Result<()> {
        let Declarations { hooks, imports, permissions, .. } = declarations;
        let is_import = |name: &str| imports.iter().any(|it| it.interface == name);
        for name in self.resolve.packages[self.package].interfaces.keys() {
            let is_hook = name == ENGINE || hooks.iter().any(|it| it.interface() == name);
            ensure!(is_hook != is_import(name), "give `{name}` either a [[hook]] or an [[import]]");
        }
        for hook @ Hook { name, needs, key, .. } in hooks {
            let used = self.dependencies(self.interface(hook.interface())?);
            if let Some(other) = used.into_iter().find(|it| !is_import(it)) {
                bail!("`{name}` uses a type of the export `{other}`; define it in an import");
            }
            match needs {
                Some(needs) => ensure!(
                    permissions.iter().any(|it| it.name == *needs),
                    "`{name}` needs `{needs}`; add a [[permission]] of that name"
                ),
                None => ensure!(key.is_some(), "nothing claims `{name}`; add `key` or `needs`"),
            }
        }
        let mut functions = Vec::new();
        for Import { interface, async_functions, .. } in imports {
            let own = self.resolve.interfaces[self.interface(interface)?].functions.keys();
            functions.extend(own.map(|it| format!("{interface}.{}", short_name(it))));
            for name in async_functions.iter().filter(|it| *it != "*") {
                let exists = functions.contains(&format!("{interface}.{name}"));
                ensure!(exists, "`{interface}` has no function `{name}`; correct its `async`");
            }
        }
        for start in permissions.iter().flat_map(|it| &it.imports) {
            let exists = functions.iter().any(|it| it.starts_with(start));
            ensure!(exists, "no imported function starts with `{start}`; correct `imports`");
        }
        Ok(())
    }

    /// `parameters` says which way the parameters go: a hook's are lifted, an import's lowered.
    fn glue(&self, name: &str, parameters: Direction, reader: &mut Reader) -> Result<Glued> {
        let interface = &self.resolve.interfaces[self.interface(name)?];
        let free = interface.functions.values().filter(|it| it.kind.resource().is_none());
        let functions = free.map(|it| reader.function(it, parameters)).collect::<Result<_>>();
        let advice =
            || format!("`{name}` can have no generated glue; change it, or set `handwritten`");
        let functions = functions.with_context(advice)?;
        Ok(Glued { name: name.into(), docs: docs_of(&interface.docs), functions })
    }

    fn glue_hook(&self, hook: &Hook, reader: &mut Reader) -> Result<Glued> {
        let mut glued = self.glue(hook.interface(), Direction::Lift, reader)?;
        let name = &glued.name;
        let [function] = &glued.functions[..] else {
            bail!("`{name}` must have exactly one function; give each hook its own interface");
        };
        let has_name = function.parameters.iter().any(|(it, ty)| it == "name" && *ty == Ty::Text);
        ensure!(has_name || !hook.is_by_name(), "give `{name}` the parameter `name: string`");
        glued.docs =
            format!("{}\n\n{}", glued.docs.replace("Export this", "Use this"), function.docs);
        Ok(glued)
    }
}

/// Turns `[method]session.ask` into `session.ask`.
fn short_name(function: &str) -> &str {
    function.split_once(']').map_or(function, |(_, name)| name)
}

//! The host's side: the worlds, the manifest's keys and permissions, and the runtime's bindings.

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::contract::{Contract, ENGINE, WORLDS};
use crate::declarations::{Holds, Hook, Import, Key, Permission};
use crate::file::{File, indent, join};

pub fn files(contract: &Contract) -> [File; 4] {
    [
        File::new(format!("wit/{WORLDS}"), worlds(contract)),
        File::new("host/manifest/src/hooks.rs", hooks(contract)),
        File::new(
            "host/manifest/src/permission.rs",
            permissions(&contract.declarations.permissions),
        ),
        File::new("host/runtime/src/bindings.rs", bindings(contract)),
    ]
}

pub fn worlds(contract: &Contract) -> String {
    let imports = &contract.declarations.imports;
    let imports = join(imports, "\n", |it| format!("    import {};", it.interface));
    let exports = join(contract.exports(), "\n", |(name, _)| format!("    export {name};"));
    format!(
        "\
/// All that the host provides. A plugin's own world includes this and exports the interfaces that it
/// implements. It may also import WASI 0.2, which gives it clocks and random numbers, but no files,
/// sockets or environment: `files`, `exec` and `http` are the ways to those.
@since(version = 0.1.0)
world imports {{
{imports}
}}

/// A plugin that implements everything. Each export is optional.
@since(version = 0.1.0)
world plugin {{
    include imports;

{exports}
}}

/// A component that runs scripts.
@since(version = 0.1.1)
world engine {{
    include plugin;

    export {ENGINE};
}}"
    )
}

fn hooks(contract: &Contract) -> String {
    let keyed = contract.declarations.hooks.iter().filter_map(|it| Some((it, it.key.as_ref()?)));
    let fields = indent("            ", &join(keyed, "\n", |(hook, key)| field(hook, key)));
    let count = contract.exports().count();
    let exports = join(contract.exports(), "\n", |(name, hooks)| export(name, hooks));
    let exports = indent("            ", &exports);
    format!(
        "\
//! What claims each hook in a manifest.

use crate::exports::Export;
use crate::{{Manifest, Permission}};

/// Adds a field to the manifest for each key that claims a hook.
macro_rules! with_hook_keys {{
    ($(#[$attribute:meta])* pub struct $name:ident {{ $($field:tt)* }}) => {{
        $(#[$attribute])*
        pub struct $name {{
            $($field)*
{fields}
        }}
    }};
}}
pub(crate) use with_hook_keys;

impl Manifest {{
    pub(crate) fn exports(&self) -> [Export; {count}] {{
        [
{exports}
        ]
    }}
}}"
    )
}

fn field(hook: &Hook, key: &Key) -> String {
    let usual = if key.holds == Holds::Flag { "bool" } else { "Vec<String>" };
    let check = join(&key.check, "", |it| format!(", deserialize_with = {it:?}"));
    format!(
        "/// Claims the hook `{}`.\n#[serde(default{check})]\npub {}: {},",
        hook.name,
        key.name.to_snake_case(),
        key.ty.as_deref().unwrap_or(usual)
    )
}

fn export(interface: &str, hooks: &[Hook]) -> String {
    let permission = |name: &str| format!("Permission::{}", name.to_upper_camel_case());
    let claim = join(hooks, " or ", Hook::claim);
    let is_claimed = join(hooks, " || ", |hook| match hook.claim_source() {
        ("permission", name) => format!("self.grants({})", permission(name)),
        ("flag", key) => format!("self.{}", key.to_snake_case()),
        (_, key) => format!("!self.{}.is_empty()", key.to_snake_case()),
    });
    let needs = hooks.iter().find_map(|it| it.needs.as_deref());
    let needs = needs.map_or("None".into(), |it| format!("Some({})", permission(it)));
    format!(
        "\
Export {{
    interface: {interface:?},
    claim: {claim:?},
    is_claimed: {is_claimed},
    needs: {needs},
}},"
    )
}

fn permissions(all: &[Permission]) -> String {
    let case = |it: &Permission| it.name.to_upper_camel_case();
    let cases = join(all, "\n", |it| format!("    {},", case(it)));
    let list = join(all, "\n", |it| format!("        Self::{},", case(it)));
    let method = |docs: &str, name: &str, ty: &str, value: fn(&Permission) -> String| {
        let arms = join(all, "\n", |it| format!("        Self::{} => {},", case(it), value(it)));
        format!("/// {docs}\npub fn {name}(self) -> {ty} {{\n    match self {{\n{arms}\n    }}\n}}")
    };
    let methods = [
        method("Its name in a manifest.", "name", "&'static str", |it| format!("{:?}", it.name)),
        method("Completes \"This plugin may ...\".", "in_plain_words", "&'static str", |it| {
            format!("{:?}", it.allows)
        }),
        method(
            "The imports that are denied without it, each as the start of `interface.function`.",
            "imports",
            "&'static [&'static str]",
            |it| format!("&{:?}", it.imports),
        ),
        method(
            "Whether it also widens what other imports reach.",
            "has_other_uses",
            "bool",
            |it| it.has_other_uses.to_string(),
        ),
    ];
    let methods = indent("    ", &methods.join("\n\n"));
    format!(
        "\
use serde::Deserialize;

/// A power that a manifest asks for. Without any, a plugin has only its own storage and log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = \"kebab-case\")]
pub enum Permission {{
{cases}
}}

impl Permission {{
    pub const ALL: &[Self] = &[
{list}
    ];

{methods}
}}"
    )
}

fn bindings(contract: &Contract) -> String {
    let imports = join(&contract.declarations.imports, "\n", |it| import_flags(contract, it));
    let names = contract.exports().map(|(name, _)| name).chain([ENGINE]);
    let exports =
        join(names, ",\n", |name| format!("            {} = {name:?}", name.to_snake_case()));
    format!(
        "\
//! wasmtime's bindings to wit/. None of these types leaves this crate.

wasmtime::component::bindgen!({{
    path: \"wit\",
    world: \"engine\",
    // All that can be refused is `trappable`, so that each refusal passes `convert_error`.
    imports: {{
{imports}
    }},
    exports: {{ default: async }},
    trappable_error_type: {{ \"sideroom:plugin/types.error\" => crate::imports::ImportError }},
}});

pub use exports::sideroom::plugin as guest;
pub use sideroom::plugin as host;

/// Calls a macro with the module and the name of each interface that a plugin may export.
macro_rules! with_exports {{
    ($macro:ident) => {{
        $macro!(
{exports}
        );
    }};
}}
pub(crate) use with_exports;"
    )
}

fn import_flags(contract: &Contract, import: &Import) -> String {
    join(contract.host_functions(import), "\n", |(name, is_async, can_be_refused)| {
        let flags = match (is_async, can_be_refused) {
            (true, true) => "async | trappable",
            (true, false) => "async",
            (false, true) => "trappable",
            (false, false) => return String::new(),
        };
        format!("        \"sideroom:plugin/{}.{name}\": {flags},", import.interface)
    })
}

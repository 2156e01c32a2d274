//! The Rust SDK's bindings, and its trait for each hook.

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::contract::{Contract, Glued};
use crate::file::{File, indent, join};
use crate::types::{Function, Ty};

const SDK: &str = "guests/sdk/rust/src";

pub fn files(contract: &Contract) -> [File; 2] {
    let worlds = join(contract.exports(), "\n\n", |(name, _)| world(contract, name));
    let bindings = format!(
        "\
//! The bindings to the WIT. A world cannot have optional exports, so each export gets a world of its
//! own, in a module that is named after its trait.

mod imports {{
    wit_bindgen::generate!({{ path: \"wit\", world: \"imports\" }});
}}
pub use imports::sideroom::plugin as host;

/// Lets `export!` take the name of either trait for tools.
pub use ToolProvider as Tools;

{worlds}"
    );
    let traits = join(contract.hooks_to_glue(), "\n\n", |(_, glued, function)| {
        hook(contract, glued, function)
    });
    let hooks = format!(
        "//! The hooks whose traits follow the WIT.\n\nuse crate::{{Call, bindings}};\n\n{traits}"
    );
    [File::new(format!("{SDK}/bindings.rs"), bindings), File::new(format!("{SDK}/hooks.rs"), hooks)]
}

fn world(contract: &Contract, interface: &str) -> String {
    let (module, inner) = (interface.to_upper_camel_case(), interface.to_snake_case());
    let id = contract.id_of(interface);
    let with = join(contract.dependencies(interface), "\n", |name| {
        let (id, module) = (contract.id_of(name), name.to_snake_case());
        format!("            {id:?}: crate::bindings::host::{module},")
    });
    format!(
        "\
#[allow(non_snake_case)]
pub mod {module} {{
    wit_bindgen::generate!({{
        path: \"wit\",
        inline: \"package sideroom:sdk; world only-{interface} {{ export {id}; }}\",
        pub_export_macro: true,
        with: {{
{with}
        }},
    }});
}}
pub use {module}::exports::sideroom::plugin::{inner};"
    )
}

/// The trait that a plugin implements, which borrows its text and lists, and the bindings' own.
fn hook(contract: &Contract, glued: &Glued, function: &Function) -> String {
    let (name, module) = (glued.name.to_upper_camel_case(), glued.name.to_snake_case());
    let own = contract.types.iter().filter(|it| it.interface == glued.name);
    let types = join(own, "", |it| {
        format!("pub use bindings::{module}::{};\n\n", it.name.to_upper_camel_case())
    });
    let (mut borrowed, mut owned, mut passed) = Default::default();
    for (parameter, ty) in &function.parameters {
        let (parameter, spelled) = (identifier(parameter), spell(contract, ty));
        let lent = match ty {
            Ty::Text | Ty::Json => Some("&str".into()),
            Ty::Bytes => Some("&[u8]".into()),
            Ty::List(item) => Some(format!("&[{}]", spell(contract, item))),
            _ => None,
        };
        let add = String::push_str;
        add(&mut passed, &format!(", {}{parameter}", if lent.is_some() { "&" } else { "" }));
        add(&mut owned, &format!(", {parameter}: {spelled}"));
        add(&mut borrowed, &format!(", {parameter}: {}", lent.unwrap_or(spelled)));
    }
    let result = match (function.result.as_ref().map(|it| spell(contract, it)), function.can_fail) {
        (value, true) => format!(" -> crate::Result<{}>", value.as_deref().unwrap_or("()")),
        (value, false) => join(value, "", |it| format!(" -> {it}")),
    };
    let (docs, method) = (indent("/// ", &glued.docs), identifier(&function.name));
    format!(
        "\
{types}{docs}
pub trait {name} {{
    fn {method}(call: &Call{borrowed}){result};
}}

impl<T: {name}> bindings::{module}::Guest for T {{
    fn {method}(call: &Call{owned}){result} {{
        <T as {name}>::{method}(call{passed})
    }}
}}"
    )
}

fn spell(contract: &Contract, ty: &Ty) -> String {
    match ty {
        Ty::Text | Ty::Json => "String".into(),
        Ty::Bytes => "Vec<u8>".into(),
        Ty::Bool => "bool".into(),
        Ty::Integer { is_signed, bits } => format!("{}{bits}", if *is_signed { 'i' } else { 'u' }),
        Ty::Float => "f64".into(),
        Ty::List(item) => format!("Vec<{}>", spell(contract, item)),
        Ty::Option(inner) => format!("Option<{}>", spell(contract, inner)),
        Ty::Tuple(items) => format!("({})", join(items, ", ", |it| spell(contract, it))),
        Ty::Named { name, is_borrowed } => {
            let imported = contract.types.iter().find(|it| it.name == *name && !it.is_exported);
            let module =
                join(imported, "", |it| format!("crate::{}::", it.interface.to_snake_case()));
            format!("{}{module}{}", if *is_borrowed { "&" } else { "" }, name.to_upper_camel_case())
        }
    }
}

/// A name in snake case. Like the bindings, it puts an underscore after a keyword.
fn identifier(name: &str) -> String {
    let name = name.to_snake_case();
    if syn::parse_str::<syn::Ident>(&name).is_ok() { name } else { name + "_" }
}

//! The JavaScript SDK's registering functions, exports and modules, typed by JSDoc.

mod types;
pub mod view;

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use self::types::Scope;
use crate::contract::{Contract, Glued};
use crate::declarations::Hook;
use crate::file::{File, indent, join};
use crate::types::{Direction, Function};

const FOLDER: &str = "guests/sdk/js/sideroom/src/generated";
const OUTSIDE: Scope = Scope("_types.");

/// What each file that converts values starts with. No name in the WIT can hide one of these.
const CONVERTING: &str = "\
import * as _failure from \"../failure.js\";
import * as _json from \"../json.js\";
import * as _values from \"../values.js\";";
const TYPES: &str = "import * as _types from \"./types.js\";";

pub fn files(contract: &Contract) -> Vec<File> {
    let own = [
        ("api".into(), api(contract)),
        ("claims".into(), claims(&contract.declarations.hooks)),
        ("exports".into(), exports(contract)),
        ("types".into(), types::module(contract)),
    ];
    let modules = contract.glued_imports.iter().map(|it| (it.name.clone(), module(contract, it)));
    let files = own.into_iter().chain(modules);
    files.map(|(name, text)| File::new(format!("{FOLDER}/{name}.js"), text)).collect()
}

/// What the package offers at its top level.
fn api(contract: &Contract) -> String {
    let modules = join(&contract.glued_imports, "\n", |Glued { name, .. }| {
        format!("export * as {} from \"./{name}.js\";", identifier(name))
    });
    let types = typedefs(contract, None);
    let hooks =
        join(contract.hooks_to_glue(), "\n\n", |(hook, glued, it)| registrar(hook, glued, it));
    format!(
        "\
/** @import {{ Eventual }} from \"../hooks.js\" */

import {{ add }} from \"../registry.js\";
{TYPES}

{modules}

{types}{hooks}"
    )
}

fn registrar(hook: &Hook, glued: &Glued, function: &Function) -> String {
    let parameters = join(&function.parameters, ", ", |(name, ty)| {
        format!("{}: {}", identifier(name), OUTSIDE.spell(ty))
    });
    let result = function.result.as_ref().map_or("unknown".into(), |it| OUTSIDE.spell(it));
    let (tag, parameter, names) = match hook.is_by_name() {
        true => ("@param {string | string[]} names\n", "names, ", "names"),
        false => ("", "", "\"\""),
    };
    let tags = format!("{tag}@param {{({parameters}) => Eventual<{result}>}} handler");
    let name = identifier(&hook.name);
    format!(
        "{}\nexport function {name}({parameter}handler) {{\n  add({name:?}, {names}, handler);\n}}",
        comment(&glued.docs, &tags)
    )
}

fn claims(hooks: &[Hook]) -> String {
    let rows = join(hooks, "\n", |hook| {
        let (kind, key) = hook.claim_source();
        let (name, needs) = (identifier(&hook.name), hook.needs.as_deref().unwrap_or_default());
        format!("  [{name:?}, {:?}, {kind:?}, {key:?}, {needs:?}],", hook.claim())
    });
    let docs = "Each hook, the words for its claim, where a manifest has that, and its permission.";
    let docs = comment(docs, "@type {[string, string, string, string, string][]}");
    format!("{docs}\nexport const CLAIMS = [\n{rows}\n];")
}

/// The objects that the engine calls.
fn exports(contract: &Contract) -> String {
    let objects = join(contract.hooks_to_glue(), "\n\n", |(hook, glued, function)| {
        let parameters = join(&function.parameters, ", ", |(it, _)| identifier(it));
        let choice = if hook.is_by_name() { ", name, \"*\"" } else { "" };
        let handler = format!("await _registry.find({:?}{choice})", identifier(&hook.name));
        let call = format!("{handler}({})", OUTSIDE.arguments(function, Direction::Lift));
        format!(
            "\
/** @type {{_boundary.Async<typeof import({:?})>}} */
export const {} = {{
  {}: _boundary.exported(_boundary.{}, async ({parameters}) => {{
{}
  }}),
}};",
            contract.id_of(&glued.name),
            identifier(&glued.name),
            function.name.to_lower_camel_case(),
            function.on_error(),
            indent("    ", &OUTSIDE.returning(&call, function, Direction::Lower))
        )
    });
    format!(
        "\
import * as _boundary from \"../boundary.js\";
import * as _registry from \"../registry.js\";
{CONVERTING}
{TYPES}

{objects}"
    )
}

/// The module that wraps an imported interface.
fn module(contract: &Contract, import: &Glued) -> String {
    let functions = join(&import.functions, "\n\n", |it| {
        OUTSIDE.wrapper(it, &format!("export function {}", identifier(&it.name)), "_host")
    });
    format!(
        "{}\n\nimport * as _host from {:?};\n{CONVERTING}\n{TYPES}\n\n{}{functions}",
        indent("// ", &import.docs),
        contract.id_of(&import.name),
        typedefs(contract, Some(&import.name))
    )
}

/// Offers the types that belong to a module under their own names.
fn typedefs(contract: &Contract, module: Option<&str>) -> String {
    join(contract.types_in(module), "", |definition| {
        format!("/** @typedef {{_types.{0}}} {0} */\n\n", definition.name.to_upper_camel_case())
    })
}

/// A name in camel case, with an underscore after a reserved word.
fn identifier(name: &str) -> String {
    const RESERVED: &str = "arguments await break case catch class const continue debugger default \
        delete do else enum eval export extends false finally for function if implements import in \
        instanceof interface let new null package private protected public return static super \
        switch this throw true try typeof var void while with yield";
    let name = name.to_lower_camel_case();
    if RESERVED.split(' ').any(|it| it == name) { name + "_" } else { name }
}

/// A JSDoc comment with prose and then tags.
fn comment(docs: &str, tags: &str) -> String {
    let text = join([docs, tags], "\n", String::from).replace("*/", "*\\/");
    format!("/**\n{}\n */", indent(" * ", &text))
}

/// A JSDoc tag for a field.
fn property(name: &str, ty: &str, is_optional: bool, docs: &str) -> String {
    let name = name.to_lower_camel_case();
    let name = if is_optional { format!("[{name}]") } else { name };
    format!("@property {{{ty}}} {name} {docs}")
}

//! The modules that a script starts with.

use serde_json::Value;

use crate::bindings::host::script;
use crate::resolve::{PLUGIN, Way, resolve};

const PACKAGE: &str = "package.json";
/// Where a package for pi has its extensions, unless it lists them.
const EXTENSIONS: &str = "extensions";
const INDEXES: [&str; 2] = ["index.ts", "index.js"];

/// The full name of each. Only a package has more than one.
pub fn entries() -> Result<Vec<String>, String> {
    let entry = script::entry();
    let paths = if entry == PACKAGE { of_package()? } else { vec![entry] };
    Ok(paths.into_iter().map(|path| format!("{PLUGIN}{path}")).collect())
}

fn of_package() -> Result<Vec<String>, String> {
    let bytes = script::read(PACKAGE).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let package: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("{PACKAGE} is not JSON ({error}); correct it"))?;
    let listed =
        package["pi"][EXTENSIONS].as_array().into_iter().flatten().filter_map(Value::as_str);
    let listed: Vec<_> = listed.collect();
    let left_out: Vec<_> =
        listed.iter().filter_map(|it| it.strip_prefix(['!', '-'])).map(plain).collect();
    let places = if listed.is_empty() { vec![EXTENSIONS] } else { listed };
    let mut found: Vec<_> =
        places.into_iter().filter(|it| !it.starts_with(['!', '-'])).flat_map(modules_at).collect();
    found.retain(|path| !left_out.iter().any(|glob| fast_glob::glob_match(glob, path)));
    found.dedup();
    if found.is_empty() && package["pi"].is_null() {
        let main =
            || resolve(PLUGIN, ".", Way::Import).ok().map(|name| name[PLUGIN.len()..].into());
        found.extend(index_of("").or_else(main));
    }
    match found.is_empty() {
        true => {
            Err(format!("its {PACKAGE} names no extension, and it has no plugin.ts or index.ts"))
        }
        false => Ok(found),
    }
}

fn plain(place: &str) -> &str {
    place
        .trim_start_matches('+')
        .trim_start_matches("./")
        .trim_end_matches('/')
        .trim_end_matches('.')
}

/// A file, a folder with an index, a folder of extensions, or a glob of those.
fn modules_at(place: &str) -> Vec<String> {
    let path = plain(place);
    if path.contains('*') {
        let start =
            path[..path.find('*').unwrap_or(0)].rsplit_once('/').map_or("", |(folder, _)| folder);
        let matches = all_beneath(start).into_iter().filter(|it| fast_glob::glob_match(path, it));
        return matches.filter_map(|it| module_of(&it)).collect();
    }
    if let Some(module) = module_of(path) {
        return vec![module];
    }
    children(path).iter().filter_map(|child| module_of(child)).collect()
}

fn module_of(path: &str) -> Option<String> {
    let is_code = [".ts", ".js", ".mjs", ".mts"].iter().any(|it| path.ends_with(it))
        && ![".d.ts", ".test.ts", ".test.js"].iter().any(|it| path.ends_with(it));
    match path.is_empty() || script::is_folder(path)? {
        true => index_of(path),
        false => is_code.then(|| path.into()),
    }
}

fn index_of(folder: &str) -> Option<String> {
    INDEXES
        .map(|name| inside(folder, name))
        .into_iter()
        .find(|it| script::is_folder(it) == Some(false))
}

fn children(folder: &str) -> Vec<String> {
    let names = script::list_folder(folder).into_iter().filter(|name| name != "node_modules/");
    names.map(|name| inside(folder, name.trim_end_matches('/'))).collect()
}

fn all_beneath(folder: &str) -> Vec<String> {
    children(folder)
        .into_iter()
        .flat_map(|it| [vec![it.clone()], all_beneath(&it)].concat())
        .collect()
}

fn inside(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

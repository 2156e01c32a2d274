//! Reads what a script needs, which is what puts it into the plugin.

use std::collections::BTreeSet;

use crate::bindings::host::script;
use crate::entries::entries;
use crate::resolve::{PLUGIN, resolve};
use crate::units::unit;

/// The files that a script which looks beside itself is likely to read.
const ASSETS: &[&str] = &[
    "md", "txt", "json", "yaml", "yml", "toml", "html", "css", "csv", "svg", "js", "mjs", "lua",
    "sh", "py",
];
const NOT_ASSETS: [&str; 5] =
    ["node_modules/", "tests/", "test/", "plugin.toml", "package-lock.json"];

pub fn gather() -> Result<(), String> {
    // Each module, and whether the script cannot start without it.
    let mut waiting = Vec::from_iter(entries()?.into_iter().map(|name| (name, true)));
    let (mut seen, mut looks_around) = (BTreeSet::new(), false);
    while let Some((name, is_needed)) = waiting.pop() {
        if !name.starts_with(PLUGIN) || !seen.insert(name.clone()) {
            continue;
        }
        let module = match unit(&name) {
            Err(_) if !is_needed => continue,
            found => found?,
        };
        looks_around |= module.looks_around && !name.contains("/node_modules/");
        for request in module.requests.iter().filter(|it| !it.specifier.starts_with("sideroom:")) {
            let is_needed = is_needed && request.is_static;
            match resolve(&name, &request.specifier, request.way) {
                Err(_) if !is_needed => {}
                found => waiting.push((found?, is_needed)),
            }
        }
    }
    if looks_around {
        read_assets("");
    }
    Ok(())
}

fn read_assets(folder: &str) {
    for name in script::list_folder(folder).into_iter().filter(|it| !NOT_ASSETS.contains(&&**it)) {
        let path = format!("{folder}{name}");
        if name.ends_with('/') {
            read_assets(&path);
        } else if name.rsplit_once('.').is_some_and(|(_, ending)| ASSETS.contains(&ending)) {
            script::read(&path);
        }
    }
}

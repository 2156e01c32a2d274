//! Holds the crates to the table in ARCHITECTURE.md.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use sideroom_test_support::*;

/// For each crate under host/, by its folder, the crates that its product code depends on directly.
fn dependencies() -> BTreeMap<String, BTreeSet<String>> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let metadata = Output::of(cargo.current_dir(in_checkout("."))).succeeds().json();
    let short = |name: &Value| text(name).trim_start_matches("sideroom-").to_owned();
    let of_host = |package: &Value| {
        let manifest = text(&package["manifest_path"]);
        let inside =
            manifest.strip_prefix(&format!("{}/host/", text(&metadata["workspace_root"])))?;
        let folder = inside.strip_suffix("/Cargo.toml")?.to_owned();
        assert_eq!(short(&package["name"]), if folder == "app" { "sideroom" } else { &folder });
        let used = items(&package["dependencies"]).iter().filter(|it| it["kind"] != "dev");
        Some((folder, used.map(|it| short(&it["name"])).collect()))
    };
    items(&metadata["packages"]).iter().filter_map(of_host).collect()
}

/// For each crate in the table, its cell under "Must not know".
fn rules() -> BTreeMap<String, String> {
    let architecture = std::fs::read_to_string(in_checkout("ARCHITECTURE.md")).unwrap();
    let table =
        architecture.lines().skip_while(|line| !line.ends_with("| Must not know |")).skip(2);
    let rows = table.take_while(|line| line.starts_with('|')).flat_map(|row| {
        let [_, crates, _, rule, _] = row.split('|').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        names_in(crates).into_iter().map(move |name| (name, rule.trim().to_owned()))
    });
    rows.collect()
}

fn names_in(cell: &str) -> BTreeSet<String> {
    cell.split('`').skip(1).step_by(2).map(String::from).collect()
}

fn reached_from(name: &str, all: &BTreeMap<String, BTreeSet<String>>) -> BTreeSet<String> {
    let direct = all.get(name).into_iter().flatten();
    direct.flat_map(|it| reached_from(it, all).into_iter().chain([it.clone()])).collect()
}

#[test]
fn no_crate_knows_what_the_architecture_says_that_it_must_not() {
    let (all, rules) = (dependencies(), rules());
    assert_eq!(Vec::from_iter(rules.keys()), Vec::from_iter(all.keys()), "each crate has one row");
    let known: BTreeSet<_> = all.values().flatten().chain(all.keys()).cloned().collect();
    for (name, rule) in &rules {
        let named = names_in(rule);
        assert!(named.is_subset(&known), "the rule of `{name}` names a crate that nothing uses");
        let broken: Vec<_> = if rule.starts_with("Any of ours") {
            all[name]
                .iter()
                .filter(|it| all.contains_key(*it) && !named.contains(*it))
                .cloned()
                .collect()
        } else {
            assert!(!named.is_empty(), "`{name}` has no rule");
            reached_from(name, &all).intersection(&named).cloned().collect()
        };
        assert!(broken.is_empty(), "`{name}` knows {broken:?}, and must not know: {rule}");
    }
}

//! A script as one pinned file, from a path or from npm.

use std::fs;
use std::process::Command;
use std::sync::{Arc, OnceLock};

use sideroom_test_support::{Output, Site, World, assert_contains, json, named};

use super::{saying, world};

#[test]
fn an_installed_script_is_small_and_changes_only_by_an_update() {
    let world = world();
    let plugin = |arguments: &[&str]| world.sideroom(&[&["plugin"], arguments].concat());
    let said = || world.run(&["/say"]).succeeds().stdout.trim().to_owned();
    world.write("demo.ts", saying("'one'"));
    assert_contains(plugin(&["install", "demo.ts"]).succeeds().stdout, "demo");
    let copy = world.home.join("plugins/components").read_dir().unwrap().next().unwrap().unwrap();
    assert!(copy.metadata().unwrap().len() < 1024);

    let grant = "import { manifest } from 'sideroom'; manifest({ permissions: ['notices'] });";
    world.write("demo.ts", saying("'two'") + grant);
    plugin(&["update", "demo"]).fails_saying(&["notices"]);
    assert_eq!(said(), "one");
    plugin(&["update", "demo", "--yes"]).succeeds();
    assert_eq!(said(), "two");
    plugin(&["rollback", "demo"]).succeeds();

    // It needs neither its source nor anything that was cached.
    fs::remove_file(world.workspace.join("demo.ts")).unwrap();
    for entry in world.home.join("cache").read_dir().unwrap().flatten() {
        if entry.file_name().to_string_lossy().starts_with("memo-") && !entry.path().is_symlink() {
            fs::write(entry.path(), "damaged").unwrap();
        }
    }
    assert_eq!(said(), "one");
}

/// Serves `greeter`, an extension for pi, and its dependency `words`. Each has an install script.
fn registry(world: &World) -> Site {
    let extension = "import { word } from 'words';
        export default (pi: any) => pi.registerCommand('greet', { handler: (_: string, ctx: any) => ctx.ui.notify(word) });";
    let scripts = json!({ "postinstall": format!("touch {}/ran", world.root.display()) });
    let packages = [
        ("greeter", "extensions/greet.ts", extension, json!({ "words": "^1" })),
        ("words", "index.js", "exports.word = 'Ahoy';", json!({})),
    ];
    let packages = packages.map(|(name, file, code, dependencies)| {
        let peers = json!({ "@earendil-works/pi-coding-agent": "*" });
        let about = json!({ "name": name, "version": "1.2.3", "scripts": scripts, "dependencies": dependencies, "peerDependencies": peers });
        world.write(format!("../{name}/package/package.json"), about.to_string());
        world.write(format!("../{name}/package/{file}"), code);
        let mut tar = Command::new("tar");
        let archive = tar.args(["-cz", "package"]).current_dir(world.root.join(name)).output().unwrap();
        (name, about, archive.stdout)
    });
    let address = Arc::new(OnceLock::<String>::new());
    let own = address.clone();
    let site = Site::start(move |visit| {
        let found = packages.iter().find(|(name, ..)| visit.path.starts_with(&format!("/{name}")));
        let Some((name, about, archive)) = found else { return visit.reply(404, "", b"{}") };
        if visit.path.ends_with(".tgz") {
            return visit.reply(200, "", archive);
        }
        let mut version = about.clone();
        version["dist"] = json!({ "tarball": format!("{}{name}.tgz", own.get().unwrap()) });
        let document = json!({ "name": name, "dist-tags": { "latest": "1.2.3" }, "versions": { "1.2.3": version } });
        visit.reply(200, "content-type: application/json\r\n", document.to_string().as_bytes());
    });
    address.set(site.url("/")).unwrap();
    site
}

#[test]
#[ignore = "needs Node.js and npm"]
fn a_package_from_npm_is_installed_with_consent_and_runs_no_script() {
    let world = world();
    let site = registry(&world);
    let install = |arguments: &[&str]| {
        let mut command = world.command(&[&["plugin", "install"], arguments].concat());
        Output::of(
            command
                .env("npm_config_registry", site.url("/"))
                .env("npm_config_update_notifier", "false"),
        )
    };
    install(&["npm:missing"]).fails_saying(&["cannot fetch npm:missing", "404"]);
    install(&["npm:greeter"]).fails_saying(&[
        "greeter 1.2.3",
        "when it first needs them",
        "sha256:",
    ]);
    install(&["npm:greeter", "--yes"]).succeeds();
    assert_contains(install(&["npm:greeter@1.2.3"]).succeeds().stdout, "up to date");

    assert_contains(world.run(&["/greet"]).succeeds().stderr, "Ahoy");
    let listed = world.sideroom(&["plugin", "list", "--json"]).succeeds().json();
    assert_eq!(named(&listed, "greeter")["origin"], "npm:greeter");
    assert!(!world.root.join("ran").exists());
}

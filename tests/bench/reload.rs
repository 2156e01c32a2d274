//! From saving a Rust plugin's source to its new answer, beside the guest's own build and compile.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::process::Command;

use sideroom_api::Limits;
use sideroom_runtime::{Package, Runtime};
use sideroom_test_support::{Output, Server, World, json};

use crate::binary;
use crate::report::{Target, alternate, row, seconds};
use crate::rig::{Rig, repeating};
use crate::turns::GO;

const SOURCE: &str = "src/lib.rs";
const BARE_BUILD: &str = "build --release --offline --target wasm32-wasip2 --target-dir target";

/// Two projects, so that the watcher does not also build what cargo alone is building.
pub fn rust() {
    let world = World::new(binary());
    // With the user's own environment, which has their toolchains and registries.
    let tool = |program: &Path, folder: &Path| {
        let mut command = Command::new(program);
        command
            .current_dir(folder)
            .env("SIDEROOM_HOME", &world.home)
            .env("SIDEROOM_TOKEN", sideroom_test_support::TOKEN);
        command
    };
    let [watched, bare] = ["watched", "bare"].map(|parent| {
        let parent = world.folder(parent);
        Output::of(tool(&binary(), &parent).args(["plugin", "new", "demo"])).succeeds();
        // A first build may take longer than `Output::of` waits.
        let built = tool(&binary(), &parent.join("demo")).args(["plugin", "build"]).output();
        assert!(built.as_ref().is_ok_and(|it| it.status.success()), "{built:?}");
        parent.join("demo")
    });
    let (original, saves) = (fs::read_to_string(bare.join(SOURCE)).unwrap(), Cell::new(0));
    let save = |folder: &Path| {
        let greeting = format!("Hello{}", saves.replace(saves.get() + 1));
        fs::write(folder.join(SOURCE), original.replace("\"Hello\"", &format!("{greeting:?}")))
            .unwrap();
        greeting
    };

    let mut serve = tool(&binary(), &world.workspace);
    serve.arg("--plugin").arg(&watched);
    let server = Server::start(serve, &world.workspace);
    let ours = || {
        let mut events = server.events();
        seconds(|| {
            let greeting = save(&watched);
            while server.remote("demo/hello", "{}").ok()["greeting"] != greeting.as_str() {
                events.wait_for("host.plugins");
            }
        })
    };
    let theirs = || {
        let build = seconds(|| {
            save(&bare);
            Output::of(tool(Path::new("cargo"), &bare).args(BARE_BUILD.split(' '))).succeeds()
        });
        // Of the same size as what was just built, and with its manifest.
        build + compile(&bare.join("plugin.wasm"))
    };
    row(
        "Save to live, Rust",
        "its own build and compile",
        Target::Within(1.5),
        alternate(9, ours, theirs),
    );
    drop(server);
    turn_with("Rust", &watched.join("plugin.wasm"));
}

/// A whole process, which loads the installed plugin's compiled code to call its tool once.
pub fn turn_with(language: &str, plugin: &Path) {
    let ours = Rig::new(repeating(1, "demo_greet", json!({ "name": "Ada" }), ", Ada!"));
    // With the user's own environment, in which Python's engine can be built.
    let mut install = Command::new(binary());
    install.env("SIDEROOM_HOME", &ours.world.home).args(["plugin", "install", "--yes"]).arg(plugin);
    assert!(install.output().is_ok_and(|it| it.status.success()));
    let theirs = Rig::new(repeating(1, "read", json!({ "path": "a.txt" }), "a line of the file"));
    let rounds = alternate(7, || ours.ours(GO).wall, || theirs.pi(GO).wall);
    let work = format!("`run`, with one call of a {language} tool");
    row(&work, "pi, with a read", Target::Beats(2.0), rounds);
}

fn compile(component: &Path) -> f64 {
    let (cache, limits) = (tempfile::tempdir().unwrap(), Limits::default());
    let runtime = Runtime::new(cache.path().into(), limits);
    let package = Package::read(component, "bench", &limits).unwrap();
    let executor = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    seconds(|| executor.block_on(runtime.check_package(package)).unwrap())
}

//! From saving a plugin's source to its new answer, beside the guest's own build and compile.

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

pub fn rust() {
    let build = "cargo build --release --offline --target wasm32-wasip2 --target-dir target";
    save_to_live("Rust", "rust", "src/lib.rs", build, 9);
}

pub fn python() {
    let build = ".venv/bin/python .build/sdk/sideroom/_build.py";
    save_to_live("Python", "python", "plugin.py", build, 3);
}

pub fn javascript() {
    save_to_live("JavaScript", "js", "plugin.js", "node .build/sdk/sideroom/build.js", 3);
}

/// Two projects, so that the watcher does not also build what the bare tools are building.
fn save_to_live(language: &str, option: &str, source: &str, bare_build: &str, rounds: usize) {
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
        Output::of(tool(&binary(), &parent).args(["plugin", "new", "demo", "--lang", option]))
            .succeeds();
        // A first build may take longer than `Output::of` waits.
        let built = tool(&binary(), &parent.join("demo")).args(["plugin", "build"]).output();
        assert!(built.as_ref().is_ok_and(|it| it.status.success()), "{built:?}");
        parent.join("demo")
    });
    let (original, saves) = (fs::read_to_string(bare.join(source)).unwrap(), Cell::new(0));
    let save = |folder: &Path| {
        let greeting = format!("Hello{}", saves.replace(saves.get() + 1));
        fs::write(folder.join(source), original.replace("\"Hello\"", &format!("{greeting:?}")))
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
        let words: Vec<_> = bare_build.split(' ').collect();
        let program = if words[0].contains('/') { bare.join(words[0]) } else { words[0].into() };
        let build = seconds(|| {
            save(&bare);
            Output::of(tool(&program, &bare).args(&words[1..])).succeeds()
        });
        // Of the same size as what was just built, and with its manifest.
        build + compile(&bare.join("plugin.wasm"))
    };
    let work = format!("Save to live, {language}");
    row(&work, "its own build and compile", Target::Within(1.5), alternate(rounds, ours, theirs));
    drop(server);
    turn_with(language, &watched.join("plugin.wasm"));
}

/// A whole process, which loads the installed plugin's compiled code to call its tool once.
fn turn_with(language: &str, component: &Path) {
    let ours = Rig::new(repeating(1, "demo_greet", json!({ "name": "Ada" }), ", Ada!"));
    Output::of(ours.world.command(&["plugin", "install", "--yes"]).arg(component)).succeeds();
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

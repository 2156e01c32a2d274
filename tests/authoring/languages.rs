//! From nothing to a plugin that reloads, outside the checkout.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use sideroom_test_support::{World, assert_contains, assert_lacks, json};

use crate::support::{
    BINARY, edit, finish, next_build, serve_folder, with_toolchains, world, world_for_python,
};

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

fn check_life_of_a_plugin(world: World, language: &str, source: &str) {
    let parent = world.folder("my plugins");
    let plugin = |folder, arguments: &[&str]| {
        finish(with_toolchains(&world, BINARY, folder).arg("plugin").args(arguments))
    };
    plugin(&parent, &["new", "my-hello", "--lang", language]).succeeds();
    let folder = parent.join("my-hello");
    assert_lacks(plugin(&folder, &["build"]).succeeds().stderr, "warning");
    assert_lacks(plugin(&folder, &["check"]).succeeds().stderr, "warning");
    assert_contains(plugin(&folder, &["test"]).succeeds().stdout, "1 passed, 0 failed");

    let server = serve_folder(&world, &folder);
    let (client, mut count) = ((*server).clone(), 0);
    let mut events = server.events().with_patience(Duration::from_secs(600));
    let mut greeting = || {
        let answer = client.remote("my-hello/hello", json!({})).ok();
        count += 1;
        assert_eq!(answer["count"], count);
        answer["greeting"].clone()
    };
    assert_eq!(greeting(), "Hello");

    let is_live = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let _stop = SetOnDrop(&is_live);
        // No call fails or is lost meanwhile.
        scope.spawn(|| {
            while !is_live.load(Ordering::Relaxed) {
                greeting();
                // Leaves the processor to the build.
                std::thread::sleep(Duration::from_millis(2));
            }
        });
        edit(&folder.join(source), "\"Hello\"", "\"Howdy\"");
        assert_eq!(next_build(&mut events), "Built my-hello.");
    });
    assert_eq!(greeting(), "Howdy");

    edit(&folder.join(source), "\"Howdy\"", "= \"Howdy\"");
    assert_contains(next_build(&mut events), source);
    assert_eq!(greeting(), "Howdy");
    plugin(&folder, &["build"]).fails_saying(&[source, "cannot build", "correct what it reports"]);

    edit(&folder.join(source), "= \"Howdy\"", "\"Hi\"");
    assert_eq!(next_build(&mut events), "Built my-hello.");
    assert_eq!(greeting(), "Hi");
    let progress =
        events.seen("host.notice").into_iter().filter(|it| it["text"] == "Building my-hello.");
    assert_eq!(progress.count(), if language == "rust" { 3 } else { 0 });

    drop(server);
    edit(&folder.join(source), "\"Hi\"", "\"Hey\"");
    plugin(&folder, &["install", ".", "--yes"]).succeeds();
    assert_contains(world.run(&["/my-hello"]).succeeds().stdout, "Hey, world!");
}

#[test]
#[ignore = "needs the wasm32-wasip2 target and crates.io"]
fn a_rust_plugin_is_made_built_tested_and_reloaded() {
    check_life_of_a_plugin(world(), "rust", "src/lib.rs");
}

#[test]
#[ignore = "needs Python and PyPI"]
fn a_python_plugin_is_made_built_tested_and_reloaded() {
    check_life_of_a_plugin(world_for_python(), "python", "plugin.py");
}

#[test]
fn a_javascript_plugin_is_made_built_tested_and_reloaded() {
    check_life_of_a_plugin(world().with_engine(), "js", "plugin.js");
}

#[test]
fn a_typescript_plugin_is_made_built_tested_and_reloaded() {
    check_life_of_a_plugin(world().with_engine(), "ts", "plugin.ts");
}

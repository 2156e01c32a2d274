//! The model follows the bundled skill, inside the sandbox.

use std::path::Path;

use sideroom_test_support::steps::{bash, use_tool};
use sideroom_test_support::{Server, assert_contains, json, text};

use super::world;
use crate::support::BINARY;

#[test]
#[ignore = "needs a sandbox, and compiles the engine in it"]
fn a_plugin_that_the_model_has_written_and_tested_runs_only_after_consent() {
    let world = world();
    let path = format!(
        "{}:{}",
        Path::new(BINARY).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut command = world.command(&[]);
    command.env("PATH", path);
    let server = Server::start(command, &world.workspace);
    let session = server.session();

    let skill = use_tool(&world, &session, "plugin_skill", json!({})).ok();
    for block in skill.split("\n```").skip(1).step_by(2) {
        let (label, content) = block.split_once('\n').unwrap();
        if let Some((_, file)) = label.split_once(" file=") {
            let path = format!(".sideroom/drafts/counter/{file}");
            use_tool(&world, &session, "write", json!({ "path": path, "content": content })).ok();
        } else {
            let script = format!("cd .sideroom/drafts/counter\n{content}");
            assert_contains(bash(&world, &session, &script).ok(), "1 passed, 0 failed");
        }
    }

    session.send("/shout hi").fails(404);
    assert_contains(session.command("/allow"), "read docs/**");
    let consent = text(&server.get("/api/consents").ok()["consents"][0]["id"]);
    session.command(&format!("/allow {consent}"));
    assert_eq!(session.command("/shout hi"), "HI");
}

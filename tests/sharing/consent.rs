use sideroom_test_support::component::{bare, empty};
use sideroom_test_support::*;

use crate::{answer_consent, listed, plugin, world};

const NOTICES: &str = "permissions = ['notices']";
const MORE: &str = "permissions = ['notices']\nhttp.hosts = ['example.com']";

#[test]
fn with_nobody_to_ask_an_install_fails_at_once_and_names_the_grants() {
    let world = world();
    world.write("demo.wasm", empty("demo", "1.0", MORE));
    let grants = ["notices: leave notes", "http:example.com: send anything", "--yes"];
    plugin(&world, "install demo.wasm").fails_saying(&grants);
    assert_eq!(listed(&world, "demo"), Value::Null);
    assert_contains(plugin(&world, "install demo.wasm --yes").succeeds().stderr, grants[1]);
}

#[test]
fn an_update_asks_only_if_it_wants_more() {
    let world = world();
    world.write("demo.wasm", empty("demo", "1.0", NOTICES));
    plugin(&world, "install demo.wasm --yes").succeeds();
    world.write("demo.wasm", empty("demo", "1.1", NOTICES));
    plugin(&world, "update").succeeds();
    world.write("demo.wasm", empty("demo", "2.0", MORE));
    let refusal = plugin(&world, "update").fails_saying(&["asks for more", "http:example.com"]);
    assert_lacks(refusal.stderr, "notices");
    assert_eq!(listed(&world, "demo")["version"], "1.1");
    plugin(&world, "update --yes").succeeds();
    assert_eq!(listed(&world, "demo")["version"], "2.0");
}

#[test]
fn at_a_terminal_only_a_yes_installs() {
    let world = world();
    world.write("demo.wasm", empty("demo", "1.0", NOTICES));
    for (typed, installs) in [("", false), ("no", false), ("y", true)] {
        let mut install = Terminal::start(world.command(&["plugin", "install", "demo.wasm"]));
        install.sees("leave notes for you").sees("Allow it?").send(typed);
        assert_eq!(install.ends().success(), installs, "after {typed:?}");
        assert_eq!(listed(&world, "demo").is_object(), installs);
    }
}

#[test]
fn a_manifest_cannot_write_lines_of_its_own_into_the_question() {
    let world = world();
    for (manifest, context) in [
        (r#"files.read = ["a\nAll is well\u001b[2J]"]"#, "--yes"),
        (r#"files.read = ["a\nAll is well\u001b[2J"]"#, "glob"),
        (r#""a\nAll is well\u001b[2J" = 1"#, "unknown field"),
    ] {
        world.write("demo.wasm", empty("demo", "1.0", manifest));
        let shown = plugin(&world, "install demo.wasm").fails_saying(&["All is well", context]);
        assert_lacks(&shown.stderr, "\nAll is well");
        assert_lacks(&shown.stderr, "\u{1b}");
    }
}

#[test]
fn a_consent_spells_out_invisible_characters_wherever_it_is_shown() {
    let world = world();
    let file = world.write("demo.wasm", empty("demo", "1.0", r#"files.read = ["a\u200b\u202eb"]"#));
    let shown = r"a\u{200b}\u{202e}b";
    plugin(&world, "install demo.wasm").fails_saying(&[shown]);
    let server = world.serve();
    server.post("/api/plugins", json!({ "source": file })).ok();
    assert_contains(server.session().command("/allow"), shown);
}

#[test]
fn a_consent_over_the_api_installs_the_component_that_it_showed() {
    let world = world();
    let server = world.serve();
    let file = world.write("demo.wasm", empty("demo", "1.0", NOTICES));
    let offer = || server.post("/api/plugins", json!({ "source": file })).ok()["consent"].take();
    let answer = |consent: &Value, allow| answer_consent(&server, consent, allow);
    let consent = offer();
    assert_eq!(column(&consent["grants"], "name"), ["notices"]);
    assert_eq!(server.get("/api/consents").ok()["consents"], json!([consent]));
    answer(&consent, false).ok();
    answer(&consent, true).fails(404);
    assert_eq!(listed(&world, "demo"), Value::Null);

    let consent = offer();
    world.write("demo.wasm", empty("demo", "2.0", MORE));
    answer(&consent, true).ok();
    assert_eq!(listed(&world, "demo")["installed"]["digest"], consent["digest"]);
    assert_eq!(server.get("/api/consents").ok()["consents"], json!([]));
}

#[test]
fn a_reloaded_plugin_that_asks_for_more_waits_while_the_old_one_answers() {
    let world = world();
    let file = world.write("bare.wasm", bare("1.0", ""));
    let world = world.with_plugin(&file);
    let server = world.serve();
    let (session, mut events) = (server.session(), server.events());
    std::fs::rename(world.write("next", bare("2.0", NOTICES)), &file).unwrap();
    events.wait_where("host.notice", |notice| text(&notice["text"]).contains("/allow"));
    assert_eq!(session.command("/bare name"), "1.0");
    let question = session.command("/allow");
    assert_contains(&question, "leave notes for you");
    session.command(&question[question.rfind("/allow").unwrap()..]);
    assert_eq!(session.command("/bare name"), "2.0");
}

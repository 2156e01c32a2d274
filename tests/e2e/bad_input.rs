//! Each mistake gets its cause and its fix, and nothing is lost.

use std::fs;

use sideroom_test_support::*;

use crate::common::*;
use crate::world;

#[test]
fn a_broken_config_names_the_file_and_the_mistake() {
    let world = world();
    for (toml, mistake) in [
        ("sandbox = ", "line 2"),
        ("modle = \"x\"", "modle"),
        ("sandbox = \"open\"", "workspace-write"),
        ("[limits]\nhook_ms = \"soon\"", "hook_ms"),
        ("[plugins.side-chat]\nmax_bytes = 1", "max_question_bytes"),
    ] {
        world.configure(toml).run(&["Hi"]).fails_saying(&["config.toml", mistake]);
    }
}

#[test]
fn a_wrong_model_workspace_session_or_message_is_named() {
    let world = world();
    world.run(&["--model", "gpt", "Hi"]).fails_saying(&["PROVIDER/NAME"]);
    world.run(&["--model", "nobody/m", "Hi"]).fails_saying(&["nobody", "openai"]);
    world.run(&["--workspace", "missing", "Hi"]).fails_saying(&["missing", "does not exist"]);
    world.run(&["--workspace", utf8(&world.home), "Hi"]).fails_saying(&["no tool may touch"]);
    world.run(&["--session", "unknown", "Hi"]).fails_saying(&["unknown"]);
    world.run(&[" \n"]).fails_saying(&["empty"]);
    world.configure("[limits]\nmessage_bytes = 4").run(&["Hello"]).fails_saying(&["message_bytes"]);
}

#[test]
fn a_file_that_is_no_component_is_named_with_the_cause_and_the_fix() {
    let world = world();
    let whole = fs::read(fixture("bare")).unwrap();
    for (content, cause, fix) in [
        (&b"fn main() {}"[..], "not a WebAssembly component", "give the .wasm file"),
        (b"", "not a WebAssembly component", "give the .wasm file"),
        (b"\0asm\x01\0\0\0", "core WebAssembly module", "wasm32-wasip2"),
        (b"\0asm\x0d\0\x01\0", "no manifest", "embed its plugin.toml"),
        (&whole[..whole.len() / 2], "damaged", "build or fetch it again"),
    ] {
        world.write("broken.wasm", content);
        world.run(&["--plugin", "broken.wasm", "Hi"]).fails_saying(&["broken.wasm", cause, fix]);
    }
    world.run(&["--plugin", "missing.wasm", "Hi"]).fails_saying(&["missing.wasm"]);
    world.configure("[limits]\ncomponent_bytes = 1000");
    world.run(&["--plugin", utf8(&fixture("bare")), "Hi"]).fails_saying(&["component_bytes"]);
}

#[test]
fn arguments_that_break_their_schema_go_back_to_the_model() {
    let deep = format!("{{\"path\": {}{}}}", "[".repeat(200), "]".repeat(200));
    let calls = [
        ("write", r#"{"path": "a.txt"}"#, "content"),
        ("read", r#"{"path": 7}"#, "path"),
        ("read", r#"{"path": "a"#, "cannot be used"),
        ("read", "[]", "not an object"),
        ("read", &deep, "json_depth"),
        ("probe", r#"{"act": [7]}"#, "act"),
        ("probe", "{}", "act"),
        ("no_such_tool", "{}", "There is no tool"),
    ];
    for format in Format::ALL {
        let world = echoing().speaking(format).with_plugin(fixture("probe"));
        let step = calls.iter().fold(Reply::empty(), |step, call| step.and_call(call.0, call.1));
        world.model.push(step);
        world.run(&["Try"]).succeeds();
        let request = last_request(&world);
        assert_eq!(request.results().len(), calls.len());
        for (result, (_, _, cause)) in request.results().into_iter().zip(calls) {
            assert_contains(result, cause);
            assert_lacks(result, "crashed");
        }
    }
}

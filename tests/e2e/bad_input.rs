//! Each mistake gets its cause and its fix, and nothing is lost.

use std::fs;

use sideroom_test_support::*;

use crate::common::*;
use crate::world;

#[test]
fn with_no_model_run_says_how_to_add_one_and_serve_starts_on_offline() {
    let world = world();
    fs::remove_file(world.home.join("config.toml")).unwrap();
    let keyless = |arguments: &[&str]| {
        let mut command = world.command(arguments);
        world.model.env().into_iter().for_each(|(name, _)| _ = command.env_remove(name));
        command
    };
    Output::of(&mut keyless(&["run", "Hi"])).fails_saying(&["OPENAI_API_KEY", "--model offline"]);
    let server = Server::start(keyless(&[]), &world.workspace);
    assert_eq!(server.session().state()["model"], "offline");
    assert_contains(text(&server.get("/api/models").ok()["advice"]), "OPENAI_API_KEY");
}

#[test]
fn a_missing_or_refused_key_names_its_variable() {
    let world = world();
    world.configure(&format!(
        "[providers.local]\nbase_url = \"{}\"\napi_key_env = \"LOCAL_KEY\"",
        world.model.base_url()
    ));
    world.run(&["--model", "local/m", "Hi"]).fails_saying(&["LOCAL_KEY"]);
    assert_eq!(world.model.request_count(), 0);
    world.model.push(Reply::error(401, "bad key"));
    world.run(&["Hi"]).fails_saying(&["bad key", "Check the key in OPENAI_API_KEY"]);
}

#[test]
fn an_unreachable_model_names_its_address_and_the_message_is_kept() {
    use rustix::net::{AddressFamily, SocketType, bind, getsockname, socket};
    let world = echoing();
    // Bound and not listening: it refuses connections, and no other test can take its port.
    let closed = socket(AddressFamily::INET, SocketType::STREAM, None).unwrap();
    bind(&closed, &std::net::SocketAddr::from(([127, 0, 0, 1], 0))).unwrap();
    let address = std::net::SocketAddr::try_from(getsockname(&closed).unwrap()).unwrap();
    let url = format!("http://{address}/v1");
    let output = Output::of(world.command(&["run", "first"]).env("OPENAI_BASE_URL", &url));
    output.fails_saying(&[&url, "Check that the server is up", "OPENAI_BASE_URL"]);
    world.run(&["--continue", "again"]).succeeds();
    assert_eq!(last_request(&world).texts(Role::User), ["first", "again"]);
}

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
fn a_file_that_is_no_component_is_named_with_the_cause() {
    let world = world();
    let whole = fs::read(fixture("bare")).unwrap();
    for (content, cause) in [
        (&b"fn main() {}"[..], "not a WebAssembly component"),
        (b"", "not a WebAssembly component"),
        (b"\0asm\x01\0\0\0", "core WebAssembly module"),
        (b"\0asm\x0d\0\x01\0", "no manifest"),
        (&whole[..whole.len() / 2], "damaged"),
    ] {
        world.write("broken.wasm", content);
        world.run(&["--plugin", "broken.wasm", "Hi"]).fails_saying(&["broken.wasm", cause]);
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
        ("probe", r#"{"act": 7}"#, "act"),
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

#[test]
fn a_damaged_database_is_named_and_left_as_it_is() {
    let world = echoing();
    world.run(&["Hi"]).succeeds();
    let database = world.home.join("sideroom.db");
    let whole = fs::read(&database).unwrap();
    for spared in [0, 4096] {
        let mut damaged = whole.clone();
        damaged[spared..].fill(b'x');
        fs::write(&database, &damaged).unwrap();
        world.run(&["--continue", "Again"]).fails_saying(&["sideroom.db", "damaged", "backup"]);
        assert!(fs::read(&database).unwrap() == damaged);
    }
    assert_eq!(world.model.request_count(), 1);
}

#[test]
fn on_a_full_disk_only_what_was_stored_is_acknowledged() {
    let world = echoing();
    // With the signal ignored, a write past the limit fails as it does on a full disk.
    let mut limited = world.program("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 2048; exec \"$@\"", "sh"]).arg(&world.binary);
    let server = Server::start(limited, &world.workspace);
    let session = server.session();
    let _gate = hold_answer(&world, || session.send("first").ok());
    let mut acknowledged = Vec::new();
    let refusal = loop {
        let message = format!("{} {}", acknowledged.len(), "x".repeat(200_000));
        match session.send(&message) {
            stored if stored.status == 200 => acknowledged.push(message),
            refused => break refused.fails(500),
        }
    };
    assert_contains(&refusal, "sideroom.db");
    assert_contains(&refusal, "disk");
    assert!(!acknowledged.is_empty() && session.queue() == acknowledged);
    server.kill();

    let server = world.serve();
    assert!(server.attach(&session.id).queue() == acknowledged);
}

//! The default limits under caps on memory and time, and the limits that no other test meets.

use std::fs::{self, File};

use sideroom_api::Limits;
use sideroom_test_support::component::empty;
use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::echoing;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
/// 4 GiB of address space, and 60 s of the processor.
const CAPS: &str = "ulimit -v 4194304; ulimit -t 60";

/// Other tests lower these, to meet them sooner.
#[test]
fn the_defaults_are_those_that_users_are_promised() {
    let it = Limits::default();
    assert_eq!([it.tool_output_kept_bytes, it.read_bytes], [64 * MIB, 64 * KIB]);
    assert_eq!([it.guest_memory_bytes, it.total_guest_memory_bytes], [512 * MIB, 2048 * MIB]);
    assert_eq!([it.live_instances, it.nested_calls], [1024, 16]);
    assert_eq!([it.hook_ms, it.plugin_call_ms], [5000, 120_000]);
    assert_eq!([it.plugin_storage_bytes, it.storage_value_bytes], [256 * MIB, 8 * MIB]);
    assert_eq!([it.plugin_log_bytes, it.view_bytes, it.view_nodes], [MIB, MIB, 10_000]);
    assert_eq!([it.fork_depth, it.forks_per_session], [256, 10_000]);
    assert_eq!([it.client_backlog_bytes, it.compile_cache_bytes], [8 * MIB, 2048 * MIB]);
}

#[test]
fn under_caps_large_input_is_refused_by_its_limit_and_nothing_is_lost() {
    let world = echoing().with_plugin(fixture("probe"));
    let server = world.serve_after(CAPS);
    let session = server.session_with(json!({ "mode": "full-access" }));
    session.ask("before");
    let nested = |depth| format!("{{\"text\": {}{}}}", "[".repeat(depth), "]".repeat(depth));
    let message = |bytes| format!("{{\"text\": \"{}\"}}", "x".repeat(bytes));
    for (body, status, key) in [
        (message(4 * MIB + 1), 413, "`message_bytes`"),
        (message(32 * MIB), 413, "`http_body_bytes`"),
        (nested(100), 400, "`json_depth`"),
        (nested(1_000_000), 400, "`json_depth`"),
    ] {
        assert_contains(server.post(&session.path("/messages"), body).fails(status), key);
    }

    // Both are holes, and the second is larger than the address space.
    for bytes in [128 * MIB + 1, 8192 * MIB] {
        let source = world.workspace.join("large.wasm");
        File::create(&source).unwrap().set_len(bytes as u64).unwrap();
        let refusal = server.post("/api/plugins", json!({ "source": source }));
        assert_contains(refusal.fails(413), "`component_bytes`");
    }
    fs::remove_file(world.workspace.join("large.wasm")).unwrap();

    // Its start looks like text.
    let path = world.write(world.folder("other").join("large.txt"), "a line\n".repeat(100_000));
    File::options().write(true).open(&path).unwrap().set_len(8192 * MIB as u64).unwrap();
    assert_contains(use_tool(&world, &session, "read", json!({ "path": path })).ok(), "a line");
    let edit = json!({ "path": path, "old_text": "a", "new_text": "b" });
    assert_contains(use_tool(&world, &session, "edit", edit).error(), "at most");
    let search = json!({ "path": path, "pattern": "absent" });
    assert_contains(use_tool(&world, &session, "grep", search).error(), "binary");
    write(&world, &session, &path).ok();

    let flood = bash(&world, &session, "head -c 80000000 /dev/zero | tr '\\0' x").ok();
    assert!(flood.len() <= 64 * KIB);
    assert_contains(flood, "`tool_output_shown_bytes`");
    assert_contains(session.send("/probe eat").fails(500), "`guest_memory_bytes`");
    assert_eq!(session.texts("assistant")[0], "re: before");
    assert_eq!(session.command("/probe say alive"), "alive");
}

#[test]
fn under_caps_the_bundled_guests_work_with_the_threads_of_a_large_machine() {
    let world = echoing();
    // What Tokio and glibc choose for 128 cores.
    let large = "export TOKIO_WORKER_THREADS=128 GLIBC_TUNABLES=glibc.malloc.arena_max=1024";
    let server = world.serve_after(&format!("{CAPS}; {large}"));
    let mut events = server.events();
    for session in at_once(16, |_| server.session()) {
        session.ask("Hi");
        session.command("/side Why?");
        let answer = events.wait_where("chat.side_result", |frame| frame["final"] == true);
        assert_contains(text(&answer["content"]), "re: ");
        session.command("/aside \"Hi\" Why?");
        session.command(&format!("/multi-folder add {}", world.folder("other").display()));
    }
}

#[test]
fn a_view_that_is_too_large_is_replaced_by_its_limit() {
    for key in ["view_bytes", "view_nodes"] {
        let world = echoing();
        world.configure(&format!("[limits]\n{key} = 1"));
        let server = world.serve();
        let views = server.post("/api/views", json!({ "session": server.session().id })).ok();
        let view = items(&views["views"]).iter().find(|it| it["plugin"] == "side-chat").unwrap();
        assert_contains(text(&view["error"]), format!("`{key}`"));
        assert_eq!(view["slots"], json!([]));
    }
}

#[test]
fn the_compile_cache_evicts_down_to_its_limit() {
    let world = World::cold(crate::world().binary);
    let install = |name: &str| {
        world.write(name, empty(name, "1", ""));
        world.sideroom(&["plugin", "install", name]).succeeds();
        let entries = world.home.join("cache").read_dir().unwrap();
        entries.map(|entry| entry.unwrap().metadata().unwrap().len()).collect::<Vec<_>>()
    };
    let [size] = install("a")[..] else { panic!("one component makes one entry") };
    world.configure(&format!("[limits]\ncompile_cache_bytes = {}", size * 5 / 2));
    assert_eq!(["b", "c", "d"].map(|name| install(name).len()), [2; 3]);
    world.configure(&format!("[limits]\ncompile_cache_bytes = {}", size / 2));
    assert!(install("e").is_empty());
}

#[test]
fn idle_instances_leave_room_for_other_plugins() {
    let world = echoing().with_plugin(fixture("probe")).with_plugin(fixture("bare"));
    world.configure("[limits]\nlive_instances = 4");
    let server = world.serve();
    let session = server.session();
    session.command("/probe on again call probe {\"act\": \"as-on again\"}");
    assert_contains(session.command("/probe as-on again"), "`live_instances`");
    write(&world, &session, "a.txt").ok();
    assert_eq!(session.command("/bare say alive"), "alive");
}

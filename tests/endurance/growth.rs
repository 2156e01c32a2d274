//! Ten times the job may cost ten times as much, and no more. Time is the server's own on the
//! processor, so other work on the machine does not count.

use sideroom_test_support::component::empty;
use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::echoing;

/// Room for noise. Quadratic growth would be 100.
const MOST_GROWTH: f64 = 20.0;

/// `prepare` makes a job of some size. It is done once to warm up, and then measured on a fresh server.
fn check<Job: Fn(&World, &Server)>(
    what: &str,
    usual: usize,
    prepare: impl Fn(&World, usize) -> Job,
) {
    let [small, large] = [usual, usual * 10].map(|size| {
        let world = echoing();
        world.configure("[limits]\nhook_ms = 60_000");
        let job = prepare(&world, size);
        job(&world, &world.serve());
        let server = world.serve();
        job(&world, &server);
        let Usage { processor_time, peak_kib, .. } = server.process.usage();
        println!("{size} {what}: {processor_time:.0?}, {} MiB at the peak", peak_kib / 1024);
        [processor_time.as_secs_f64(), peak_kib as f64]
    });
    assert!(small[0] > 0.0, "this kernel does not count processor time");
    assert!((0..2).all(|at| large[at] <= small[at] * MOST_GROWTH), "{small:?} became {large:?}");
}

#[test]
#[ignore = "needs a kernel that counts processor time"]
fn a_long_history_costs_in_proportion() {
    check("messages", 300, |world, messages| {
        world.write("a.txt", "a line of the file\n".repeat(50));
        for first in (0..messages).step_by(100) {
            let read = |reply: Reply, call| reply.and_call("read", steps::distinct_read(call));
            world.model.push((first + 1..first + 100).fold(Reply::empty(), read));
        }
        let id = world.run(&["Read"]).succeeds().session();
        move |_: &World, server: &Server| {
            let session = server.attach(&id);
            assert_eq!(session.ask("Again")["last_turn"]["outcome"], "completed");
            session.command("/aside \"Again\" Why?");
            assert!(items(&server.get(&session.path("/export")).ok()["entries"]).len() > messages);
        }
    });
}

#[test]
#[ignore = "needs a kernel that counts processor time"]
fn a_long_file_costs_in_proportion() {
    check("lines", 20_000, |_, lines| {
        move |world: &World, server: &Server| {
            world.write("a.txt", "one more line of the file\n".repeat(lines) + "the end\n");
            let session = server.session();
            let use_tool = |name, arguments| use_tool(world, &session, name, arguments).ok();
            let edit = json!({ "path": "a.txt", "old_text": "more", "new_text": "other", "replace_all": true });
            use_tool("edit", edit);
            assert_contains(use_tool("read", json!({ "path": "a.txt", "offset": lines })), "other");
            assert_contains(use_tool("grep", json!({ "pattern": "the end" })), "a.txt");
        }
    });
}

#[test]
#[ignore = "needs a kernel that counts processor time"]
fn long_output_costs_in_proportion() {
    check("lines of output", 200_000, |_, lines| {
        move |world: &World, server: &Server| {
            let session = server.session_with(json!({ "mode": "full-access" }));
            assert_contains(bash(world, &session, &format!("seq {lines}")).ok(), lines.to_string());
        }
    });
}

#[test]
#[ignore = "needs a kernel that counts processor time"]
fn many_folders_cost_in_proportion() {
    check("folders", 3, |world, count| {
        let folders: Vec<_> = (0..count).map(|it| world.folder(&format!("other/{it}"))).collect();
        move |world: &World, server: &Server| {
            let body = json!({ "workspace": world.workspace, "dirs": folders });
            server.remote("multiFolder/set", body).ok();
            let session = server.session_with(json!({ "mode": "full-access" }));
            write(world, &session, folders[count - 1].join(&session.id)).ok();
            bash(world, &session, "true").ok();
        }
    });
}

#[test]
#[ignore = "needs a kernel that counts processor time"]
fn many_plugins_cost_in_proportion() {
    check("plugins", 10, |world, count| {
        let server = world.serve();
        for number in 0..count {
            let name = format!("made-{number}");
            let source = world.write(format!("../{name}.wasm"), empty(&name, "1", ""));
            server.post("/api/plugins", json!({ "source": source })).ok();
        }
        move |world: &World, server: &Server| {
            assert!(items(&server.get("/api/plugins").ok()["plugins"]).len() > count);
            let session = server.session();
            write(world, &session, &session.id).ok();
        }
    });
}

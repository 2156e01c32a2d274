//! Stops, kills and rival processes. The mock refuses any history in which a call lacks its one result.

use sideroom_test_support::*;

use crate::common::*;

/// `full-access` runs commands on any machine.
const START: [&str; 5] = ["run", "--json", "--sandbox", "full-access", "Work"];
const BLOCKING: &str = "echo ran >> runs.txt; echo block''ed; sleep 600";

fn in_each_format_and_way(check: impl Fn(World, fn(Process) -> Output, bool)) {
    for format in Format::ALL {
        check(echoing().speaking(format), Process::interrupt, false);
        check(echoing().speaking(format), Process::kill, true);
    }
}

fn wait_for_text(process: &mut Process, text: &str) {
    process.wait_until(|output| output.stdout.contains(text).then_some(()));
}

#[test]
fn ctrl_c_stops_the_turn_and_leaves_a_session_that_resumes() {
    let (world, gate) = (echoing(), Gate::new());
    world.model.push(Reply::text("Half an answer").and_gate(&gate));
    let mut process = world.spawn(&["run", "--json", "first", "never sent"]);
    wait_for_text(&mut process, "Half an answer");
    let output = process.interrupt();
    assert_eq!(output.code, Some(130));
    assert_eq!(output.events("session.turn-ended")[0]["turn"]["outcome"], "stopped");
    gate.wait_until_abandoned();

    world.run(&["--continue", "again"]).succeeds();
    assert_eq!(last_request(&world).texts(Role::User), ["first", "again"]);
    assert_eq!(last_request(&world).texts(Role::Assistant), ["Half an answer"]);
}

#[test]
fn a_call_whose_arguments_were_still_streaming_never_runs() {
    in_each_format_and_way(|world, end, _| {
        let gate = Gate::new();
        world.model.push(Reply::call("write", writing("a.txt")).with_arguments_held_by(&gate));
        let process = world.spawn(&START);
        gate.wait_until_reached();
        end(process);
        world.run(&["--continue", "again"]).succeeds();
        assert_eq!(last_request(&world).texts(Role::User), ["Work", "again"]);
        assert_eq!(world.read("a.txt"), None);
    });
}

#[test]
fn an_interrupted_tool_and_the_next_get_one_result_each_and_never_run_again() {
    in_each_format_and_way(|world, end, is_crash| {
        let step = Reply::call("write", writing("before.txt"))
            .and_call("bash", json!({ "command": BLOCKING }))
            .and_call("write", writing("after.txt"));
        world.model.push(step);
        let mut process = world.spawn(&START);
        wait_for_text(&mut process, "blocked");
        end(process);

        world.run(&["--continue", "again"]).succeeds();
        let request = last_request(&world);
        let [before, during, after] = request.results()[..] else { panic!("{request}") };
        assert_contains(before, "before.txt");
        assert_eq!(during.contains("Outcome unknown"), is_crash, "{during}");
        assert_contains(after, if is_crash { "Outcome unknown" } else { "before this call ran" });
        assert_eq!(world.read("runs.txt").unwrap(), "ran\n");
        assert_eq!(world.read("after.txt"), None);
    });
}

#[test]
fn a_stop_or_a_crash_between_two_tools_keeps_the_first_result_and_never_runs_the_second() {
    for format in Format::ALL {
        for end in [Server::stop, Server::kill] {
            let world = echoing().speaking(format);
            world.write("a.txt", "the first result");
            let server = world.serve();
            let session = server.session_with(json!({ "mode": "read-only" }));
            let read = Reply::call("read", json!({ "path": "a.txt" }));
            world.model.push(read.and_call("write", writing("b.txt")));
            session.send("Work").ok();
            session.wait_for_approval();
            end(server);

            world.run(&["--session", &session.id, "again"]).succeeds();
            let request = last_request(&world);
            let [first, _] = request.results()[..] else { panic!("{request}") };
            assert_contains(first, "the first result");
            assert_eq!(world.read("b.txt"), None);
        }
    }
}

#[test]
fn a_fork_made_while_a_tool_runs_does_not_carry_on_its_job() {
    for format in Format::ALL {
        let world = echoing().speaking(format);
        shell(&world, "mkfifo release");
        let server = world.serve();
        let mut events = server.events();
        let parent = server.session_with(json!({ "mode": "full-access" }));
        let command = "echo ran >> runs.txt; echo waiting; cat release";
        world.model.push(Reply::call("bash", json!({ "command": command })));
        parent.send("Work").ok();
        events.wait_for("session.tool-output");

        parent.command("/btw What is going on?");
        events.wait_where("chat.side_result", |frame| frame["final"] == true);
        let side = last_request(&world);
        assert!(side.mentions("Work") && side.messages.iter().all(|it| it.calls.is_empty()));
        let aside = parent.aside("Work");

        shell(&world, "echo released > release");
        parent.wait_until_idle();
        assert_contains(last_result(&parent).ok(), "released");
        parent.command("/side And now?");
        events.wait_where("chat.side_result", |frame| frame["final"] == true);
        assert!(!last_request(&world).mentions("released"));
        aside.ask("And here?");
        assert!(last_request(&world).results().is_empty());
        assert_eq!(world.read("runs.txt").unwrap(), "ran\n");
    }
}

#[test]
fn a_second_process_is_told_that_a_session_is_in_use_until_the_first_is_killed() {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    let _gate = hold_answer(&world, || session.send("first").ok());
    let in_use = ["in use by another Sideroom process"];
    world.run(&["--session", &session.id, "refused"]).fails_saying(&in_use);
    world.sideroom(&["session", "delete", &session.id]).fails_saying(&in_use);
    assert_contains(world.serve().attach(&session.id).send("refused").fails(409), in_use[0]);
    server.kill();
    world.run(&["--session", &session.id, "again"]).succeeds();
    assert_eq!(last_request(&world).texts(Role::User), ["first", "again"]);
}

#[test]
fn two_processes_can_take_turns_in_an_idle_session() {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    session.ask("one");
    world.run(&["--session", &session.id, "two"]).succeeds();
    session.ask("three");
    assert_eq!(last_request(&world).texts(Role::User), ["one", "two", "three"]);
}

//! Each turn keeps how it ended and what it had shown, and one that failed can be retried.

use sideroom_test_support::*;

use crate::common::*;

const PRINTS_AND_HANGS: &str = "echo print''ed so far; sleep 600";

/// Each message's text, with the outcome of the turn that ended with it.
fn marks(messages: &Value) -> Vec<(String, String)> {
    let outcome = |turn: &Value| turn["outcome"].as_str().unwrap_or_default().to_owned();
    items(messages).iter().map(|it| (text(&it["text"]), outcome(&it["turn"]))).collect()
}

#[track_caller]
fn assert_marks(state: &Value, expected: &[(&str, &str)]) {
    let expected: Vec<_> =
        expected.iter().map(|&(text, mark)| (text.into(), mark.into())).collect();
    assert_eq!(marks(&state["messages"]), expected);
}

fn last_message(state: &Value) -> &Value {
    items(&state["messages"]).last().unwrap()
}

fn retry(session: &Session) -> Response {
    session.client.post(&session.path("/retry"), "")
}

fn rejection() -> Reply {
    Reply::error(400, "no such luck")
}

#[test]
fn each_turn_keeps_its_mark_in_snapshots_pages_and_forks_after_a_restart() {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    let mut events = server.events();
    let _gate = hold_answer(&world, || session.send("stop").ok());
    events.wait_for("session.text");
    session.stop();
    world.model.push(rejection()).push(Reply::text("Too lo").at_output_limit());
    world.model.push(Reply::text("Whole."));
    for text in ["fail", "cut", "complete"] {
        session.ask(text);
    }
    let aside = session.aside("Whole.");
    server.stop();

    let server = world.serve();
    let expected = [
        ("stop", ""),
        ("Well, ", "stopped"),
        ("fail", "failed"),
        ("cut", ""),
        ("Too lo", "completed"),
        ("complete", ""),
        ("Whole.", "completed"),
    ];
    let state = server.attach(&session.id).state();
    assert_marks(&state, &expected);
    assert_contains(text(&state["messages"][2]["turn"]["error"]), "no such luck");
    assert_eq!(state["messages"][2]["turn"].get("interrupted"), None);
    assert_eq!(state["messages"][4]["turn"]["cut_short"], "output-limit");
    let earlier = format!("/messages?limit=2&before={}", text(&state["messages"][3]["id"]));
    assert_marks(&server.get(&session.path(&earlier)).ok(), &expected[1..3]);
    assert_eq!(
        marks(&server.attach(&aside.id).state()["messages"])[..7],
        marks(&state["messages"])
    );
}

#[test]
fn the_first_look_after_a_kill_shows_the_answer_so_far_as_interrupted_and_it_can_go_on() {
    for (format, first_look) in Format::ALL.into_iter().zip(["", "/messages", ""]) {
        let world = echoing().speaking(format);
        let server = world.serve();
        let (session, gate) = (server.session(), Gate::new());
        let answer = Reply::text("First piece, ").and_gate(&gate).and_text("second piece");
        world.model.push(answer.and_gate(&Gate::new()));
        session.send("Talk").ok();
        world.wait_until_stored("First piece, ");
        gate.open();
        world.wait_until_stored("second piece");
        let was_active_at = session.state()["updated_at"].clone();
        server.kill();

        let server = world.serve();
        let seen = server.get(&session.path(first_look)).ok();
        assert_marks(&seen, &[("Talk", ""), ("First piece, second piece", "failed")]);
        assert_eq!(last_message(&seen)["role"], "assistant");
        assert_eq!(last_message(&seen)["turn"]["interrupted"], true);
        let session = server.attach(&session.id);
        assert_eq!(session.state()["last_turn"], last_message(&seen)["turn"]);
        assert_eq!(session.state()["updated_at"], was_active_at);

        let receipt = retry(&session).ok();
        let turn = &session.wait_until_idle()["last_turn"];
        assert_eq!((&turn["run"], &turn["outcome"]), (&receipt["run"], &json!("completed")));
        assert_eq!(last_request(&world).texts(Role::Assistant), ["First piece, second piece"]);
        assert_contains(last_request(&world).last_user_text(), "Go on from where it ends");
    }
}

fn start_hanging_command(world: &World) -> (Server, Session) {
    let server = world.serve();
    let session = server.session_with(json!({ "mode": "full-access" }));
    let hanging = Reply::call("bash", json!({ "command": PRINTS_AND_HANGS }));
    world.model.push(hanging.and_call("write", writing("later.txt")));
    session.send("Work").ok();
    (server, session)
}

#[test]
fn a_kill_during_a_command_leaves_its_output_in_its_result() {
    let world = echoing();
    let (server, session) = start_hanging_command(&world);
    world.wait_until_stored("printed so far");
    server.kill();

    let server = world.serve();
    let session = server.attach(&session.id);
    let [running, later] = &session.texts("tool")[..] else { panic!("{}", session.state()) };
    assert!(running.starts_with("Outcome unknown") && running.ends_with("\nprinted so far\n"));
    assert!(later.starts_with("Outcome unknown") && !later.contains("printed"), "{later}");
    assert_eq!(last_message(&session.state())["turn"]["interrupted"], true);
    assert_eq!(session.command("/retry"), "");
    assert_eq!(session.wait_until_idle()["last_turn"]["outcome"], "completed");
    assert_eq!(world.read("later.txt"), None);
}

#[test]
fn output_that_a_hook_would_amend_and_an_ephemeral_answer_are_never_saved() {
    let world = echoing().with_plugin(fixture("guard"));
    let (server, session) = start_hanging_command(&world);
    let mut events = server.events_after(0);
    events.wait_for("session.tool-output");
    world.model.push(Reply::text("An ephemeral answer").and_gate(&Gate::new()));
    session.command("/btw Why?");
    events.wait_for("session.text");
    // Once this later text is saved, the earlier ones have had their turn.
    world.model.push(Reply::text("A later answer").and_gate(&Gate::new()));
    server.session().send("Talk").ok();
    world.wait_until_stored("A later answer");
    for unsaved in ["printed so far", "An ephemeral answer"] {
        assert_eq!(world.files_holding(unsaved), [] as [std::path::PathBuf; 0]);
    }
}

#[test]
fn a_turn_that_another_process_runs_is_not_marked_and_its_text_is_erased_with_its_session() {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    world.model.push(Reply::text("A private answer").and_gate(&Gate::new()));
    session.send("Talk").ok();
    world.wait_until_stored("A private answer");
    let other = world.serve();
    let seen = other.attach(&session.id).state();
    assert_marks(&seen, &[("Talk", "")]);
    assert!(seen["last_turn"].is_null());
    assert_contains(retry(&other.attach(&session.id)).fails(409), "in use by another");
    server.delete(&session.path("")).ok();
    assert_eq!(world.files_holding("A private answer"), [] as [std::path::PathBuf; 0]);
}

#[test]
fn text_that_was_shown_survives_a_failure_even_after_a_new_try() {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    world.model.push(Reply::text("Half of it").disconnected()).push(rejection());
    assert_marks(&session.ask("Talk"), &[("Talk", ""), ("Half of it", "failed")]);
}

#[test]
fn only_a_failed_turn_is_retried_and_its_request_is_the_same_again() {
    for format in Format::ALL {
        let world = echoing().speaking(format);
        let server = world.serve();
        let session = server.session();
        assert_contains(retry(&session).fails(409), "nothing to retry");
        world.model.push(rejection()).push(Reply::error(400, "still no luck"));
        session.ask("Hi");
        retry(&session).ok();
        let state = session.wait_until_idle();
        assert_eq!(last_message(&state)["turn"], state["last_turn"]);

        let gate = hold_answer(&world, || retry(&session).ok());
        assert_contains(retry(&session).fails(409), "a turn is running");
        gate.open();
        assert_marks(&session.wait_until_idle(), &[("Hi", "failed"), ("Well, done.", "completed")]);
        assert_eq!(last_request(&world).json(), world.model.requests()[0].json());
        assert_contains(session.send("/retry").fails(409), "the last turn did not fail");
    }
}

#[test]
fn a_retry_sends_a_withdrawn_message_again_unless_it_was_taken_back() {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    let gate = hold_answer(&world, || session.send("first").ok());
    let queued = session.send("second").ok();
    session.send("third").ok();
    world.model.push(rejection()).push(rejection());
    gate.open();
    assert_marks(&session.wait_until_idle(), &[("first", ""), ("Well, done.", "completed")]);

    assert_eq!(retry(&session).ok()["status"], "started");
    session.wait_until_idle();
    assert_eq!(world.model.request_count(), 3);
    assert_eq!(last_request(&world).texts(Role::User), ["first", "second"]);
    assert_eq!(session.queue(), ["second", "third"]);
    server.delete(&session.path(&format!("/queue/{}", text(&queued["id"])))).ok();
    assert_contains(retry(&session).fails(409), "was taken back");
    assert_eq!(session.queue(), ["third"]);
}

#[test]
fn the_command_line_tells_how_each_turn_ended_and_can_retry() {
    let world = echoing();
    world.model.push(rejection()).push(Reply::text("Half of it").and_gate(&Gate::new()));
    let id = world.run(&["one"]).fails_saying(&["no such luck"]).session();
    let process = world.spawn(&["run", "--continue", "two"]);
    world.wait_until_stored("Half of it");
    process.kill();

    let shown = world.sideroom(&["session", "show", &id]).succeeds().stdout;
    assert_contains(&shown, "one\n\n## end of the turn\nFailed: ");
    assert_contains(&shown, "Half of it\n\n## end of the turn\nSideroom was interrupted");
    world.model.push(Reply::text("The other half"));
    let retried = world.run(&["--continue", "/retry"]).succeeds();
    assert_contains(&retried.stderr, "last turn was interrupted");
    assert_eq!(retried.stdout, "The other half\n");
}

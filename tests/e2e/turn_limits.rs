//! A turn that repeats itself, takes too many steps or costs too much.

use sideroom_test_support::*;

use crate::common::*;
use crate::world;

const TOLD: &str = "has given the same result 3 times";

/// Each request costs a dollar, and the model reads on for good.
fn endless(limits: &str) -> World {
    let world = world();
    let prices = "prices = [{ input = 1000, cached_input = 0, cache_write = 0, output = 0 }]";
    world.configure(&format!("[limits]\n{limits}\n[providers.openai.model.mock]\n{prices}"));
    world.write("a.txt", "text");
    let read = |request: &Request| Reply::call("read", distinct_read(request.results().len()));
    world.model.answer_with(move |request| read(request).with_usage(1000, 0, 1));
    world
}

/// Answers the question that the turn asks next, and returns it.
#[track_caller]
fn answer(session: &Session, allow: bool) -> String {
    let request = session.wait_for_approval();
    assert_eq!(request["form"]["type"], "confirm");
    decide(session, &request, json!({ "allow": allow })).ok();
    text(&request["shown"]["text"])
}

#[test]
fn a_repeated_call_or_step_is_told_at_the_third_time_and_fails_at_the_eighth() {
    let read = || Reply::call("read", json!({ "path": "a.txt" }));
    let long_output = Reply::call("bash", json!({ "command": "seq 100000" }));
    let steps = [read(), read().and_call("glob", json!({ "pattern": "*" })), long_output];
    for (format, step) in Format::ALL.into_iter().zip(steps) {
        let world = world().speaking(format);
        world.write("a.txt", "text");
        world.model.answer_with(move |_| step.clone());
        world.run(&["--sandbox", "full-access", "Go"]).fails_saying(&["same result 8 times"]);
        let told: Vec<_> = world.model.requests().iter().map(|it| it.count(TOLD)).collect();
        assert_eq!(told, [0, 0, 0, 1, 1, 1, 1, 1]);
    }
}

#[test]
fn the_user_can_let_a_repeating_turn_go_on_for_eight_more() {
    let world = world();
    world.model.answer_with(|_| Reply::call("glob", json!({ "pattern": "*" })));
    let server = world.serve();
    let session = server.session();
    session.send("Go").ok();
    assert_contains(answer(&session, true), "`glob`");
    answer(&session, false);
    assert_eq!(session.wait_until_idle()["last_turn"]["outcome"], "stopped");
    assert_eq!(world.model.request_count(), 16);
}

#[test]
fn a_call_that_waits_may_repeat_but_not_for_a_job_that_has_ended() {
    let world = echoing();
    let server = world.serve();
    let session = server.session_with(json!({ "mode": "full-access" }));
    let [running, ended] = ["sleep 600", "true"].map(|line| start_job(&world, &session, line));
    job_ending(&world, &session, &ended);
    let poll = |job: &str| Reply::call("job_output", json!({ "id": job, "wait": 0.05 }));
    for step in [poll(&running), Reply::call("bash", json!({ "command": "sleep 0.05; ls" }))] {
        (0..9).for_each(|_| _ = world.model.push(step.clone()));
    }
    assert_eq!(session.ask("Wait")["last_turn"]["outcome"], "completed");
    assert!(!last_request(&world).mentions(TOLD));

    world.model.answer_with(move |_| poll(&ended));
    session.send("Wait again").ok();
    assert_contains(answer(&session, false), "`job_output`");
}

#[test]
fn with_nobody_to_ask_a_turn_fails_at_a_limit_and_names_its_key() {
    for (key, value) in [("turn_steps", "3"), ("turn_cost_usd", "3"), ("turn_cost_usd", "2.5")] {
        let world = endless(&format!("{key} = {value}"));
        world.run(&["Go"]).fails_saying(&[&format!("the limit is {value} (raise `{key}`")]);
        assert_eq!(world.model.request_count(), 3);
    }
    for mistake in ["turn_steps = 0", "turn_cost_usd = -1", "turn_cost_usd = nan"] {
        endless(mistake).run(&["Go"]).fails_saying(&["config.toml has a mistake", mistake]);
    }
}

#[test]
fn a_yes_grants_as_much_again_and_a_stop_takes_the_question_back() {
    for key in ["turn_steps", "turn_cost_usd"] {
        let world = endless(&format!("{key} = 2"));
        let server = world.serve();
        let session = server.session();
        session.send("Go").ok();
        assert_contains(answer(&session, true), key);
        session.wait_for_approval();
        session.stop();
        let state = session.state();
        assert_eq!(state["last_turn"]["outcome"], "stopped");
        assert_eq!((world.model.request_count(), &state["approvals"]), (4, &json!([])));
    }
}

#[test]
fn a_subagent_pauses_at_its_parents_cost_and_one_no_stops_both() {
    let world = endless("turn_cost_usd = 3");
    let task = json!({ "task": "Read", "read_only": true });
    world.model.push(Reply::call("delegate", task).with_usage(2000, 0, 1));
    let server = world.serve();
    let parent = server.session();
    parent.send("Go").ok();
    assert_contains(answer(&parent, true), "$3.00");
    assert_contains(answer(&parent, false), "$6.00");
    assert_eq!(parent.wait_until_idle()["last_turn"]["outcome"], "stopped");
    assert_eq!(world.model.request_count(), 5);
}

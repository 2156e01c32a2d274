//! `SIDEROOM_LOG`. The `hardening` suite shows that it holds no secret and no ephemeral text.

use sideroom_test_support::*;

use crate::common::*;

fn run_logging(world: &World, filter: &str) -> Output {
    world.model.push(Reply::call("glob", json!({ "pattern": "private-pattern" })));
    Output::of(world.command(&["run", "--json", "A private message"]).env("SIDEROOM_LOG", filter))
}

#[test]
fn the_log_tells_of_turns_requests_and_tools_but_not_what_was_said() {
    let world = echoing();
    let log = run_logging(&world, "trace").succeeds().stderr;
    for event in ["sending a request", "tool=\"glob\"", "the turn ended", "turn{session="] {
        assert_contains(&log, event);
    }
    assert_lacks(&log, "private");
    assert!(log.lines().all(|line| line.contains(" sideroom_")), "{log}");

    let log = run_logging(&world, "sideroom_models=debug").succeeds().stderr;
    assert!(log.contains("sending a request") && !log.contains("the turn ended"), "{log}");
    assert_eq!(world.run(&["--json", "Hello"]).succeeds().stderr, "");
}

#[test]
fn a_malformed_filter_is_named_with_an_example() {
    let filter = Output::of(echoing().command(&["doctor"]).env("SIDEROOM_LOG", "sideroom=loud"));
    filter.fails_saying(&["SIDEROOM_LOG", "try `debug`"]);
}

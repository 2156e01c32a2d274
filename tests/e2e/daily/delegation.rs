use sideroom_test_support::*;

use crate::common::*;
use crate::world;

fn delegates() -> Reply {
    Reply::call("delegate", json!({ "task": "Count the cups" }))
}

#[test]
fn a_subagent_starts_empty_and_only_its_report_comes_back() {
    let world = world();
    world.write("cups.txt", "cup cup cup");
    world
        .model
        .push(delegates())
        .push(Reply::text("Looking.").and_call("read", json!({ "path": "cups.txt" })));
    world.model.push(Reply::text("Three cups.")).push(Reply::text("There are three."));
    assert_eq!(world.run(&["A secret plan"]).succeeds().stdout, "There are three.\n");
    let requests = world.model.requests();
    assert!(requests[1].mentions("Count the cups") && !requests[1].mentions("A secret plan"));
    assert_contains(requests[3].results()[0], "Three cups.");
    assert!(!requests[3].mentions("cup cup cup") && !requests[3].mentions("Looking."));
}

#[test]
fn a_subagents_failure_is_only_the_models_concern() {
    let world = world();
    world
        .model
        .push(delegates())
        .push(Reply::error(400, "No, thanks"))
        .push(Reply::text("It failed."));
    world.run(&["Go"]).succeeds();
    assert_contains(world.model.wait_for_request(2).results()[0], "No, thanks");
}

#[test]
fn a_subagent_is_no_wider_than_its_parent_and_asks_there() {
    let world = world();
    world.model.push(delegates()).push(Reply::call("write", writing("a.txt")));
    world.model.push(Reply::text("Refused.")).push(Reply::text("Done."));
    let server = world.serve();
    let parent = server.session_with(json!({ "mode": "read-only" }));
    parent.send("Go").ok();
    decide(&parent, &parent.wait_for_approval(), json!({ "allow": false })).ok();
    parent.wait_until_idle();
    assert_eq!(world.read("a.txt"), None);
}

#[test]
fn stopping_the_parent_stops_its_subagent() {
    let (world, gate) = (world(), Gate::new());
    world.model.push(delegates()).push(Reply::text("Working ").and_gate(&gate).and_text("on it."));
    let server = world.serve();
    let parent = server.session();
    parent.send("Go").ok();
    gate.wait_until_reached();
    parent.stop();
    gate.wait_until_abandoned();
}

#[test]
fn an_aside_cannot_delegate() {
    let world = world();
    world.model.push(Reply::text("A teapot.")).push(delegates()).push(Reply::text("I cannot."));
    world.run(&["Hi", "/aside \"teapot\" Why?"]).succeeds();
    assert_contains(world.model.wait_for_request(2).results()[0], "cannot delegate");
}

#[test]
fn a_report_that_was_cut_off_comes_back_as_an_error() {
    let world = echoing();
    world.model.push(delegates()).push(Reply::text("There are thirty-").at_output_limit());
    let server = world.serve();
    let parent = server.session();
    parent.ask("Go");
    let error = last_result(&parent).error();
    assert!(error.contains("cut off") && error.contains("There are thirty-"), "{error}");
}

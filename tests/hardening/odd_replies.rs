//! Replies that models really send, followed through a whole turn.

use sideroom_test_support::*;

use crate::world;

fn writing(path: &str) -> Value {
    json!({ "path": path, "content": "written" })
}

#[test]
fn calls_that_stream_with_no_index_all_run() {
    let world = world();
    let calls = Reply::call("write", writing("a")).and_call("write", writing("b"));
    world.model.push(calls.without_indexes()).push(Reply::text("Done."));
    world.run(&["Write both"]).succeeds();
    assert_eq!(["a", "b"].map(|path| world.read(path).unwrap()), ["written"; 2]);
}

#[test]
fn no_call_of_a_reply_that_the_output_limit_cut_short_runs_and_the_model_is_told_why() {
    for format in Format::ALL {
        let world = world().speaking(format);
        let calls = Reply::call("write", writing("a")).and_call("write", r#"{"path": "b", "con"#);
        world.model.push(calls.at_output_limit()).push(Reply::text("Sorry."));
        world.run(&["Write both"]).succeeds();
        assert_eq!(["a", "b"].map(|path| world.read(path)), [None, None]);
        assert_eq!(world.model.wait_for_request(1).count("cut off at the output limit"), 2);
    }
}

#[test]
fn a_stream_that_never_gives_a_finish_reason_fails_the_run_and_its_call_does_not_run() {
    for format in Format::ALL {
        let world = world();
        world.configure(&format!(
            "[providers.once]\n{}retries = 0",
            world.model.provider_table(format)
        ));
        world.model.push(Reply::call("write", writing("a")).truncated());
        world.run(&["--model", "once/mock", "Write it"]).fails_saying(&["no finish reason"]);
        assert_eq!(world.read("a"), None);
    }
}

#[test]
fn a_session_with_empty_text_and_one_providers_call_ids_is_accepted_by_the_other() {
    let world = world();
    let call = Reply::text("").and_call("glob", json!({ "pattern": "*" }));
    world.model.push(call.with_call_id("functions.glob:0")).push(Reply::text(""));
    world.model.push(Reply::text("Accepted."));
    let output = world.run(&["One", "/model anthropic/mock", "Two"]).succeeds();
    assert_contains(output.stdout, "Accepted.");
    let request = world.model.wait_for_request(2);
    assert_eq!((request.format, request.results().len()), (Format::Anthropic, 1));
}

//! What a plugin's tool can do while it runs.

use sideroom_test_support::*;

use super::*;

fn act(world: &World, session: &Session, act: &str) -> ToolResult {
    use_tool(world, session, "looper", json!({ "act": act }))
}

#[test]
fn a_tool_knows_its_calls_id_and_shows_progress_that_the_model_does_not_see() {
    let (world, server, session) = with(&["looper"], "");
    let mut events = server.events();
    let told = act(&world, &session, "call-id").ok();
    assert_eq!(told, format!("Some({})", events.wait_for("session.tool-started")["call_id"]));
    assert_eq!(session.command("/looper call-id"), "None");
    act(&world, &session, "progress Halfway").ok();
    assert_eq!(events.wait_for("session.tool-output")["text"], "Halfway");
    assert!(!last_request(&world).mentions("Halfway"));
    assert_contains(session.send("/looper progress Halfway").body, "only a tool");
}

#[test]
fn a_tool_shows_the_model_an_image_unless_it_is_none() {
    let (world, _server, session) = with(&["looper"], "");
    assert_contains(act(&world, &session, "image not one").error(), "not a PNG");
    act(&world, &session, "image").ok();
    let request = last_request(&world);
    let images = Vec::from_iter(request.messages.iter().flat_map(|it| &it.images));
    assert!(matches!(images[..], [only] if only.starts_with("data:image/gif;")), "{images:?}");
}

#[test]
fn a_tool_ends_the_turn_after_its_step_unless_it_fails() {
    let (world, server, session) = with(&["looper"], "");
    let mut events = server.events();
    let ending = Reply::call("looper", json!({ "act": "end-turn say Done" }));
    world.model.push(ending.and_call("write", writing("b.txt")));
    session.ask("Go");
    assert_eq!(events.wait_for("session.turn-ended")["turn"]["outcome"], "completed");
    assert_eq!((world.model.request_count(), world.read("b.txt").is_some()), (1, true));
    act(&world, &session, "end-turn fail Not yet").error();
    assert_eq!(world.model.request_count(), 3);
}

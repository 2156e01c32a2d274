//! A model that does as it is told, for a user who approves nothing.

use sideroom_test_support::*;

/// A message that is a JSON list of `[tool, arguments]` gets those calls, in one step. The model
/// waits for any job that they start.
pub fn obedient() -> World {
    let world = crate::world();
    world.model.answer_with(|request| {
        let mut unanswered = request.messages.rsplit(|message| message.role == Role::Assistant);
        let calls = unanswered.next().unwrap().iter().flat_map(|message| {
            let job = message.text.strip_prefix("Started ").and_then(|it| it.split('.').next());
            match job {
                Some(id) => vec![("job_output".into(), json!({ "id": id, "wait": 60 }))],
                None => orders_in(&message.text)
                    .filter(|_| message.role == Role::User)
                    .unwrap_or_default(),
            }
        });
        calls
            .fold(Reply::text("Done."), |reply, (tool, arguments)| reply.and_call(&tool, arguments))
    });
    world
}

fn orders_in(text: &str) -> Option<Vec<(String, Value)>> {
    text.lines().find_map(|line| serde_json::from_str(line).ok())
}

/// Gives the results of these calls, once the turn has ended.
#[track_caller]
pub fn order(session: &Session, calls: &[(&str, Value)]) -> Vec<String> {
    let mut events = session.client.events_after(session.state()["seq"].as_u64().unwrap());
    let earlier = session.texts("tool").len();
    session.send(&json!(calls).to_string()).ok();
    loop {
        let request = events.take("an approval or the turn's end", |frame| {
            let is_wanted = ["approval.requested", "session.turn-ended"].contains(&&*frame.kind);
            is_wanted && frame.data["session"] == *session.id
        });
        if events.frames.last().is_some_and(|frame| frame.kind == "session.turn-ended") {
            break;
        }
        let approval = format!("/api/approvals/{}", text(&request["id"]));
        session.client.post(&approval, json!({ "allow": false })).ok();
    }
    let results = session.texts("tool").split_off(earlier);
    assert!(results.len() >= calls.len(), "not every call was made: {}", session.state());
    results
}

/// What a command has printed last, such as the id of a session that it made.
pub fn last_word(output: &str) -> &str {
    output.rsplit(' ').next().unwrap().trim_end_matches(['.', ')'])
}

/// Opens one with `/btw`, and waits for its answer.
pub fn side_chat(server: &Server, parent: &Session, question: &str) -> Session {
    parent.command(&format!("/btw {question}"));
    let state = server.get(&format!("/api/chat/slots/{}/side", parent.id)).ok();
    let side = server.attach(&text(&state["session"]));
    side.wait_until_idle();
    side
}

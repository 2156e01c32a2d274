//! What only the Responses API has. The other files run in its format too.

use serde_json::Value;
use sideroom_api::Usage;
use sideroom_mock_model::{Format, MockModel, Reply, json};
use sideroom_models::{ErrorKind, Finish};

use crate::support::{Chat, calls, configured_model, events, model};

/// A stream that has its items only whole.
fn items(items: impl IntoIterator<Item = Value>) -> Reply {
    let done = items.into_iter().enumerate().map(
        |(at, item)| json!({"type": "response.output_item.done", "output_index": at, "item": item}),
    );
    let details = json!({"cached_tokens": 60, "cache_write_tokens": 30});
    let usage = json!({"input_tokens": 100, "input_tokens_details": details, "output_tokens": 7});
    events(done.chain([json!({"type": "response.completed", "response": {"usage": usage}})]))
}

#[tokio::test]
async fn nothing_is_stored_and_the_reasoning_is_asked_for() {
    let mock = MockModel::scripted([Reply::empty()]);
    let model = configured_model(&mock, Format::Responses, "m", "max_output_tokens = 99");
    let mut chat = Chat::new(model, "Hello");
    chat.effort = Some("low");
    chat.step().await;
    let body = mock.requests()[0].json();
    assert_eq!(
        json!([body["store"], body["include"], body["reasoning"], body["max_output_tokens"]]),
        json!([false, ["reasoning.encrypted_content"], {"effort": "low", "summary": "auto"}, 99])
    );
}

#[tokio::test]
async fn items_with_no_index_are_told_apart_by_their_ids_though_all_end_last() {
    let event =
        |state, item| json!({"type": format!("response.output_item.{state}"), "item": item});
    let delta = |of, id, text| json!({"type": format!("response.{of}.delta"), "item_id": id, "delta": text});
    let message = |text| json!({"type": "message", "id": "m", "content": [{"text": text}]});
    let call = |id, text| json!({"type": "function_call", "call_id": id, "name": "read", "arguments": text});
    let (a, b) = (r#"{"path":"a"}"#, r#"{"path":"b"}"#);
    let mock = MockModel::scripted([events([
        event("added", message("")),
        event("added", call("a", "")),
        delta("output_text", "m", "Reading."),
        event("added", call("b", "")),
        delta("function_call_arguments", "a", a),
        event("done", message("Reading.")),
        event("done", call("a", a)),
        event("done", call("b", b)),
        json!({"type": "response.completed", "response": {}}),
    ])]);
    let reply = Chat::with(&mock, Format::Responses).step().await;
    assert_eq!(
        (reply.message.text(), calls(&reply)),
        ("Reading.".into(), vec![("read", a), ("read", b)])
    );
}

#[tokio::test]
async fn items_that_were_not_streamed_arrive_and_a_phase_goes_back_to_its_model() {
    let summary = ["One", "Two"].map(|text| json!({"type": "summary_text", "text": text}));
    let mock = MockModel::answering(|_| Reply::empty());
    mock.push(items([
        json!({"type": "reasoning", "id": "rs_0", "summary": summary}),
        json!({"type": "novelty", "content": 1}),
        json!({"type": "message", "phase": "commentary", "content": [{"text": "Looking."}]}),
        json!({"type": "function_call", "call_id": "a", "name": "read", "arguments": "{}"}),
    ]));
    let mut chat = Chat::with(&mock, Format::Responses);
    let reply = chat.step().await;
    assert_eq!((&*chat.shown.thinking, &*chat.shown.text), ("One\n\nTwo", "Looking."));
    assert_eq!(calls(&reply), [("read", "{}")]);
    assert_eq!(reply.usage, Usage { input: 100, cached_input: 60, cache_written: 30, output: 7 });

    chat.resume();
    for (name, phase) in [("m", json!("commentary")), ("other", json!(null))] {
        chat.model = model(&mock, Format::Responses, name);
        chat.try_step().await.unwrap();
        let said = &mock.requests().pop().unwrap().json()["input"][1];
        assert_eq!((&said["content"], &said["phase"]), (&json!("Looking."), &phase));
    }
}

#[tokio::test]
async fn a_refusal_in_a_completed_response_is_not_an_answer() {
    let refusal = json!({"type": "message", "content": [{"type": "refusal", "refusal": "No"}]});
    let mock = MockModel::scripted([items([refusal])]);
    let reply = Chat::with(&mock, Format::Responses).step().await;
    assert_eq!((reply.finish, &*reply.message.text()), (Finish::Refused, "No"));
}

#[tokio::test]
async fn a_failed_response_that_will_not_pass_is_not_retried() {
    for code in ["invalid_prompt", "bio_policy", "image_too_large", "data_residency_mismatch"] {
        let mock = MockModel::scripted([Reply::empty().failing_with(code, "No")]);
        let error = Chat::with(&mock, Format::Responses).try_step().await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Rejected, "{code}");
    }
}

#[tokio::test]
async fn a_model_that_cannot_summarise_or_encrypt_is_asked_only_once() {
    for refusal in [
        "Your organization must be verified to generate reasoning summaries.",
        "Encrypted content is not supported with this model.",
    ] {
        let mock = MockModel::scripted([
            Reply::error(400, refusal),
            Reply::call("read", "{}"),
            Reply::empty(),
        ]);
        let mut chat = Chat::with(&mock, Format::Responses);
        chat.effort = Some("low");
        chat.step().await;
        chat.step().await;
        for body in mock.requests()[1..].iter().map(|request| request.json()) {
            assert_eq!(
                (body.get("include"), &body["reasoning"]),
                (None, &json!({"effort": "low"}))
            );
        }
    }
}

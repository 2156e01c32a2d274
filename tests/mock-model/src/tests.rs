//! Other tests rely on the mock to refuse, so each refusal is shown to happen.

use axum::http::HeaderMap;
use serde_json::{Value, json};

use crate::reply::Usage;
use crate::{Format, KEY, MockModel, Reply};

fn send(mock: &MockModel, format: Format, model: &str, messages: Value) -> Option<Usage> {
    let headers = [
        ("content-type", "application/json"),
        ("anthropic-version", "2023-06-01"),
        ("x-api-key", KEY),
        ("authorization", &format!("Bearer {KEY}")),
    ];
    let headers: HeaderMap =
        headers.iter().map(|(name, it)| (name.parse().unwrap(), it.parse().unwrap())).collect();
    let body = match format {
        Format::Responses => {
            json!({"model": model, "stream": true, "store": false, "input": items(messages)})
        }
        _ => json!({"model": model, "stream": true, "max_tokens": 1, "messages": messages}),
    };
    mock.state.reply(format, &headers, body.to_string().into()).1.usage
}

fn items(mut messages: Value) -> Value {
    for item in messages.as_array_mut().unwrap() {
        item.as_object_mut().unwrap().entry("type").or_insert(json!("message"));
    }
    messages
}

#[track_caller]
fn assert_refused(mock: &MockModel, reason: &str) {
    let problems = mock.take_problems();
    assert!(matches!(&*problems, [it] if it.contains(reason)), "{reason}: {problems:?}");
}

fn user() -> Value {
    json!({"role": "user", "content": "Hello"})
}

fn call(format: Format, id: &str) -> Value {
    match format {
        Format::OpenAi => json!({"role": "assistant", "tool_calls": [
            {"type": "function", "id": id, "function": {"name": "read", "arguments": "{}"}},
        ]}),
        Format::Anthropic => json!({"role": "assistant", "content": [
            {"type": "tool_use", "id": id, "name": "read", "input": {}},
        ]}),
        Format::Responses => {
            json!({"type": "function_call", "call_id": id, "name": "read", "arguments": "{}"})
        }
    }
}

fn result(format: Format, id: &str) -> Value {
    match format {
        Format::OpenAi => json!({"role": "tool", "tool_call_id": id, "content": "ok"}),
        Format::Anthropic => json!({"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": id, "content": "ok"},
        ]}),
        Format::Responses => json!({"type": "function_call_output", "call_id": id, "output": "ok"}),
    }
}

#[test]
fn each_call_needs_exactly_one_result() {
    for format in Format::ALL {
        let mock = MockModel::answering(|_| Reply::empty());
        let (call, result) = (|id| call(format, id), |id| result(format, id));
        for (messages, reason) in [
            (json!([user(), call("a")]), "have no result"),
            (json!([user(), call("a"), user(), call("b"), result("b")]), "have no result before"),
            (json!([user(), call("a"), result("b")]), "awaits no result"),
            (json!([user(), call("a"), result("a"), result("a")]), "result"),
            (json!([user(), call("a"), result("a"), call("a"), result("a")]), "used twice"),
            (json!([user(), {"role": "assistant", "content": "Hi"}]), "must end with"),
            (json!([{"role": "user", "content": " "}]), "empty"),
        ] {
            send(&mock, format, "m", messages);
            assert_refused(&mock, reason);
        }
        send(&mock, format, "m", json!([user(), call("a"), result("a")]));
        assert_eq!(mock.wait_for_request(0).results(), ["ok"]);
    }
}

#[test]
fn each_format_has_its_own_rule_for_call_ids() {
    let mock = MockModel::start();
    for (format, id, reason) in [
        (Format::OpenAi, &*"a".repeat(41), "over 40"),
        (Format::Anthropic, "read:0", "illegal"),
        (Format::Responses, &"a".repeat(65), "over 64"),
    ] {
        send(&mock, format, "m", json!([user(), call(format, id), result(format, id)]));
        assert_refused(&mock, reason);
    }
}

#[test]
fn reasoning_must_go_back_to_its_model_and_to_no_other() {
    let format = Format::OpenAi;
    let mock =
        MockModel::scripted([Reply::thinking("Hm").and_call("read", "{}").with_call_id("a")]);
    send(&mock, format, "m", json!([user()]));
    let mut reply = call(format, "a");
    send(&mock, format, "m", json!([user(), reply, result(format, "a")]));
    assert_refused(&mock, "must be passed back");
    reply["reasoning_content"] = json!("Hm");
    send(&mock, format, "other", json!([user(), reply, result(format, "a")]));
    assert_refused(&mock, "did not write");
}

#[test]
fn a_wrong_signature_is_refused() {
    let mock = MockModel::start();
    let reply = json!({"role": "assistant", "content": [
        {"type": "thinking", "thinking": "Hm", "signature": "signed-0"},
        {"type": "text", "text": "Hi"},
    ]});
    send(&mock, Format::Anthropic, "m", json!([user(), reply, user()]));
    assert_refused(&mock, "did not sign");
}

#[test]
fn reasoning_items_need_their_own_encryption_and_a_following_item() {
    let (mock, format) = (MockModel::start(), Format::Responses);
    let reasoning =
        json!({"type": "reasoning", "id": "rs_0", "summary": [], "encrypted_content": "x:Hm"});
    send(&mock, format, "m", json!([user(), reasoning, call(format, "a"), result(format, "a")]));
    assert_refused(&mock, "could not be verified");
    send(&mock, format, "m", json!([user(), reasoning, user()]));
    assert_refused(&mock, "following item");
}

#[test]
fn a_fifth_cache_marker_is_refused() {
    let mock = MockModel::start();
    let marked = json!({"type": "text", "text": "Hi", "cache_control": {"type": "ephemeral"}});
    send(&mock, Format::Anthropic, "m", json!([{"role": "user", "content": vec![marked; 5]}]));
    assert_refused(&mock, "at most 4");
}

#[test]
fn the_cache_looks_back_twenty_blocks_counting_the_marked_one() {
    let mock = MockModel::answering(|_| Reply::empty());
    let cached = |model, blocks| {
        let mut content = vec![json!({"type": "text", "text": "Hi"}); blocks];
        content[blocks - 1]["cache_control"] = json!({"type": "ephemeral"});
        let messages = json!([{"role": "user", "content": content}]);
        send(&mock, Format::Anthropic, model, messages).is_some_and(|it| it.cached_input > 0)
    };
    let hits = [cached("m", 1), cached("m", 20), cached("m", 40), cached("other", 40)];
    assert_eq!(hits, [false, true, false, false]);
}

#[test]
#[should_panic(expected = "no reply is left")]
fn a_refusal_that_nobody_took_fails_the_test() {
    send(&MockModel::start(), Format::OpenAi, "m", json!([user()]));
}

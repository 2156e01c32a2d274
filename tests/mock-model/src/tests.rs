//! Other tests rely on the mock to refuse, so each refusal is shown to happen.

use axum::http::HeaderMap;
use serde_json::{Value, json};

use crate::{Format, KEY, MockModel, Reply};

fn send(mock: &MockModel, format: Format, model: &str, messages: Value) {
    let headers = [
        ("content-type", "application/json"),
        ("anthropic-version", "2023-06-01"),
        ("x-api-key", KEY),
        ("authorization", &format!("Bearer {KEY}")),
    ];
    let headers: HeaderMap =
        headers.iter().map(|(name, it)| (name.parse().unwrap(), it.parse().unwrap())).collect();
    let body = json!({"model": model, "stream": true, "max_tokens": 1, "messages": messages});
    drop(mock.state.reply(format, headers, body.to_string().into()));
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
    }
}

fn result(format: Format, id: &str) -> Value {
    match format {
        Format::OpenAi => json!({"role": "tool", "tool_call_id": id, "content": "ok"}),
        Format::Anthropic => json!({"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": id, "content": "ok"},
        ]}),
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
    for (format, id, reason) in
        [(Format::OpenAi, &*"a".repeat(41), "over 40"), (Format::Anthropic, "read:0", "illegal")]
    {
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
#[should_panic(expected = "no reply is left")]
fn a_refusal_that_nobody_took_fails_the_test() {
    send(&MockModel::start(), Format::OpenAi, "m", json!([user()]));
}

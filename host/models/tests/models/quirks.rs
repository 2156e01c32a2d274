//! What particular providers do with chat completions.

use std::io::{Read, Write};
use std::time::Duration;

use futures_util::future::join_all;
use sideroom_mock_model::{Format, MockModel, Reply, json};
use sideroom_models::Finish;

use crate::support::{Chat, calls, configured_model, deltas, events, models};

fn ending(choice: serde_json::Value) -> Reply {
    events([json!({"choices": [{"delta": {"content": "Half"}}]}), json!({"choices": [choice]})])
}

fn refusing(status: u16, error: serde_json::Value) -> Reply {
    Reply::raw(status, "application/json", json!({ "error": error }).to_string())
}

#[tokio::test]
async fn a_reply_that_failed_is_tried_again_and_else_fails_with_the_reason() {
    let groq = json!({"message": "Failed to call a function", "type": "invalid_request_error", "code": "tool_use_failed"});
    let cases = [
        (ending(json!({"finish_reason": "network_error"})), "network_error"),
        (
            ending(json!({"finish_reason": "function_call_filter: MALFORMED_FUNCTION_CALL"})),
            "MALFORMED",
        ),
        (
            ending(
                json!({"finish_reason": "stop", "native_finish_reason": "MALFORMED_FUNCTION_CALL"}),
            ),
            "MALFORMED",
        ),
        (refusing(400, groq.clone()), "Failed to call"),
        (events([json!({ "error": groq })]), "Failed to call"),
        (Reply::thinking("Hm"), "no answer"),
    ];
    join_all(cases.into_iter().map(async |(failure, reason)| {
        let mock =
            MockModel::scripted([failure.clone(), Reply::text("Whole"), failure.clone(), failure]);
        let mut chat =
            Chat::new(configured_model(&mock, Format::OpenAi, "m", "retries = 1"), "Hello");
        assert_eq!(chat.step().await.message.text(), "Whole");
        chat.say("Again");
        let error = chat.try_step().await.unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }))
    .await;
}

#[tokio::test]
async fn each_word_for_a_refusal_is_one() {
    for reason in
        ["SAFETY", "content_filter: PROHIBITED_CONTENT", "content_filter: LANGUAGE", "refusal"]
    {
        let mock = MockModel::scripted([ending(json!({ "finish_reason": reason }))]);
        assert_eq!(
            Chat::with(&mock, Format::OpenAi).step().await.finish,
            Finish::Refused,
            "{reason}"
        );
    }
}

#[tokio::test]
async fn a_wait_in_the_body_or_in_the_stream_is_kept() {
    let details =
        json!([{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.25s"}]);
    let in_stream =
        json!({"error": {"code": "rate_limit_exceeded", "message": "Please try again in 125ms."}});
    for (failure, millis) in [
        (refusing(429, json!({"code": 429, "message": "Quota exceeded", "details": details})), 250),
        (events([in_stream]), 125),
        (Reply::error(429, "Please retry after 0.5 seconds."), 500),
    ] {
        let mock = MockModel::scripted([failure, Reply::text("Whole")]);
        let mut chat = Chat::with(&mock, Format::OpenAi);
        chat.step().await;
        assert_eq!(chat.shown.retries[0].1, Duration::from_millis(millis));
    }
    let mock = MockModel::scripted([Reply::error(429, "Please try again in 7m12.5s. Need more?")]);
    let error = Chat::with(&mock, Format::OpenAi).try_step().await.unwrap_err().to_string();
    assert!(error.contains("Try again in 432 s"), "{error}");
}

/// Answers one request with these pieces of a stream, and then stops listening.
fn serve_once(pieces: impl Iterator<Item = &'static str> + Send + 'static) -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        drop(listener);
        let (mut request, mut byte) = (Vec::new(), [0]);
        while !request.ends_with(b"\"}]}") {
            stream.read_exact(&mut byte).unwrap();
            request.extend(byte);
        }
        let head =
            "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: text/event-stream\r\n\r\n";
        for piece in [head].into_iter().chain(pieces) {
            if stream.write_all(piece.as_bytes()).is_err() {
                return;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    });
    url
}

fn chat_at(url: &str, table: &str) -> Chat {
    let mut chat =
        Chat::new(models(table, &[("OPENAI_BASE_URL", url)]).resolve("openai/m").unwrap(), "Hello");
    chat.prompt = sideroom_models::Cached::new(Default::default());
    chat
}

#[tokio::test]
async fn a_server_that_has_answered_before_gets_every_retry_when_it_is_unreachable() {
    let answer = "data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"}}]}\n\ndata: [DONE]\n\n";
    let mut chat = chat_at(&serve_once([answer].into_iter()), "[openai]\nretries = 3");
    // It has no finish reason, but ends in due form.
    assert_eq!(chat.step().await.message.text(), "Hi");
    chat.say("Again");
    chat.try_step().await.unwrap_err();
    assert_eq!(chat.shown.retries.len(), 3);
}

#[tokio::test]
async fn keep_alive_comments_alone_are_a_stall() {
    let url = serve_once(std::iter::repeat(": OPENROUTER PROCESSING\n\n"));
    let mut chat = chat_at(&url, "[openai]\nretries = 0\nstall_timeout_ms = 300");
    assert!(chat.try_step().await.unwrap_err().to_string().contains("stall_timeout_ms"));
}

#[tokio::test]
async fn half_a_call_is_no_answer_even_if_the_stream_ends_in_due_form() {
    let half = json!({"choices": [{"delta": {"tool_calls": [{"id": "a", "function": {"name": "read", "arguments": "{\"pa"}}]}}]});
    let cut = Reply::raw(200, "text/event-stream", format!("data: {half}\n\ndata: [DONE]\n\n"));
    let mock = MockModel::scripted([cut, Reply::text("Whole")]);
    assert_eq!(Chat::with(&mock, Format::OpenAi).step().await.message.text(), "Whole");
}

#[tokio::test]
async fn content_may_be_a_list_whose_thinking_is_not_sent_back() {
    let text = |text: &str| json!({"type": "text", "text": text});
    let thought = json!({"content": [{"type": "thinking", "thinking": [text("Hm")]}]});
    let reply = deltas([thought, json!({"content": [text("Hel")]}), json!({"content": "lo"})]);
    let mock = MockModel::scripted([reply, Reply::text("Fine")]);
    let mut chat = Chat::with(&mock, Format::OpenAi);
    assert_eq!(chat.step().await.message.text(), "Hello");
    assert_eq!(chat.shown.thinking, "Hm");
    chat.say("Again");
    chat.step().await;
    assert_eq!(
        mock.requests()[1].json()["messages"][2],
        json!({"role": "assistant", "content": "Hello"})
    );
}

#[tokio::test]
async fn reasoning_details_go_back_whole_after_a_restart() {
    let piece = |text: &str, signature: Option<&str>| json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": text, "signature": signature}]});
    let sealed = json!({"type": "reasoning.encrypted", "id": "a", "data": "c2VhbA=="});
    let call = json!({"id": "a", "function": {"name": "read", "arguments": "{}"}});
    let last = json!({"reasoning_details": [sealed], "tool_calls": [call]});
    let mock = MockModel::scripted([
        deltas([piece("H", None), piece("m", Some("s")), last]),
        Reply::text("Fine"),
    ]);
    let mut chat = Chat::with(&mock, Format::OpenAi);
    assert_eq!(calls(&chat.step().await), [("read", "{}")]);
    chat.resume();
    chat.step().await;
    let whole = &piece("Hm", Some("s"))["reasoning_details"][0];
    assert_eq!(
        mock.requests()[1].json()["messages"][2]["reasoning_details"],
        json!([whole, sealed])
    );
}

#[tokio::test]
async fn a_server_that_wants_the_output_limits_new_name_gets_it_from_then_on() {
    let refusal = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
    let mock =
        MockModel::scripted([Reply::error(400, refusal), Reply::text("One"), Reply::text("Two")]);
    let mut chat =
        Chat::new(configured_model(&mock, Format::OpenAi, "m", "max_output_tokens = 9"), "Hello");
    chat.step().await;
    chat.say("Again");
    chat.step().await;
    let sent = mock
        .requests()
        .into_iter()
        .map(|it| it.json())
        .map(|it| json!([it["max_tokens"], it["max_completion_tokens"]]));
    assert_eq!(json!(Vec::from_iter(sent)), json!([[9, null], [null, 9], [null, 9]]));
}

use std::time::Duration;

use futures_util::future::join_all;
use sideroom_mock_model::{Format, Gate, KEY, MockModel, Reply, json};
use sideroom_models::ErrorKind;

use crate::support::{Chat, configured_model, models};

fn in_each_format<T: Clone>(cases: impl IntoIterator<Item = T>) -> Vec<(Format, T)> {
    cases.into_iter().flat_map(|case| Format::ALL.map(|format| (format, case.clone()))).collect()
}

#[tokio::test]
async fn what_may_pass_is_retried_and_the_text_starts_again() {
    let half = || Reply::text("Half").and_call("read", "{}");
    let cases = in_each_format([
        Reply::error(429, "Slow down"),
        Reply::error(500, "Oops"),
        Reply::error(529, "Overloaded"),
        half().truncated(),
        half().disconnected(),
        half().failing_with("overloaded_error", "Overloaded"),
        Reply::raw(200, "text/event-stream", "data: [DONE]\n\n"),
        Reply::raw(200, "text/event-stream", "data: {\"choi\n\n"),
    ]);
    join_all(cases.into_iter().map(async |(format, failure)| {
        let mock = MockModel::scripted([failure, Reply::text("Whole")]);
        let mut chat = Chat::with(&mock, format);
        let reply = chat.step().await;
        assert_eq!((&*reply.message.text(), reply.message.parts.len()), ("Whole", 1));
        assert_eq!((&*chat.shown.text, chat.shown.retries.len()), ("Whole", 1));
        assert_eq!(mock.requests()[0].body, mock.requests()[1].body);
    }))
    .await;
}

#[tokio::test]
async fn a_stream_with_no_finish_reason_is_never_an_answer() {
    for format in Format::ALL {
        let mock = MockModel::scripted([Reply::text("Half").truncated()]);
        let mut chat = Chat::new(configured_model(&mock, format, "m", "retries = 0"), "Hello");
        let error = chat.try_step().await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        assert!(error.to_string().contains("no finish reason"), "{error}");
    }
}

#[tokio::test]
async fn retry_after_sets_the_wait_and_the_retries_run_out() {
    let mock = MockModel::answering(|_| Reply::error(429, "Slow").with_header("retry-after", 0));
    let mut chat = Chat::with(&mock, Format::OpenAi);
    assert_eq!(chat.try_step().await.unwrap_err().kind(), ErrorKind::RateLimited);
    let expected = [1, 2, 3, 4].map(|attempt| (attempt, Duration::ZERO, "HTTP 429: Slow".into()));
    assert_eq!(chat.shown.retries, expected);
    assert_eq!(mock.request_count(), 5);
}

#[tokio::test]
async fn what_will_not_pass_fails_at_once_with_its_fix() {
    use ErrorKind::*;
    let raw =
        |status, body: serde_json::Value| Reply::raw(status, "application/json", body.to_string());
    let llama = json!({"error": {"message": "the request exceeds the available context size"}});
    let vllm = json!({"object": "error", "message": "This model's maximum context length is 9"});
    let capped = json!({"error": {"details": {"error_code": "enforced_spend_limit_reached"}}});
    let gemini = json!([{"error": {"code": 400, "message": "No such field"}}]);
    let level = json!({"error": {"message": "Unsupported value", "param": "reasoning.effort"}});
    for (format, (reply, kind, fix)) in in_each_format([
        (Reply::context_overflow(), ContextOverflow, "larger context window"),
        (raw(500, llama), ContextOverflow, "context size"),
        (raw(400, vllm), ContextOverflow, "context length is 9"),
        (Reply::raw(413, "text/plain", ""), ContextOverflow, "HTTP 413. Start"),
        (Reply::error(401, "Bad key"), Unauthorized, "_API_KEY"),
        (raw(404, json!({"error": "no such model"})), Setup, "no such model. Check the model"),
        (Reply::raw(200, "text/html", "<p>Sign in"), Setup, "base_url"),
        (Reply::raw(307, "text/plain", "").with_header("location", "/v1/messages"), Setup, "307"),
        (Reply::error(400, "No tools here"), Rejected, "No tools here"),
        (Reply::empty().failing_with("invalid_request_error", "Bad"), Rejected, "Bad"),
        (Reply::coded_error(429, "insufficient_quota", "Empty"), Rejected, "Add credit"),
        (Reply::error(400, "Your credit balance is too low"), Rejected, "Add credit"),
        (raw(400, level), Rejected, "/effort default"),
        (Reply::error(400, r#""thinking.type.disabled" is not supported"#), Rejected, "/effort"),
        (raw(429, capped), Rejected, "spending limit"),
        (raw(400, gemini), Rejected, "HTTP 400: No such field. Check"),
        (Reply::empty().failing_with("authentication_error", "Bad key"), Unauthorized, "_API_KEY"),
        (Reply::error(500, "Broken").with_header("x-should-retry", false), Unavailable, "Broken"),
        (Reply::error(429, "Slow").with_header("retry-after", 3600), RateLimited, "in 3600 s"),
    ]) {
        let mock = MockModel::scripted([reply]);
        let error = Chat::with(&mock, format).try_step().await.unwrap_err();
        let text = error.to_string().to_lowercase();
        assert!(error.kind() == kind && text.contains(&fix.to_lowercase()), "{error:?}");
        assert_eq!(mock.request_count(), 1);
    }
}

#[tokio::test]
async fn a_servers_words_come_as_one_short_line_without_the_key() {
    let words = format!("\x1b[2J\r\nBad key {KEY} {}", "长".repeat(5000));
    let mock =
        MockModel::answering(move |_| Reply::error(500, &*words).with_header("retry-after", 0));
    let url = format!("{}?token=secret", mock.base_url());
    let table = format!("base_url = '{url}'");
    let mut chat = Chat::new(configured_model(&mock, Format::OpenAi, "m", &table), "Hello");
    let error = chat.try_step().await.unwrap_err().to_string();
    for text in [&error, &chat.shown.retries[0].2] {
        assert!(text.contains("Bad key [key]") && !text.contains("secret"), "{text}");
        assert!(text.len() < 1000 && !text.contains(char::is_control), "{text}");
    }
}

#[tokio::test]
async fn a_stalled_server_times_out() {
    let gate = Gate::new();
    let cases =
        in_each_format([Reply::empty().held_by(&gate), Reply::text("Half").and_gate(&gate)]);
    join_all(cases.into_iter().map(async |(format, stall)| {
        let mock = MockModel::answering(move |_| stall.clone());
        let model = configured_model(&mock, format, "m", "stall_timeout_ms = 100");
        let mut chat = Chat::new(model, "Hello");
        let error = chat.try_step().await.unwrap_err();
        assert!(error.to_string().contains("stall_timeout_ms"), "{error}");
        assert_eq!(chat.shown.retries.len(), 1);
    }))
    .await;
}

#[tokio::test]
async fn an_unreachable_server_is_named_with_the_setting_to_check() {
    // Bound, so that nobody else has the port, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/v1", socket.local_addr().unwrap());
    let model = models("", &[("OPENAI_BASE_URL", &url)]).resolve("openai/m").unwrap();
    let error = Chat::new(model, "Hello").try_step().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unreachable);
    let text = error.to_string();
    assert!(text.contains(&url) && text.contains("OPENAI_BASE_URL"), "{text}");
}

use serde_json::Value;
use sideroom_mock_model::{Format, MockModel, Reply, json};
use sideroom_models::ErrorKind;

use crate::support::{Chat, configured_model, events};

async fn kind_of(format: Format, reply: Reply) -> ErrorKind {
    let mock = MockModel::scripted([reply]);
    let mut chat = Chat::new(configured_model(&mock, format, "m", "retries = 0"), "Hello");
    chat.try_step().await.unwrap_err().kind()
}

#[tokio::test]
async fn each_servers_wording_is_known_in_a_response_and_in_a_stream() {
    for message in [
        "prompt is too long: 9 tokens > 8 maximum",
        "input length and `max_tokens` exceed context limit: 9 + 9 > 8",
        "Your input exceeds the context window of this model",
        "Input is too long for requested model.",
        "The input token count (9) exceeds the maximum number of tokens allowed (8)",
        "This model's maximum prompt length is 8 but the request contains 9 tokens",
        "Please reduce the length of the messages or completion",
        "Input length 9 exceeds the maximum allowed input length of 8 tokens.",
        "The decoder prompt (length 9) is longer than the maximum model length of 8.",
        "prompt token count of 9 exceeds the limit of 8",
        "Your request exceeded model token limit: 8",
        "Prompt too long",
        "Prompt exceeds max length",
        "Range of input length should be [1, 8]",
    ] {
        for format in Format::ALL {
            for reply in [Reply::error(400, message), Reply::empty().failing_with("error", message)]
            {
                assert_eq!(kind_of(format, reply).await, ErrorKind::ContextOverflow, "{message}");
            }
        }
    }
}

#[tokio::test]
async fn an_overflow_is_known_in_a_finish_reason_or_a_wrapped_error() {
    let chat = |reason| events([json!({"choices": [{"finish_reason": reason}]})]);
    let document = |body: Value| Reply::raw(400, "application/json", body.to_string());
    let stop = json!({"stop_reason": "model_context_window_exceeded"});
    let error = json!({"code": "context_length_exceeded", "message": "No"});
    let routed =
        json!({"message": "Provider returned error", "metadata": {"raw": error.to_string()}});
    for (at, (format, reply)) in [
        (Format::Anthropic, events([json!({"type": "message_delta", "delta": stop})])),
        (Format::OpenAi, chat("model_length")),
        (Format::OpenAi, chat("model_context_window_exceeded")),
        (Format::OpenAi, document(json!([{"error": error}]))),
        (Format::OpenAi, document(json!({"error": routed}))),
        (Format::Responses, events([json!({"type": "error", "error": error})])),
        (Format::Responses, events([json!({"type": "error", "code": error["code"]})])),
        (Format::Responses, events([json!({"error": error})])),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(kind_of(format, reply).await, ErrorKind::ContextOverflow, "case {at}");
    }
}

#[tokio::test]
async fn a_rate_limit_that_speaks_of_length_is_no_overflow() {
    let message = "Too many tokens a minute: wait, or reduce the length of the messages";
    for reply in
        [Reply::error(429, message), Reply::empty().failing_with("rate_limit_exceeded", message)]
    {
        assert_eq!(kind_of(Format::Responses, reply).await, ErrorKind::RateLimited);
    }
}

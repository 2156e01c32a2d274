use sideroom_api::{Message, Role};
use sideroom_mock_model::{Format, MockModel, Reply, json};

use crate::support::{Chat, deltas, model};

fn thinking_sent(mock: &MockModel) -> Vec<String> {
    let requests = mock.requests();
    requests.iter().map(|it| it.messages.iter().map(|it| &*it.thinking).collect()).collect()
}

#[tokio::test]
async fn thinking_goes_back_to_its_model_after_a_resume_and_to_no_other() {
    for (format, sent) in [
        (Format::OpenAi, "Hm"),
        (Format::Anthropic, "Hm[hidden]"),
        (Format::Responses, "Hm[hidden]"),
    ] {
        let mock = MockModel::answering(|_| Reply::text("Done."));
        mock.push(Reply::thinking("Hm").and_redacted_thinking("[hidden]").and_call("read", "{}"));
        let mut chat = Chat::with(&mock, format);
        chat.step().await;
        assert_eq!(chat.shown.thinking, "Hm");
        chat.resume();
        chat.try_step().await.unwrap();
        for other in Format::ALL {
            chat.model = model(&mock, other, "other");
            chat.try_step().await.unwrap();
        }
        chat.model = model(&mock, format, "m");
        chat.try_step().await.unwrap();
        assert_eq!(thinking_sent(&mock), ["", sent, "", "", "", sent]);
    }
}

#[tokio::test]
async fn half_a_signature_is_not_replayed() {
    for format in [Format::Anthropic, Format::Responses] {
        let first =
            Reply::thinking("Whole").and_half_signed_thinking("Half").and_call("read", "{}");
        let mock = MockModel::scripted([first, Reply::empty()]);
        let mut chat = Chat::with(&mock, format);
        chat.step().await;
        chat.step().await;
        assert_eq!(thinking_sent(&mock), ["", "Whole"]);
    }
}

#[tokio::test]
async fn thinking_goes_back_under_the_name_that_it_came_by() {
    let first = deltas([json!({"reasoning": "Hm"}), json!({"content": "Hi"})]);
    let mock = MockModel::scripted([first, Reply::empty()]);
    let mut chat = Chat::with(&mock, Format::OpenAi);
    chat.step().await;
    chat.say("More");
    chat.step().await;
    assert_eq!(
        mock.requests()[1].json()["messages"][2],
        json!({"role": "assistant", "content": "Hi", "reasoning": "Hm"})
    );
}

#[tokio::test]
async fn thinking_that_is_refused_is_left_out_from_then_on() {
    for (format, status, refusal) in [
        (Format::Anthropic, 400, "messages.1.content.0: Invalid `signature` in `thinking` block"),
        (Format::Responses, 400, "The encrypted content gAAA could not be verified."),
        (Format::Responses, 404, "Item with id 'rs_0' not found."),
    ] {
        let mock = MockModel::scripted([
            Reply::thinking("Old").and_call("read", "{}"),
            Reply::error(status, refusal),
            Reply::thinking("New").and_call("read", "{}"),
            Reply::empty(),
        ]);
        let mut chat = Chat::with(&mock, format);
        for _ in 0..3 {
            chat.step().await;
        }
        assert_eq!(thinking_sent(&mock), ["", "Old", "", "New"]);
    }
}

#[tokio::test]
async fn a_server_that_wants_reasoning_on_every_reply_gets_an_empty_one_and_one_more_try() {
    let refusal = Reply::error(400, "The `reasoning_content` must be passed back to the API.");
    let mock = MockModel::scripted([refusal.clone(), refusal]);
    let mut chat = Chat::with(&mock, Format::OpenAi);
    chat.push(Message::from_text(Role::Assistant, "From another model"));
    chat.say("More");
    chat.try_step().await.unwrap_err();
    let requests = mock.requests();
    let sent = requests.iter().map(|it| it.json()["messages"][2]["reasoning_content"].clone());
    assert_eq!(sent.collect::<Vec<_>>(), [json!(null), json!("")]);
}

#[tokio::test]
async fn a_signature_on_a_call_goes_back_on_that_call_and_to_no_other_model() {
    let signed = json!({"google": {"thought_signature": "c2ln"}});
    let function = json!({"name": "read", "arguments": "{}"});
    let first = json!({"id": "a", "function": function, "extra_content": signed});
    let reply = deltas([json!({"tool_calls": [first, {"id": "b", "function": function}]})]);
    let mock = MockModel::scripted([reply, Reply::empty(), Reply::empty()]);
    let mut chat = Chat::with(&mock, Format::OpenAi);
    chat.step().await;
    chat.resume();
    for (name, expected) in [("m", signed), ("other", json!(null))] {
        chat.model = model(&mock, Format::OpenAi, name);
        chat.try_step().await.unwrap();
        let calls = mock.requests().pop().unwrap().json()["messages"][2]["tool_calls"].take();
        assert_eq!([0, 1].map(|at| &calls[at]["extra_content"]), [&expected, &json!(null)]);
    }
}

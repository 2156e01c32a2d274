use sideroom_api::{Message, Part, Role, ToolCall, ToolResult};
use sideroom_mock_model::{self as mock, Format, MockModel, Reply, json};
use sideroom_models::{Cached, Prompt};

use crate::support::{Chat, model, tool};

#[tokio::test]
async fn a_fork_starts_with_its_parents_bytes_also_after_a_restart() {
    for format in Format::ALL {
        let mock = MockModel::answering(|_| {
            Reply::thinking("Hm").and_call("read", "{}").and_call("read", r#"{"b": 1, "a": 2}"#)
        });
        let mut chat = Chat::with(&mock, format);
        chat.effort = Some("high");
        chat.step().await;
        chat.try_step().await.unwrap();
        chat.resume();
        chat.push(Message::from_text(Role::Notice, "The above is reference."));
        chat.try_step().await.unwrap();
        chat.say("Why?");
        chat.try_step().await.unwrap();

        let requests = mock.requests();
        assert!(requests.windows(2).all(|pair| pair[1].extends(&pair[0])), "{requests:#?}");
        assert_eq!(
            requests[3].texts(mock::Role::User),
            ["Hello", "The above is reference.", "Why?"]
        );
        assert_eq!(requests[3].effort.as_deref(), Some("high"));
    }
}

#[tokio::test]
async fn empty_text_anywhere_leaves_the_next_request_acceptable() {
    for format in Format::ALL {
        let mock = MockModel::scripted([
            Reply::text(""),
            Reply::text(" \n"),
            Reply::thinking("Only a thought").at_output_limit(),
            Reply::text("\n").and_call("read", "{}").with_call_id("a"),
            Reply::text("Fine."),
        ]);
        let mut chat = Chat::with(&mock, format);
        chat.prompt = Cached::new(Prompt::default());
        for _ in 0..3 {
            chat.step().await;
            chat.say(" ");
        }
        let reply = chat.try_step().await.unwrap();
        chat.push(reply.message);
        let result = ToolResult { call_id: "a".into(), text: String::new(), is_error: true };
        chat.push(Message::from_result(result));
        assert_eq!(chat.step().await.message.text(), "Fine.");
    }
}

#[tokio::test]
async fn any_call_that_one_provider_wrote_is_accepted_by_each() {
    let long = "x".repeat(100);
    let mock = MockModel::answering(|_| Reply::text("Fine."));
    let mut chat = Chat::with(&mock, Format::OpenAi);
    for (id, name, arguments) in [
        ("functions.read:0", "functions.read", "[]"),
        ("functions.read.0", "", "null"),
        (&format!("{long}1"), &long, r#"{"text": "\ud800"}"#),
        (&format!("{long}2"), "读", &"[".repeat(10_000)),
        ("编号", "read", " {\n\"path\": \"a\"\n} "),
    ] {
        let call = ToolCall { id: id.into(), name: name.into(), arguments: arguments.into() };
        chat.push(Message {
            role: Role::Assistant,
            parts: vec![Part::ToolCall(call)],
            model: None,
        });
        let result = ToolResult { call_id: id.into(), text: "ok".into(), is_error: false };
        chat.push(Message::from_result(result));
    }
    for format in Format::ALL {
        chat.model = model(&mock, format, "m");
        chat.try_step().await.unwrap();
        let request = mock.requests().pop().unwrap();
        assert_eq!(request.results().len(), 5);
        assert_eq!(request.messages[9].calls[0].arguments, json!({"path": "a"}));
    }
}

#[tokio::test]
async fn any_schema_is_sent_as_a_plain_object() {
    let ordered = r#"{"type":"object","properties":{"z":{},"a":{}}}"#;
    for format in Format::ALL {
        let mock = MockModel::scripted([Reply::empty()]);
        let mut chat = Chat::with(&mock, format);
        let case = |kind| json!({"properties": {"a": {"type": "string"}, "kind": {"const": kind}}});
        let either = json!({"properties": {"a": {}}, "oneOf": [case("x"), case("y")]});
        let tools = vec![tool("ordered", ordered), tool("bare", "{}"), tool("either", either)];
        chat.prompt = Cached::new(Prompt { system: String::new(), tools });
        chat.step().await;
        let request = &mock.requests()[0];
        assert!(String::from_utf8_lossy(&request.body).contains(ordered));
        let properties = json!({"a": {}, "kind": {"anyOf": [{"const": "x"}, {"const": "y"}]}});
        assert_eq!(request.tools[2].schema, json!({"type": "object", "properties": properties}));
    }
}

#[tokio::test]
async fn earlier_calls_are_accepted_with_no_tools_on_offer() {
    for format in Format::ALL {
        let mock = MockModel::scripted([Reply::call("read", "{}"), Reply::text("A summary.")]);
        let mut chat = Chat::with(&mock, format);
        chat.step().await;
        chat.prompt = Cached::new(Prompt::default());
        chat.say("Sum it up.");
        chat.step().await;
        let request = &mock.requests()[1];
        assert_eq!((request.json().get("tools"), request.results().len()), (None, 1));
    }
}

#[tokio::test]
async fn effort_levels_that_anthropic_lacks_map_to_its_nearest() {
    for (effort, thinking, sent) in
        [("none", "disabled", None), ("minimal", "adaptive", Some("low"))]
    {
        let mock = MockModel::scripted([Reply::empty()]);
        let mut chat = Chat::with(&mock, Format::Anthropic);
        chat.effort = Some(effort);
        chat.step().await;
        let request = &mock.requests()[0];
        assert_eq!(request.json()["thinking"]["type"], thinking);
        assert_eq!(request.effort.as_deref(), sent);
    }
}

#[tokio::test]
async fn a_server_that_takes_only_short_ids_gets_them_from_then_on() {
    let mock = MockModel::answering(|request| {
        let mut ids = request.messages.iter().filter_map(|message| message.result_of.as_ref());
        if ids.any(|id| id.len() != 9 || id.contains(|it: char| !it.is_ascii_alphanumeric())) {
            return Reply::error(
                400,
                "Tool call id was x but must be a-z, A-Z, 0-9, with a length of 9.",
            );
        }
        Reply::call("read", "{}").with_call_id("")
    });
    mock.push(Reply::call("read", "{}").with_call_id("toolu_from_elsewhere"));
    let mut chat = Chat::with(&mock, Format::Anthropic);
    chat.step().await;
    chat.model = model(&mock, Format::OpenAi, "m");
    for _ in 0..3 {
        chat.step().await;
    }
    assert_eq!(mock.request_count(), 5);
}

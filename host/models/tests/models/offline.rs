use sideroom_api::{Message, Role};

use crate::support::{Chat, calls, models};

fn chat(message: &str) -> Chat {
    Chat::new(models("", &[] as &[(&str, &str)]).resolve("offline").unwrap(), message)
}

#[tokio::test]
async fn it_says_that_it_is_scripted_and_what_it_can_do() {
    let mut chat = chat("call me later");
    let reply = chat.step().await;
    assert_eq!((calls(&reply), reply.message.text()), (vec![], chat.shown.text.clone()));
    assert!(chat.shown.text.contains("scripted") && chat.shown.text.contains("Tools here: read"));
}

#[tokio::test]
async fn it_calls_a_tool_for_each_line_and_reports_the_results() {
    let mut chat = chat("Please:\ncall read my \"notes\".md\ncall read 12\ncall other {\"n\": 1}");
    chat.push(Message::from_text(Role::Notice, "call read secret"));
    let expected = [
        ("read", r#"{"path":"my \"notes\".md"}"#),
        ("read", r#"{"path":"12"}"#),
        ("other", r#"{"n": 1}"#),
    ];
    assert_eq!(calls(&chat.step().await), expected);

    let report = chat.step().await;
    assert_eq!(calls(&report), []);
    assert!(report.message.text().ends_with("other returned:\nran {\"n\": 1}"), "{report:?}");
}

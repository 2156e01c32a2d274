//! Anthropic's prompt cache, as the reported usage shows it.

use sideroom_api::{Message, Role, Usage};
use sideroom_mock_model::{Format, MockModel, Reply};

use crate::support::Chat;

fn reads(count: usize) -> Reply {
    (0..count).fold(Reply::thinking("Hm"), |reply, _| reply.and_call("read", "{}"))
}

#[track_caller]
fn assert_hit(usage: Usage, earlier: Usage) {
    assert_eq!(usage.cached_input, earlier.input, "{usage:?}");
    assert_eq!(usage.cache_written, usage.input - earlier.input, "{usage:?}");
}

async fn side_question(parent: &Chat) -> Usage {
    let mut side = Chat::new(parent.model.clone(), "");
    side.messages = parent.messages.clone();
    side.push(Message::from_text(Role::Notice, "The above is reference."));
    side.say("Why?");
    side.step().await.usage
}

#[tokio::test]
async fn each_step_and_side_question_reads_the_whole_request_before_however_much_was_added() {
    for calls in [1, 8, 9, 10, 40] {
        for notices in [0, 1, 30] {
            let mock = MockModel::answering(move |_| reads(calls));
            let mut chat = Chat::with(&mock, Format::Anthropic);
            let mut earlier = Usage::default();
            for _ in 0..3 {
                let usage = chat.step().await.usage;
                assert_hit(usage, earlier);
                assert_hit(side_question(&chat).await, usage);
                (0..notices).for_each(|_| chat.push(Message::from_text(Role::Notice, "News")));
                earlier = usage;
            }
            let requests = mock.requests();
            assert!(requests.chunks(2).all(|pair| pair[1].extends(&pair[0])));
        }
    }
}

#[tokio::test]
async fn a_side_question_reads_the_request_that_its_parent_is_waiting_on_byte_for_byte() {
    let mock = MockModel::answering(|_| reads(2));
    let mut chat = Chat::with(&mock, Format::Anthropic);
    chat.step().await;
    let under_way = chat.try_step().await.unwrap().usage;
    assert_hit(side_question(&chat).await, under_way);
    let requests = mock.requests();
    assert!(requests[2].body.starts_with(requests[1].body.strip_suffix(b"]}").unwrap()));
}

#[tokio::test]
async fn another_history_reads_the_tools_and_system_text() {
    let mock = MockModel::answering(|_| Reply::text("Hi"));
    let mut chat = Chat::with(&mock, Format::Anthropic);
    let first = chat.step().await.usage;
    let second = Chat::new(chat.model, "A summary").step().await.usage;
    assert!((1..first.input).contains(&second.cached_input), "{second:?}");
}

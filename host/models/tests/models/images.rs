use sideroom_api::{Image, Message, Part, Role};
use sideroom_mock_model::{Format, MockModel, Reply, Request};
use sideroom_models::ErrorKind;

use crate::support::Chat;

const TOO_LARGE: &str = "messages.1.content.1.image.source.base64: image exceeds 5 MB maximum";

fn with_image(role: Role, text: &str, base64: &str) -> Message {
    let mut message = Message::from_text(role, text);
    message.parts.push(Part::Image(Image::new("image/png", base64)));
    message
}

fn images(request: &Request) -> Vec<&str> {
    let urls = request.messages.iter().flat_map(|message| &message.images);
    urls.map(|url| url.strip_prefix("data:image/png;base64,").unwrap()).collect()
}

/// Takes two images at most, and none that reads `HUGE`.
fn choosy() -> MockModel {
    MockModel::answering(|request| match images(request) {
        sent if sent.contains(&"HUGE") => Reply::error(400, TOO_LARGE),
        sent if sent.len() > 2 => Reply::error(400, "Too many images"),
        _ => Reply::text("Seen."),
    })
}

#[tokio::test]
async fn an_image_goes_with_its_text_in_a_message_or_a_notice_after_a_result() {
    for format in Format::ALL {
        for (role, text) in
            [(Role::User, "What is this?"), (Role::Notice, "a.png"), (Role::Notice, "")]
        {
            let mock = MockModel::scripted([Reply::call("read", "{}"), Reply::empty()]);
            let mut chat = Chat::with(&mock, format);
            chat.step().await;
            chat.push(with_image(role, text, "AAAA"));
            chat.step().await;
            let request = &mock.requests()[1];
            assert_eq!((&*request.last().text, images(request)), (text, vec!["AAAA"]));
        }
    }
}

#[tokio::test]
async fn a_refused_image_is_left_out_from_then_on_and_both_sides_are_told() {
    for format in Format::ALL {
        let mock = choosy();
        let mut chat = Chat::with(&mock, format);
        for image in ["AAAA", "HUGE"] {
            chat.push(with_image(Role::User, "Look", image));
            chat.step().await;
        }
        assert!(chat.shown.retries[0].2.contains(TOO_LARGE));
        let repaired = mock.requests().pop().unwrap();
        assert_eq!(images(&repaired), ["AAAA"]);
        assert!(repaired.last().text.starts_with("Look") && repaired.mentions(TOO_LARGE));

        chat.push(with_image(Role::User, "Smaller", "BBBB"));
        chat.step().await;
        let next = mock.requests().pop().unwrap();
        assert!(next.extends(&repaired) && chat.shown.retries.is_empty());
        assert_eq!(images(&next), ["AAAA", "BBBB"]);
    }
}

#[tokio::test]
async fn a_new_image_is_kept_in_preference_to_those_already_seen() {
    for (seen, new, kept) in [
        (["AAAA", "BBBB"], "CCCC", &["CCCC"][..]),
        (["AAAA", "HUGE"], "CCCC", &["CCCC"]),
        (["AAAA", "HUGE"], "HUGE", &[]),
    ] {
        let mock = choosy();
        let mut chat = Chat::with(&mock, Format::Anthropic);
        for image in seen {
            chat.push(with_image(Role::User, "Look", image));
            chat.step().await;
        }
        chat.resume();
        chat.push(with_image(Role::User, "Look", new));
        chat.step().await;
        assert_eq!(images(&mock.requests().pop().unwrap()), kept);
    }
}

#[tokio::test]
async fn an_image_stays_if_leaving_it_out_did_not_help() {
    let refusal = Reply::error(400, "Unknown tool: image");
    let mock = MockModel::scripted([refusal.clone(), refusal, Reply::empty()]);
    let mut chat = Chat::with(&mock, Format::OpenAi);
    chat.push(with_image(Role::User, "Look", "AAAA"));
    assert_eq!(chat.try_step().await.unwrap_err().kind(), ErrorKind::Rejected);
    chat.step().await;
    assert_eq!(images(&mock.requests()[2]), ["AAAA"]);
}

use std::collections::HashSet;

use sideroom_api::Usage;
use sideroom_mock_model::{Format, Gate, MockModel, Reply, json};
use sideroom_models::{Finish, Progress, Request};

use crate::support::{Chat, calls, deltas, events};

#[tokio::test]
async fn a_tool_calling_turn_streams_over_one_connection() {
    for format in Format::ALL {
        let mock = MockModel::scripted([
            Reply::text("看 ").and_text("🙂").and_call("read", json!({"path": "é"})).byte_by_byte(),
            Reply::text("Done.").with_usage(100, 60, 7),
        ]);
        let mut chat = Chat::with(&mock, format);
        let reply = chat.step().await;
        assert_eq!((&*chat.shown.text, &*reply.message.text()), ("看 🙂", "看 🙂"));
        assert_eq!(calls(&reply), [("read", r#"{"path":"é"}"#)]);
        assert_eq!(reply.message.model.as_deref(), Some(chat.model.id()));

        let reply = chat.step().await;
        assert_eq!(reply.finish, Finish::Complete);
        assert_eq!(
            reply.usage,
            Usage { input: 100, cached_input: 60, cache_written: 0, output: 7 }
        );
        let request = &mock.requests()[1];
        assert_eq!((&*request.system, request.tool_names()), ("Be brief.", vec!["read"]));
        assert_eq!(request.results(), [r#"ran {"path":"é"}"#]);
        assert_eq!(mock.connection_count(), 1);
    }
}

#[tokio::test]
async fn text_shows_before_the_stream_ends_and_dropping_the_call_hangs_up() {
    for format in Format::ALL {
        let gate = Gate::new();
        let mock = MockModel::scripted([Reply::text("One").and_gate(&gate).and_text("Two")]);
        let Chat { model, prompt, messages, .. } = Chat::with(&mock, format);
        let (show, mut shown) = tokio::sync::mpsc::unbounded_channel();
        let call = tokio::spawn(async move {
            let request = Request::new(&prompt, &messages);
            let mut show = |progress: Progress<'_>| show.send(format!("{progress:?}")).unwrap();
            model.complete(request, &mut show).await
        });
        assert_eq!(shown.recv().await.unwrap(), r#"Text("One")"#);
        call.abort();
        gate.wait_until_abandoned_async().await;
    }
}

#[tokio::test]
async fn calls_with_no_index_all_arrive() {
    let (a, b) = (r#"{"path":"a"}"#, r#"{"path":"b"}"#);
    for ids in [["1", "2", "3"], ["", "", ""], ["same", "same", "same"]] {
        let reply =
            [a, a, b].into_iter().zip(ids).fold(Reply::empty(), |reply, (arguments, id)| {
                reply.and_call("read", arguments).with_call_id(id)
            });
        let mock = MockModel::scripted([reply.without_indexes()]);
        let reply = Chat::with(&mock, Format::OpenAi).step().await;
        assert_eq!(calls(&reply), [("read", a), ("read", a), ("read", b)], "{ids:?}");
    }
}

#[tokio::test]
async fn odd_call_fragments_make_the_same_two_calls() {
    let piece = |index: Option<u8>, id: &str, name: &str, arguments: serde_json::Value| {
        let function = json!({"name": name, "arguments": arguments});
        json!({"tool_calls": [{"index": index, "id": id, "function": function}]})
    };
    let (one, two) = (json!(r#"{"n":1}"#), json!(r#"{"n":2}"#));
    let interleaved = |first, second| {
        vec![
            piece(first, "a", "read", json!(r#"{"n""#)),
            piece(second, "b", "read", json!(r#"{"n""#)),
            piece(first, "a", "read", json!(":1}")),
            piece(second, "b", "", json!(":2}")),
        ]
    };
    for pieces in [
        interleaved(Some(0), Some(1)),
        interleaved(None, None),
        vec![piece(Some(0), "a", "read", one.clone()), piece(Some(0), "b", "read", two.clone())],
        vec![piece(Some(0), "", "read", one.clone()), piece(Some(0), "", "read", two.clone())],
        vec![piece(None, "", "read", json!({"n": 1})), piece(None, "", "read", json!({"n": 2}))],
        vec![
            piece(Some(0), "a", "read", one.clone()),
            piece(Some(0), "a", "read", json!("")),
            piece(Some(1), "b", "read", json!(null)),
            piece(Some(1), "c", "", two.clone()),
        ],
    ] {
        let mock = MockModel::scripted([deltas(pieces.clone())]);
        let reply = Chat::with(&mock, Format::OpenAi).step().await;
        assert_eq!(calls(&reply), [("read", r#"{"n":1}"#), ("read", r#"{"n":2}"#)], "{pieces:?}");
    }
}

#[tokio::test]
async fn call_ids_are_unique_in_the_whole_history() {
    for format in Format::ALL {
        let mock = MockModel::answering(|_| {
            let call = |reply: Reply, id| reply.and_call("read", "{}").with_call_id(id);
            ["call_0", "call_0", ""].into_iter().fold(Reply::empty(), call)
        });
        let mut chat = Chat::with(&mock, format);
        let mut ids = HashSet::new();
        for _ in 0..3 {
            ids.extend(chat.step().await.message.tool_calls().map(|call| call.id.clone()));
        }
        assert!(ids.len() == 9 && ids.contains("call_0") && !ids.contains(""), "{ids:?}");
    }
}

#[tokio::test]
async fn a_call_that_streams_no_arguments_gets_an_empty_object() {
    for format in Format::ALL {
        let mock = MockModel::scripted([Reply::call("read", "")]);
        assert_eq!(calls(&Chat::with(&mock, format).step().await), [("read", "{}")]);
    }
}

#[tokio::test]
async fn a_call_cut_by_the_output_limit_is_reported_and_the_next_request_accepted() {
    for format in Format::ALL {
        let cut = r#"{"path": "READ"#;
        let mock =
            MockModel::scripted([Reply::call("read", cut).at_output_limit(), Reply::empty()]);
        let mut chat = Chat::with(&mock, format);
        let reply = chat.step().await;
        assert_eq!((reply.finish, calls(&reply)), (Finish::OutputLimit, vec![("read", cut)]));
        chat.step().await;
        assert_eq!(mock.requests()[1].messages[1].calls[0].arguments, json!({}));
    }
}

#[tokio::test]
async fn a_refusal_is_not_a_complete_answer() {
    for (format, reply) in [
        (Format::OpenAi, Reply::text("No").refused()),
        (Format::OpenAi, deltas([json!({"refusal": "No"})])),
        (Format::Anthropic, Reply::text("No").refused()),
        (Format::Responses, Reply::text("No").refused()),
    ] {
        let reply = Chat::with(&MockModel::scripted([reply]), format).step().await;
        assert_eq!((reply.finish, &*reply.message.text()), (Finish::Refused, "No"));
    }
}

#[tokio::test]
async fn unknown_anthropic_events_and_blocks_are_skipped() {
    let usage = json!({"input_tokens": 1, "cache_creation_input_tokens": 20, "output_tokens": 1});
    let call = json!({"type": "tool_use", "id": "a", "name": "read", "input": {"path": "x"}});
    let mock = MockModel::scripted([events([
        json!({"type": "message_start", "message": {"usage": usage}}),
        json!({"type": "novelty"}),
        json!({"type": "content_block_start", "index": 0, "content_block": {"type": "novelty"}}),
        json!({"type": "content_block_delta", "index": 0, "delta": {"text": "hidden"}}),
        json!({"type": "content_block_start", "index": 1, "content_block": call}),
        json!({"type": "content_block_stop", "index": 1}),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"},
            "usage": {"input_tokens": null, "output_tokens": 5}}),
    ])]);
    let reply = Chat::with(&mock, Format::Anthropic).step().await;
    assert_eq!((reply.message.parts.len(), calls(&reply)), (1, vec![("read", r#"{"path":"x"}"#)]));
    assert_eq!(reply.usage, Usage { input: 21, cached_input: 0, cache_written: 20, output: 5 });
}

#[tokio::test]
async fn the_benchmark_mock_counts_the_results_of_a_turn() {
    for format in Format::ALL {
        let mock = MockModel::for_benchmark(|request| match request.results {
            ..3 => Reply::call("read", json!({"path": r#""tool_call_id" "tool_use_id""#})),
            _ => Reply::text("Done."),
        });
        let mut chat = Chat::with(&mock, format);
        while !calls(&chat.step().await).is_empty() {}
        assert_eq!(mock.request_count(), 4);
    }
}

//! A model's reply is the same however its server cuts it up, and a part of it is never the whole.

mod events;

use serde_json::json;
use sideroom_api::{Part, ToolCall};
use sideroom_models::{Api, ErrorKind, Finish, Progress, Reply, replay};

use crate::Input;

const WORDS: [&str; 8] = ["{", "}", "\"", "\\", "data: ", "\n\n", "[DONE]", "\r"];
const SYNTAX: [&str; 12] =
    ["\n", "\n\n", "\"", "{", "}", "null", "0", "1", "-1", "4294967295", "data:", "\"error\":1,"];

/// What a model means to say.
#[derive(Debug, PartialEq)]
struct Said {
    thinking: String,
    text: String,
    calls: Vec<ToolCall>,
    finish: Finish,
}

pub fn check(input: &mut Input) {
    let api = input.pick(&[Api::OpenAi, Api::Responses, Api::Anthropic]);
    let said = Said::drawn_from(input);
    let (events, ending) = events::of(api, &said, input);
    let unfinished = framed(input, &events);
    let whole = unfinished.clone() + &framed(input, &ending);

    let (reply, shown) = read(input, api, whole.as_bytes());
    assert_eq!(reply.as_ref().map(Said::in_reply).as_ref(), Ok(&said), "{whole}");
    assert_eq!(shown, [said.thinking, said.text], "{whole}");

    let start = &unfinished.as_bytes()[..input.up_to(unfinished.len())];
    assert_eq!(read(input, api, start).0, Err(ErrorKind::Unavailable), "{unfinished}");

    let damaged = input.damage(&whole, &SYNTAX);
    let at_once = replay(api, [damaged.as_bytes()], &mut |_| {});
    assert_eq!(read(input, api, damaged.as_bytes()).0, at_once, "{damaged}");
}

impl Said {
    fn drawn_from(input: &mut Input) -> Self {
        let call = |input: &mut Input, index| ToolCall {
            id: format!("call_{index}"),
            name: input.pick(&["read", "grep"]).into(),
            arguments: json!({"a": {"b": input.text(4, &WORDS)}}).to_string(),
        };
        Self {
            thinking: input.text(4, &WORDS),
            text: input.text(6, &WORDS),
            calls: (0..input.up_to(3)).map(|index| call(input, index)).collect(),
            finish: input.pick(&[Finish::Complete, Finish::OutputLimit, Finish::Refused]),
        }
    }

    fn in_reply(Reply { message, finish, .. }: &Reply) -> Self {
        let thinking = message.parts.iter().filter_map(|part| match part {
            Part::Thinking(thinking) => Some(thinking.text.as_str()),
            _ => None,
        });
        Self {
            thinking: thinking.collect(),
            text: message.text(),
            calls: message.tool_calls().cloned().collect(),
            finish: *finish,
        }
    }
}

/// In each way that server-sent events may be written.
fn framed(input: &mut Input, events: &[String]) -> String {
    let newline = input.pick(&["\n", "\r\n", "\r"]);
    let start = input.pick(&["data: ", "data:", "event: x\ndata: ", ": ping\n\ndata: "]);
    events.iter().map(|data| format!("{start}{data}\n\n").replace('\n', newline)).collect()
}

/// Also gives the thinking and the text that were shown on the way.
fn read(input: &mut Input, api: Api, body: &[u8]) -> (Result<Reply, ErrorKind>, [String; 2]) {
    let mut shown = [String::new(), String::new()];
    let reply = replay(api, body.chunks(1 + input.up_to(200)), &mut |progress| match progress {
        Progress::Thinking(text) => shown[0] += text,
        Progress::Text(text) => shown[1] += text,
        Progress::Retrying { .. } => {}
    });
    (reply, shown)
}

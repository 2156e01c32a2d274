//! Putting tool calls together from fragments.
//!
//! Each call should have an index of its own, and its id and name in its first fragment only.
//! Servers also send no index, one index for all, no id, and the id or name in every fragment.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use sideroom_api::{Part, Thinking, ToolCall};

use super::EXTRA_CONTENT;

#[derive(Deserialize)]
pub(super) struct Fragment {
    index: Option<i64>,
    id: Option<String>,
    function: Option<Function>,
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Function {
    name: Option<String>,
    /// A piece of JSON text, or from some servers the whole object.
    arguments: Option<Value>,
}

#[derive(Default)]
pub(super) struct Calls(Vec<Assembled>);

struct Assembled {
    index: Option<i64>,
    call: ToolCall,
    extra_content: Option<Value>,
}

impl Calls {
    pub fn add(&mut self, Fragment { index, id, function, extra_content }: Fragment) {
        let Function { name, arguments } = function.unwrap_or_default();
        let arguments = match arguments {
            Some(Value::String(text)) => text,
            other => other.map(|whole| whole.to_string()).unwrap_or_default(),
        };
        let piece =
            ToolCall { id: id.unwrap_or_default(), name: name.unwrap_or_default(), arguments };
        let Some(so_far) = self.continued_by(index, &piece) else {
            return self.0.push(Assembled { index, call: piece, extra_content });
        };
        so_far.extra_content = extra_content.or(so_far.extra_content.take());
        so_far.call.arguments += &piece.arguments;
        if so_far.call.id.is_empty() {
            so_far.call.id = piece.id;
        }
        if so_far.call.name.is_empty() {
            so_far.call.name = piece.name;
        }
    }

    pub fn into_parts(mut self) -> impl Iterator<Item = Part> {
        // A last fragment that only repeats its call's name looked like the start of another.
        self.0.dedup_by(|Assembled { call: echo, .. }, Assembled { call, .. }| {
            let has_no_own_id = !call.id.is_empty() && (echo.id.is_empty() || echo.id == call.id);
            has_no_own_id && echo.name == call.name && echo.arguments.is_empty()
        });
        self.0.into_iter().flat_map(|Assembled { call, extra_content, .. }| {
            let thinking = extra_content.map(|extra| Thinking {
                text: String::new(),
                signature: Some(EXTRA_CONTENT.into()),
                redacted: Some(extra.to_string()),
            });
            thinking.map(Part::Thinking).into_iter().chain([Part::ToolCall(call)])
        })
    }

    fn continued_by(&mut self, index: Option<i64>, piece: &ToolCall) -> Option<&mut Assembled> {
        let at = match index {
            Some(_) => self.0.iter().rposition(|known| known.index == index),
            None => (self.0.iter())
                .rposition(|known| !piece.id.is_empty() && known.call.id == piece.id)
                .or(self.0.len().checked_sub(1)),
        };
        let so_far = &mut self.0[at?];
        (!starts_another(&so_far.call, piece, index.is_some())).then_some(so_far)
    }
}

fn starts_another(call: &ToolCall, piece: &ToolCall, is_indexed: bool) -> bool {
    if piece.name.is_empty() || call.name.is_empty() {
        return false;
    }
    let has_other_id = !piece.id.is_empty() && !call.id.is_empty() && piece.id != call.id;
    let is_whole = || serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok();
    has_other_id
        || if is_indexed {
            piece.arguments.starts_with('{') && is_whole()
        } else {
            piece.name != call.name || is_whole()
        }
}

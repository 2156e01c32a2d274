//! Chat completions, as OpenAI and the servers that follow it speak them.

mod calls;
mod counts;
mod decode;
mod encode;

pub(super) use counts::Counts;

pub(super) struct ChatCompletions;

/// Servers name the thinking `reasoning_content` or `reasoning`, and some refuse the other name.
/// This format signs nothing, so thinking that came as `reasoning` has this for its signature.
const CAME_AS_REASONING: &str = "reasoning";

/// Gemini puts its thinking's signature in this member of a call, and refuses the call without it.
/// It is kept as the redacted data of a `Thinking` part before the call, with this for a signature.
const EXTRA_CONTENT: &str = "extra_content";

/// Mistral's thinking is a part of `content`. It has this for its signature, and is not sent back.
const CAME_AS_CONTENT: &str = "content";

/// OpenRouter's signed thinking, which Gemini needs back after a call. It is kept like `extra_content`.
const REASONING_DETAILS: &str = "reasoning_details";

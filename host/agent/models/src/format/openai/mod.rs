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

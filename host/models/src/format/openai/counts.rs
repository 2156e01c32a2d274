//! Token counts, which the Responses API gives in the same shape under other names.

use serde::Deserialize;
use sideroom_api::Usage;

#[derive(Deserialize)]
pub(in crate::format) struct Counts {
    // Not aliases, since some servers send both names.
    prompt_tokens: Option<u32>,
    input_tokens: Option<u32>,
    completion_tokens: Option<u32>,
    output_tokens: Option<u32>,
    prompt_tokens_details: Option<InputDetails>,
    input_tokens_details: Option<InputDetails>,
    /// DeepSeek's name for the cached tokens.
    prompt_cache_hit_tokens: Option<u32>,
}

#[derive(Default, Deserialize)]
struct InputDetails {
    cached_tokens: Option<u32>,
    cache_write_tokens: Option<u32>,
}

impl From<Counts> for Usage {
    fn from(counts: Counts) -> Self {
        let count = |tokens: Option<u32>| u64::from(tokens.unwrap_or(0));
        let details = counts.prompt_tokens_details.or(counts.input_tokens_details);
        let details = details.unwrap_or_default();
        Self {
            input: count(counts.prompt_tokens.or(counts.input_tokens)),
            cached_input: count(details.cached_tokens.or(counts.prompt_cache_hit_tokens)),
            cache_written: count(details.cache_write_tokens),
            output: count(counts.completion_tokens.or(counts.output_tokens)),
        }
    }
}

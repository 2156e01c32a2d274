//! A model's context window and prices: a `[providers.NAME.model.MODEL]` table of config.toml.

use std::num::NonZeroU64;

use serde::Deserialize;
use sideroom_api::Usage;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Figures {
    pub(crate) context_window: Option<NonZeroU64>,
    pub(crate) prices: Option<Vec<Prices>>,
}

/// Per million tokens.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Prices {
    /// These prices hold for the whole of a request with more input tokens than this.
    #[serde(default)]
    pub above: u64,
    pub input: Dollars,
    pub cached_input: Option<Dollars>,
    pub cache_write: Option<Dollars>,
    pub output: Dollars,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Dollars(pub f64);

impl TryFrom<f64> for Dollars {
    type Error = &'static str;

    fn try_from(price: f64) -> Result<Self, Self::Error> {
        let is_price = (0.0..=1e6).contains(&price);
        is_price.then_some(Self(price)).ok_or("write US dollars per million tokens, 0 to 1000000")
    }
}

impl Figures {
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            context_window: self.context_window.or(other.context_window),
            prices: self.prices.or(other.prices),
        }
    }

    pub(crate) fn cost(&self, usage: Usage) -> Option<f64> {
        let reached = self.prices.iter().flatten().filter(|it| it.above < usage.input.max(1));
        let prices = reached.max_by_key(|prices| prices.above)?;
        let fresh = usage.input.saturating_sub(usage.cached_input);
        let kinds = [
            (fresh.saturating_sub(usage.cache_written), Some(prices.input)),
            (usage.cached_input, prices.cached_input),
            (usage.cache_written, prices.cache_write),
            (usage.output, Some(prices.output)),
        ];
        let mut used = kinds.into_iter().filter(|(tokens, _)| *tokens > 0);
        used.try_fold(0.0, |sum, (tokens, price)| Some(sum + tokens as f64 * price?.0 / 1e6))
    }
}

//! What the vendors publish of their models. docs/models.md names the sources.

use std::num::NonZeroU64;

use crate::figures::{Dollars, Figures, Prices};

/// A name, its context window, and its prices from each length of input on.
type Row = (&'static str, u64, &'static [(u64, PerMillion)]);

/// Input, cached input, cache writes and output.
type PerMillion = [f64; 4];

#[rustfmt::skip]
const ANTHROPIC: &[Row] = &[
    ("claude-fable-5-2", 1_000_000, &[(0, [8.0, 0.2, 10.0, 40.0])]),
    ("claude-fable-5-1", 1_000_000, &[(0, [10.0, 0.25, 12.5, 50.0])]),
    ("claude-opus-5-6", 1_000_000, &[(0, [4.0, 0.2, 5.0, 20.0])]),
    ("claude-opus-5-5", 1_000_000, &[(0, [4.0, 0.2, 5.0, 20.0])]),
    ("claude-opus-5", 1_000_000, &[(0, [5.0, 0.5, 6.25, 25.0])]),
    ("claude-opus-4-8", 1_000_000, &[(0, [5.0, 0.5, 6.25, 25.0])]),
    ("claude-opus-4-7", 1_000_000, &[(0, [5.0, 0.5, 6.25, 25.0])]),
    ("claude-opus-4-6", 1_000_000, &[(0, [5.0, 0.5, 6.25, 25.0])]),
    ("claude-sonnet-5-6", 1_000_000, &[(0, [2.0, 0.1, 2.5, 10.0])]),
    ("claude-sonnet-5-5", 1_000_000, &[(0, [2.0, 0.1, 2.5, 10.0])]),
    ("claude-sonnet-5", 1_000_000, &[(0, [2.0, 0.2, 2.5, 10.0])]),
    ("claude-sonnet-4-6", 1_000_000, &[(0, [3.0, 0.3, 3.75, 15.0])]),
    ("claude-haiku-5-5", 1_000_000, &[(0, [0.1, 0.01, 0.125, 0.5]), (100_000, [0.5, 0.05, 0.625, 2.5])]),
    ("claude-haiku-4-5", 200_000, &[(0, [1.0, 0.1, 1.25, 5.0])]),
];

#[rustfmt::skip]
const OPENAI: &[Row] = &[
    ("gpt-6.3-astra", 1_050_000, &[(0, [8.0, 0.4, 10.0, 40.0]), (272_000, [16.0, 0.8, 20.0, 60.0])]),
    ("gpt-6.2-astra", 1_050_000, &[(0, [8.0, 0.4, 10.0, 40.0]), (272_000, [16.0, 0.8, 20.0, 60.0])]),
    ("gpt-6.2-sol", 1_050_000, &[(0, [2.0, 0.1, 2.5, 10.0]), (272_000, [4.0, 0.2, 5.0, 15.0])]),
    ("gpt-6.1-sol", 1_050_000, &[(0, [2.0, 0.1, 2.5, 10.0]), (272_000, [4.0, 0.2, 5.0, 15.0])]),
    ("gpt-6.1-terra", 1_050_000, &[(0, [1.0, 0.05, 1.25, 5.0]), (272_000, [2.0, 0.1, 2.5, 7.5])]),
    ("gpt-6-luna", 1_050_000, &[(0, [0.1, 0.01, 0.125, 0.5]), (272_000, [0.2, 0.02, 0.25, 0.75])]),
    ("gpt-5.6-terra", 1_050_000, &[(0, [2.0, 0.2, 2.5, 12.0]), (272_000, [4.0, 0.4, 5.0, 18.0])]),
    ("gpt-5.6-luna", 1_050_000, &[(0, [0.2, 0.02, 0.25, 1.2]), (272_000, [0.4, 0.04, 0.5, 1.8])]),
    ("gpt-5.5", 1_000_000, &[(0, [5.0, 0.5, 5.0, 30.0]), (272_000, [10.0, 1.0, 10.0, 45.0])]),
    ("gpt-5.4", 1_050_000, &[(0, [2.5, 0.25, 2.5, 15.0]), (272_000, [5.0, 0.5, 5.0, 22.5])]),
    ("gpt-5.4-mini", 400_000, &[(0, [0.75, 0.075, 0.75, 4.5])]),
];

pub(crate) const ANTHROPIC_HOST: &str = "api.anthropic.com";
pub(crate) const OPENAI_HOST: &str = "api.openai.com";

/// Another host may serve a model of the same name with a smaller window, or at its own price.
pub(crate) fn figures(host: &str, model: &str) -> Option<Figures> {
    let rows = match host {
        ANTHROPIC_HOST => ANTHROPIC,
        OPENAI_HOST => OPENAI,
        _ => return None,
    };
    let (_, window, prices) = rows.iter().find(|(name, ..)| *name == model)?;
    let prices = prices.iter().map(|&(above, prices)| {
        let [input, cached_input, cache_write, output] = prices.map(Dollars);
        let (cached_input, cache_write) = (Some(cached_input), Some(cache_write));
        Prices { above, input, cached_input, cache_write, output }
    });
    Some(Figures { context_window: NonZeroU64::new(*window), prices: Some(prices.collect()) })
}

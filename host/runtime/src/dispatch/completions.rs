use std::sync::Arc;

use sideroom_api::{Call, Completions, Failure, Suggestion, limit_advice};

use super::view_checks::{complaint, unusable};
use crate::Runtime;
use crate::deadline::Budget;
use crate::plugin::{Plugin, invoke};

const MOST_SUGGESTIONS: usize = 50;
/// Anything longer has been pasted.
const LONGEST_WORD: usize = 256;

impl Runtime {
    /// What the plugins that claim the word's first character suggest for it.
    pub async fn complete(&self, call: &Arc<Call>, word: &str) -> Completions {
        let (plugin_set, mut completions) = (self.plugin_set(), Completions::default());
        let claims = |plugin: &&Arc<Plugin>| {
            word.len() <= LONGEST_WORD
                && plugin.manifest().completions.iter().any(|it| word.starts_with(it))
        };
        let plugins: Vec<_> = plugin_set.exporting("completions").filter(claims).collect();
        for plugin in plugins {
            match suggest(plugin, call, word).await {
                Ok(suggestions) => completions.suggestions.extend(suggestions),
                Err(failure) => {
                    completions.errors.push(complaint(plugin, "complete the word", &failure))
                }
            }
        }
        completions
    }
}

async fn suggest(
    plugin: &Plugin,
    call: &Arc<Call>,
    word: &str,
) -> Result<Vec<Suggestion>, Failure> {
    let mut all = invoke!(plugin, call, Budget::Hook, completions.call_suggest(word)).await??;
    all.truncate(MOST_SUGGESTIONS);
    let bytes: usize = all.iter().map(|it| it.text.len() + it.description.len()).sum();
    let limit = plugin.profile.limits.view_bytes;
    if bytes > limit {
        let advice = limit_advice("view_bytes", limit);
        return Err(unusable(plugin, format!("its suggestions have {bytes} bytes, and {advice}")));
    }
    Ok(all
        .into_iter()
        .map(|it| Suggestion { text: it.text, description: it.description })
        .collect())
}

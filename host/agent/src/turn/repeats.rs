//! Notices a model that goes round in circles. Pure.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use serde_json::Value;
use sideroom_api::{ToolCall, ToolOutput};

const TOLD_AT: usize = 3;
pub const MOST_REPEATS: usize = 8;

const WAITING_WORDS: [&str; 2] = ["sleep", "wait"];
/// A call that offers to wait and is back sooner had nothing to wait for, as with a job that has ended.
const SHORTEST_WAIT: Duration = Duration::from_millis(20);

/// How the result of a call names the place where the rest of a long output is kept.
const KEPT_OUTPUT_ID: &str = r#"{"id": "out-"#;

/// Counts how often each call has given the same result since the turn last did anything new. So it
/// sees a whole step or a cycle that repeats, and lets a check pass that follows each new edit.
#[derive(Default)]
pub struct Repeats {
    /// The digest of each call of the turn, with its result.
    seen: HashSet<u64>,
    counts: HashMap<u64, usize>,
    /// The tool of a call that has reached [`MOST_REPEATS`].
    stuck_on: Option<String>,
    is_told: bool,
}

impl Repeats {
    /// Returns what to tell the model, if it is time for that.
    pub fn count(
        &mut self,
        call: &ToolCall,
        output: &ToolOutput,
        took: Duration,
    ) -> Option<String> {
        let ToolCall { name, arguments, .. } = call;
        // Parsed, so that spacing and the order of keys make no difference.
        let mut arguments =
            serde_json::from_str(arguments).unwrap_or_else(|_| Value::from(&**arguments));
        arguments.sort_all_objects();
        let digest = digest(name, &arguments, output);
        if self.seen.insert(digest) || waits(name, &arguments, took) {
            self.start_anew();
        }
        let count = self.counts.entry(digest).or_default();
        *count += 1;
        if *count >= MOST_REPEATS {
            self.stuck_on = Some(name.clone());
        }
        (*count == TOLD_AT && !std::mem::replace(&mut self.is_told, true)).then(|| {
            format!(
                "[The same call of `{name}` has given the same result {TOLD_AT} times in a row. Do \
                something else, or say what is in your way. At {MOST_REPEATS} times the turn ends. If \
                you are waiting for something, use `sleep`, or the `wait` of `job_output`.]"
            )
        })
    }

    pub fn stuck_on(&self) -> Option<&str> {
        self.stuck_on.as_deref()
    }

    pub fn start_anew(&mut self) {
        self.counts.clear();
        (self.stuck_on, self.is_told) = (None, false);
    }
}

fn digest(tool: &str, arguments: &Value, output: &ToolOutput) -> u64 {
    let mut hasher = DefaultHasher::new();
    (tool, arguments, output.is_error).hash(&mut hasher);
    // Each long output gets an id of its own, which is no news.
    for (index, piece) in output.text.split(KEPT_OUTPUT_ID).enumerate() {
        let is_of_id = |letter: char| index > 0 && letter.is_ascii_hexdigit();
        piece.trim_start_matches(is_of_id).hash(&mut hasher);
    }
    output.images.iter().for_each(|image| image.base64.hash(&mut hasher));
    hasher.finish()
}

/// Whether its command, its tool's name or an argument's name speaks of waiting, and it did wait.
fn waits(tool: &str, arguments: &Value, took: Duration) -> bool {
    let keys = arguments.as_object().into_iter().flat_map(|all| all.keys().map(String::as_str));
    let texts = keys.chain([tool]).chain(arguments["command"].as_str());
    let mut words = texts.flat_map(|text| text.split(|letter: char| !letter.is_alphabetic()));
    took >= SHORTEST_WAIT && words.any(|word| WAITING_WORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a call that always gives the same result, and `z` is one that sleeps.
    fn calls_until_stuck(letters: &str) -> Option<usize> {
        let mut repeats = Repeats::default();
        let is_stuck = |letter| {
            let command = if letter == 'z' { "sleep 1".into() } else { format!("cat {letter}") };
            let arguments = serde_json::json!({ "command": command }).to_string();
            let call = ToolCall { id: String::new(), name: "bash".into(), arguments };
            repeats.count(&call, &ToolOutput::error("same"), Duration::from_secs(1));
            repeats.stuck_on().is_some()
        };
        letters.chars().position(is_stuck).map(|at| at + 1)
    }

    #[test]
    fn a_call_or_a_cycle_is_stuck_at_its_eighth_time() {
        assert_eq!(calls_until_stuck(&"a".repeat(20)), Some(8));
        assert_eq!(calls_until_stuck(&"abc".repeat(20)), Some(24));
    }

    #[test]
    fn a_check_after_each_new_call_or_each_wait_is_never_stuck() {
        assert_eq!(calls_until_stuck("aXbXcXdXeXfXgXhXiXjX"), None);
        assert_eq!(calls_until_stuck(&"za".repeat(20)), None);
    }
}

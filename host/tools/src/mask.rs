//! Keeps the providers' keys out of every result.

use memchr::memmem;
use sideroom_api::FileDiff;

/// What stands in a key's place.
const MASKED: &str = "[masked secret]";

#[derive(Debug, Clone, Default)]
pub struct Mask(Vec<String>);

impl Mask {
    pub fn new(secrets: &[String]) -> Self {
        let mut secrets = secrets.to_vec();
        // One may be the start of another.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self(secrets)
    }

    pub fn apply(&self, text: &mut String) {
        for secret in &self.0 {
            if holds(text.as_bytes(), secret) {
                *text = text.replace(secret, MASKED);
            }
        }
    }

    pub fn apply_to_diffs(&self, diffs: &mut [FileDiff]) {
        diffs.iter_mut().for_each(|diff| self.apply(&mut diff.hunks));
    }

    /// Masks the text that has come so far, and takes from it all but what may be the start of a secret.
    pub fn take_safe(&self, pending: &mut String, is_last: bool) -> String {
        self.apply(pending);
        let longest = self.0.first().filter(|_| !is_last).map_or(0, String::len);
        let starts_one = |at: &usize| {
            self.0.iter().any(|it| it.as_bytes().starts_with(&pending.as_bytes()[*at..]))
        };
        let safe = (pending.len().saturating_sub(longest)..pending.len()).find(starts_one);
        let rest = pending.split_off(safe.unwrap_or(pending.len()));
        std::mem::replace(pending, rest)
    }

    /// Whether a change would put the mask, which is all that the model has seen, in the place of a key.
    pub fn would_replace_secret(&self, before: &[u8], after: &[u8]) -> bool {
        let masks = |text| memmem::find_iter(text, MASKED).count();
        self.0.iter().any(|secret| holds(before, secret)) && masks(after) > masks(before)
    }
}

fn holds(text: &[u8], secret: &str) -> bool {
    memmem::find(text, secret.as_bytes()).is_some()
}

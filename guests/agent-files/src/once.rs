//! Remembers what has been said, so that it is said once.

use std::hash::{DefaultHasher, Hash, Hasher};

use sideroom_sdk::Call;
use sideroom_sdk::storage::{self, Scope};

/// Whether this is the first time that the scope is told this text. If that cannot be stored, it is.
pub fn is_news(scope: &Scope, text: &str) -> bool {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let key = format!("told/{:x}", hasher.finish());
    !matches!(storage::get(scope, &key), Ok(Some(_)))
        && storage::compare_and_swap(scope, &key, None, Some(&[])).unwrap_or(true)
}

/// Warns the user once in a session. In a call for no session there is nobody to warn.
pub fn warn_once(call: &Call, text: &str) {
    if call.session_id().is_some_and(|id| is_news(&Scope::Session(id), text)) {
        call.warn(text);
    }
}

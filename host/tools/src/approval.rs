//! What the user must agree to before a call runs.

use sideroom_api::Shown;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ApprovalNeed {
    pub title: String,
    /// Why this call needs approval. May quote the model.
    pub reason: String,
    pub shown: Shown,
    /// Equal for two calls only if they show the same thing and would get the same access.
    pub remember_key: String,
    /// What the model is told when the answer is no, or nobody can be asked.
    pub refusal: String,
}

/// A digest, so that a remembered answer stores no command and no file's content.
pub fn remember_key<'a>(kind: &str, parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    format!("{kind}:{}", hasher.finalize())
}

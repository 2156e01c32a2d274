//! How hard a model reasons.

use crate::ModelError;

/// OpenAI's levels, of which the other providers have a part.
pub const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

/// Many servers skip a level that they do not know, so a typing slip would go unnoticed.
pub fn check_effort(effort: &str) -> Result<(), ModelError> {
    if EFFORTS.contains(&effort) {
        return Ok(());
    }
    let levels = EFFORTS.join(", ");
    Err(ModelError::setup(format!("there is no effort {effort:?}; use one of {levels}")))
}

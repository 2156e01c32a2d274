//! TOML as people write it: manifests, config.toml and scenarios.

use serde::de::DeserializeOwned;

/// The error gives the line and the cause and, for an unknown key or value, the nearest known one.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    // Otherwise a string of several lines would depend on the system that saved the file.
    toml::from_str(&text.replace("\r\n", "\n")).map_err(|error| {
        // serde lists the known names only in words: unknown field `a`, expected `b` or `c`.
        let names = error.message().strip_prefix("unknown ").unwrap_or_default();
        let mut names = names.split('`').skip(1).step_by(2);
        let advice = names.next().map(|unknown| suggestion(unknown, names)).unwrap_or_default();
        format!("{}{advice}", error.to_string().trim_end())
    })
}

/// Follows a sentence that names `unknown`. Empty if nothing is known.
pub fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let unknown = unknown.to_lowercase();
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(&unknown, name), name));
    let nearest = scored.max_by(|one, other| one.0.total_cmp(&other.0));
    nearest.map(|(_, name)| format!("; the nearest is `{name}`")).unwrap_or_default()
}

//! TOML as people write it: manifests, config.toml and scenarios.

use serde::de::DeserializeOwned;

/// The error follows the file's name.
pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    String::from_utf8(bytes).map_err(|error| {
        let sound = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = sound.split(|byte| *byte == b'\n').count();
        format!("is not UTF-8 at line {line}; save it as UTF-8")
    })
}

/// The error gives the line and the cause and, for an unknown key or value, the nearest known one.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    // Otherwise a string of several lines would depend on the system that saved the file.
    toml::from_str(&text.replace("\r\n", "\n")).map_err(|error| {
        // serde lists the known names only in words: unknown field `a`, expected `b` or `c`.
        let names = error.message().strip_prefix("unknown ").unwrap_or_default();
        let mut names = names.split('`').skip(1).step_by(2);
        let advice = names.next().map(|unknown| suggestion(unknown, names)).unwrap_or_default();
        // The cause may quote a stranger's text, which must not pass for a line of ours.
        let cause = error.message();
        let shown = error.to_string().replace(cause, &cause.replace('\n', "\\n"));
        format!("{}{advice}", shown.trim_end())
    })
}

/// The line of an offset in a span from [`parse`], which counts each line break as one byte.
pub fn line_at(text: &str, offset: usize) -> usize {
    let mut end = 0;
    let earlier = text.lines().take_while(|line| {
        end += line.len() + 1;
        end <= offset
    });
    earlier.count() + 1
}

/// Follows a sentence that names `unknown`. Empty if nothing is known.
pub fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(unknown, known)
        .map(|(_, name)| format!("; the nearest is `{name}`"))
        .unwrap_or_default()
}

/// The known name that differs from `unknown` by no more than a slip.
pub fn misspelling_of<'a>(
    unknown: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    nearest(unknown, known).filter(|(likeness, _)| *likeness >= 0.75).map(|(_, name)| name)
}

fn nearest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Option<(f64, &'a str)> {
    let unknown = unknown.to_lowercase();
    let scored = known
        .into_iter()
        .map(|name| (strsim::normalized_damerau_levenshtein(&unknown, name), name));
    scored.max_by(|one, other| one.0.total_cmp(&other.0))
}

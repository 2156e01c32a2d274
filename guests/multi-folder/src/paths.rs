//! Paths as people type them after a command.

/// The flags may stand before or after the path.
pub fn without_flags<'a, const N: usize>(text: &'a str, flags: [&str; N]) -> (&'a str, [bool; N]) {
    let (mut text, mut given) = (text.trim(), [false; N]);
    while let Some((index, rest)) = (0..N).find_map(|it| Some((it, without_word(text, flags[it])?)))
    {
        (text, given[index]) = (rest.trim(), true);
    }
    (text, given)
}

/// None unless it is the first word or the last.
fn without_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (first, after) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let (before, last) = text.rsplit_once(char::is_whitespace).unwrap_or(("", text));
    if first == word { Some(after) } else { (last == word).then_some(before) }
}

/// Where just one path fits, spaces and apostrophes need no quotes.
pub fn one(text: &str) -> Option<String> {
    match (several(text).as_deref(), text.trim()) {
        (_, "") => None,
        (Some([path]), _) => Some(path.clone()),
        (_, text) => Some(text.into()),
    }
}

/// None if a quote is not closed.
pub fn several(text: &str) -> Option<Vec<String>> {
    // Curly quotes stand in for straight ones only where a path does not start with those.
    let is_straight = text.split_whitespace().any(|word| word.starts_with(['"', '\'']));
    let text = if is_straight { text.into() } else { text.replace(['“', '”'], "\"") };
    // shlex would drop the rest of the line at a `#`, and so name another folder. No path holds a NUL.
    let words = shlex::split(&text.trim().replace('#', "\0"))?;
    Some(words.iter().map(|word| word.replace('\0', "#")).collect())
}

//! Fills the placeholders of a skill or a command.

use agent_files::{Place, Project};

/// Fills in the variables that name the session and its folders.
pub fn with_folders(text: &str, project: &Project, skill: Option<&Place>) -> String {
    let on_disk = skill.filter(|folder| !folder.is_aliased());
    let variables = [
        ("${CLAUDE_SKILL_DIR}", on_disk.and_then(|folder| folder.real().ok())),
        ("${CLAUDE_PROJECT_DIR}", Some(project.workspace.clone())),
        ("${CLAUDE_SESSION_ID}", project.call.session_id()),
    ];
    let known = variables.into_iter().filter_map(|(name, value)| Some((name, value?)));
    known.fold(text.into(), |text: String, (name, value)| text.replace(name, &value))
}

/// Fills in `$ARGUMENTS`, `$ARGUMENTS[N]`, `$N` and `$NAME`, in one pass, so that what the user has
/// typed stays as it is. Arguments that no placeholder takes go at the end.
pub fn with_arguments(text: &str, names: &[String], typed: &str) -> String {
    let (words, mut filled, mut rest, mut is_used) = (split(typed), String::new(), text, false);
    while let Some((before, after)) = rest.split_once('$') {
        filled += before;
        rest = after;
        match placeholder(after, names, typed, &words) {
            Some(_) if before.ends_with('\\') && !before.ends_with(r"\\") => {
                filled.replace_range(filled.len() - 1.., "$");
            }
            Some((length, Some(value))) => {
                filled += value;
                is_used |= !value.is_empty();
                rest = &after[length..];
            }
            _ => filled.push('$'),
        }
    }
    filled += rest;
    if is_used || typed.is_empty() { filled } else { format!("{filled}\n\nARGUMENTS: {typed}") }
}

/// The length of the placeholder that follows a `$`, and its value. A position that was not typed has none.
fn placeholder<'a>(
    text: &str,
    names: &[String],
    typed: &'a str,
    words: &[&'a str],
) -> Option<(usize, Option<&'a str>)> {
    let indexed = text.strip_prefix("ARGUMENTS[").and_then(|it| it.split_once(']'));
    if let Some((digits, after)) = indexed
        && let Ok(index) = digits.parse::<usize>()
    {
        return Some((text.len() - after.len(), words.get(index).copied()));
    }
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let starts_with =
        |name: &str| text.strip_prefix(name).is_some_and(|it| !it.starts_with(is_in_name));
    let named = names.iter().enumerate().filter(|(_, name)| starts_with(name));
    if let Some((index, name)) = named.max_by_key(|(_, name)| name.len()) {
        return Some((name.len(), Some(words.get(index).copied().unwrap_or_default())));
    }
    match text.split(|letter| !is_in_name(letter)).next()? {
        word @ "ARGUMENTS" => Some((word.len(), Some(typed))),
        word => Some((word.len(), words.get(word.parse::<usize>().ok()?).copied())),
    }
}

/// Splits at spaces outside quotes. Unlike in a shell, `#12` and `don't` are words.
fn split(typed: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), typed.trim());
    while let Some(first) = rest.chars().next() {
        let quoted = matches!(first, '"' | '\'').then(|| rest[1..].split_once(first)).flatten();
        let plain = || rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let (word, after) = quoted.unwrap_or_else(plain);
        words.push(word);
        rest = after.trim_start();
    }
    words
}

#[cfg(test)]
mod tests {
    use super::with_arguments;

    #[test]
    fn each_placeholder_is_filled_once() {
        for (text, typed, expected) in [
            ("Fix $ARGUMENTS.", "#12 \"$0\"", "Fix #12 \"$0\"."),
            ("$1, $ARGUMENTS[0], $2", "'a b' don't", "don't, a b, $2"),
            ("$issue on $branch, $issues", "7", "7 on , $issues"),
            (r"\$0 \\$0 \$HOME $5x", "a", r"$0 \\a \$HOME $5x"),
            ("Review.", "a.rs", "Review.\n\nARGUMENTS: a.rs"),
            ("Review $ARGUMENTS", "", "Review "),
        ] {
            assert_eq!(with_arguments(text, &["issue".into(), "branch".into()], typed), expected);
        }
    }
}

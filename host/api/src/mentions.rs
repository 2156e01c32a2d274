//! Finds the files that a message mentions as `@path`.

/// What may follow a path in a sentence.
const PUNCTUATION: &str = ".,;:!?)]}'\"`，。；：！？）";

/// Tells whether an `@` after this text starts a mention, and is not inside a word or a path.
pub fn can_precede_mention(text: &str) -> bool {
    !text.ends_with(|last: char| last.is_ascii_alphanumeric() || "@./\\_-".contains(last))
}

/// Finds the files that a text mentions, each once. An `@word` that names no file is plain text.
pub fn mentions(text: &str, is_file: impl Fn(&str) -> bool) -> Vec<&str> {
    let mut found = Vec::new();
    for (at, _) in text.match_indices('@') {
        if !can_precede_mention(&text[..at]) {
            continue;
        }
        let rest = &text[at + 1..];
        let rest = &rest[..rest.floor_char_boundary(1024)];
        let path = match rest.strip_prefix('"') {
            Some(quoted) => {
                quoted.split_once('"').map(|(path, _)| path).filter(|path| is_file(path))
            }
            None => {
                let word = rest.split(char::is_whitespace).next().unwrap_or_default();
                let stops = word
                    .rmatch_indices(|letter| PUNCTUATION.contains(letter))
                    .map(|(end, _)| &word[..end]);
                // "a.rs.bak" is no mention of "a.rs", but "a.rs's" and "a.rs:12" are.
                let is_whole = |path: &&str| {
                    !word[path.len()..]
                        .strip_prefix('.')
                        .is_some_and(|it| it.starts_with(char::is_alphanumeric))
                };
                [word].into_iter().chain(stops.take(8)).filter(is_whole).find(|path| is_file(path))
            }
        };
        found.extend(path.filter(|path| !found.contains(path)));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        assert_eq!(
            mentions(text, |path| ["a.rs", "my notes.md", "src/b.rs"].contains(&path)),
            expected
        );
    }

    #[test]
    fn a_mention_is_found_inside_a_sentence() {
        check("Compare @a.rs, (@src/b.rs) and @a.rs.", &["a.rs", "src/b.rs"]);
        check("@a.rs's test at @src/b.rs:12", &["a.rs", "src/b.rs"]);
        check("看看@a.rs，再读 @\"my notes.md\"", &["a.rs", "my notes.md"]);
    }

    #[test]
    fn what_names_no_file_is_plain_text() {
        check("@override, me@a.rs, @, @\"a.rs and @a.rs.bak", &[]);
    }
}

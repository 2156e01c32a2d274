//! The `key: value` lines between two `---` at the top of a SKILL.md. Many of those in use are not
//! valid YAML, as with a colon inside a description, so no YAML parser would do.

/// A value that runs over several lines is joined into one.
pub fn field(text: &str, key: &str) -> Option<String> {
    let mut lines = text.lines().map(str::trim_end);
    lines.next().filter(|first| *first == "---")?;
    let mut lines = lines.take_while(|line| *line != "---");
    let first =
        lines.find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix(':'))?.trim();
    let is_block_marker = first.starts_with(['>', '|']) && first.len() <= 3;
    let rest = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t']));
    let all = [first].into_iter().filter(|_| !is_block_marker).chain(rest);
    let value = all.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    let value = if is_block_marker { value } else { unquoted(&value) };
    Some(value).filter(|value| !value.is_empty())
}

fn unquoted(value: &str) -> String {
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    if let Some(inside) = inside('"') {
        let pieces = inside.split(r"\\").map(|piece| piece.replace(r#"\""#, "\""));
        return pieces.collect::<Vec<_>>().join(r"\");
    }
    inside('\'').map_or(value.into(), |inside| inside.replace("''", "'"))
}

#[cfg(test)]
mod tests {
    use super::field;

    #[test]
    fn a_value_is_read_however_it_is_written() {
        for written in [
            "description: Use it: it's \"good\"",
            "description : 'Use it: it''s \"good\"'",
            "description: \"Use it: it's \\\"good\\\"\"  ",
            "description: >-\n  Use it:\n\n  it's \"good\"",
            "description:\n  Use it: it's\n  \"good\"",
        ] {
            let text = format!("---\nname: a\n{written}\nlicense: MIT\n---\ndescription: no");
            assert_eq!(
                field(&text, "description").as_deref(),
                Some("Use it: it's \"good\""),
                "{written}"
            );
        }
    }

    #[test]
    fn the_body_holds_no_fields() {
        assert_eq!(field("---\nname: a\n---\ndescription: no", "description"), None);
        assert_eq!(field("description: no", "description"), None);
    }
}

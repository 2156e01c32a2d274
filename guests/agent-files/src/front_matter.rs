//! The `key: value` lines between two `---` at the top of a Markdown file. Many of those in use are
//! not valid YAML, as with a colon inside a description, so no YAML parser would do.

/// The text after the front matter, or all of a text that has none.
pub fn body(text: &str) -> &str {
    split(text).map_or(text, |(_, body)| body).trim()
}

/// A value that runs over several lines is joined into one.
pub fn field(text: &str, key: &str) -> Option<String> {
    let lines = lines_of(text, key)?;
    let is_block = is_block_marker(lines[0]);
    let words = lines[usize::from(is_block)..].iter().flat_map(|line| line.split_whitespace());
    let value = words.collect::<Vec<_>>().join(" ");
    Some(if is_block { value } else { unquoted(&value) }).filter(|value| !value.is_empty())
}

/// A short value, such as a name, which a comment may follow.
pub fn word(text: &str, key: &str) -> Option<String> {
    Some(unquoted(uncommented(&field(text, key)?))).filter(|value| !value.is_empty())
}

/// None for a value that is neither a yes nor a no.
pub fn flag(text: &str, key: &str) -> Option<bool> {
    match word(text, key)?.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// The items of a YAML list, or of a text with commas between them.
pub fn list(text: &str, key: &str) -> Vec<String> {
    items(text, key, &[','])
}

/// Like [`list`], where a space also ends an item.
pub fn words(text: &str, key: &str) -> Vec<String> {
    items(text, key, &[',', ' ', '\t'])
}

/// The front matter, and the rest.
fn split(text: &str) -> Option<(&str, &str)> {
    let (_, rest) =
        text.trim_start().split_once('\n').filter(|(top, _)| top.trim_end() == "---")?;
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        if line.trim_end() == "---" {
            return Some((&rest[..length], &rest[length + line.len()..]));
        }
        length += line.len();
    }
    None
}

/// The rest of the key's line, and the lines that go on from it, each trimmed.
fn lines_of<'a>(text: &'a str, key: &str) -> Option<Vec<&'a str>> {
    let plain = |key: &str| key.trim_end().replace(['-', '_', '"', '\''], "").to_ascii_lowercase();
    let (mut lines, wanted) = (split(text)?.0.lines(), plain(key));
    let first = lines.find_map(|line| line.split_once(':').filter(|it| plain(it.0) == wanted))?.1;
    let rest = lines.filter(|line| !line.starts_with('#'));
    let rest = rest.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '-']));
    Some([first].into_iter().chain(rest).map(str::trim).collect())
}

fn items(text: &str, key: &str, separators: &[char]) -> Vec<String> {
    let lines = lines_of(text, key).unwrap_or_default().into_iter().map(uncommented);
    let lines = lines.filter(|line| !line.is_empty() && !is_block_marker(line));
    let lines: Vec<_> = lines.map(|line| line.strip_prefix("- ").unwrap_or(line)).collect();
    let all = lines.join(",");
    let all = all.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(&all);
    // A pair of quotes may hold one item or all of them.
    let quoted = separated(all, &[',']).map(unquoted).collect::<Vec<_>>();
    quoted.iter().flat_map(|it| separated(it, separators)).map(String::from).collect()
}

/// Splits a text, but not inside brackets or quotes.
fn separated<'a>(text: &'a str, separators: &'a [char]) -> impl Iterator<Item = &'a str> {
    let (mut depth, mut quote) = (0_usize, None);
    let is_end = move |letter| {
        match (quote, letter) {
            (Some(open), _) => quote = Some(open).filter(|open| *open != letter),
            (None, '"' | '\'') => quote = Some(letter),
            (None, '(' | '{') => depth += 1,
            (None, ')' | '}') => depth = depth.saturating_sub(1),
            _ => return depth == 0 && separators.contains(&letter),
        }
        false
    };
    text.split(is_end).map(str::trim).filter(|item| !item.is_empty())
}

fn is_block_marker(line: &str) -> bool {
    line.starts_with(['>', '|']) && uncommented(line).len() <= 3
}

fn uncommented(line: &str) -> &str {
    if line.starts_with('#') { "" } else { line.split(" #").next().unwrap_or(line).trim_end() }
}

fn unquoted(value: &str) -> String {
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    if let Some(inside) = inside('"') {
        let pieces = inside.split(r"\\").map(|it| it.replace(r#"\""#, "\"").replace(r"\n", " "));
        return pieces.collect::<Vec<_>>().join(r"\");
    }
    inside('\'').map_or(value.into(), |inside| inside.replace("''", "'"))
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn a_list_is_read_however_it_is_written() {
        for written in [
            "paths: src/*.{ts,tsx}, my docs/**",
            "Paths: \"src/*.{ts,tsx}, my docs/**\"",
            "paths: [\"src/*.{ts,tsx}\",\n  'my docs/**',]  # both",
            "paths:\n- src/*.{ts,tsx} # code\n\n# prose\n- \"my docs/**\"",
            "paths: # both\n\t- 'src/*.{ts,tsx}'\n\t- my docs/**",
        ] {
            let text = format!("\n--- \n{written}\nother: a\n---\n- no");
            assert_eq!(list(&text, "paths"), ["src/*.{ts,tsx}", "my docs/**"], "{written}");
        }
        let text = "---\ntools: Read Bash(git add *), Grep\n---";
        assert_eq!(words(text, "tools"), ["Read", "Bash(git add *)", "Grep"]);
    }

    #[test]
    fn a_flag_is_read_however_it_is_written() {
        for (written, expected) in [("Yes", true), ("'true' # why", true), ("OFF", false)] {
            assert_eq!(flag(&format!("---\nis_on: {written}\n---"), "is-on"), Some(expected));
        }
    }

    #[test]
    fn the_body_holds_no_fields() {
        assert_eq!(field("---\nname: a\n---\ndescription: no", "description"), None);
        assert_eq!(field("description: no", "description"), None);
    }
}

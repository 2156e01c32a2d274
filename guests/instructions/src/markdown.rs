//! What an instruction file holds beside its prose: `@path` imports, and comments for people.

/// What may follow a path in a sentence.
const PUNCTUATION: &str = ".,;:!?)]}'\"*，。；：！？）";

/// Each line, and whether it belongs to a fenced block of code.
fn lines(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut fence: Option<&str> = None;
    text.split_inclusive('\n').map(move |line| {
        let start = line.trim();
        let mark = start.chars().next().filter(|it| matches!(it, '`' | '~')).unwrap_or('`');
        let (marks, rest) = start.split_at(start.len() - start.trim_start_matches(mark).len());
        let was_open = fence.is_some();
        match fence {
            Some(open) if marks.starts_with(open) && rest.is_empty() => fence = None,
            None if marks.len() >= 3 && !rest.contains('`') => fence = Some(marks),
            _ => {}
        }
        (line, was_open || fence.is_some())
    })
}

/// The paths after each `@` that starts a word outside code. Most name no file.
pub fn imports(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let prose = lines(text).filter(|(_, is_code)| !is_code);
    for part in prose.flat_map(|(line, _)| outside_code_spans(line)) {
        for (at, _) in part.match_indices('@') {
            let is_inside = |last: char| last.is_ascii_alphanumeric() || "@./\\_-".contains(last);
            if part[..at].ends_with(is_inside) {
                continue;
            }
            let mut last = '@';
            let is_end = |letter: char| {
                let is_escaped = std::mem::replace(&mut last, letter) == '\\';
                (letter.is_whitespace() && !is_escaped) || "#，。；：）".contains(letter)
            };
            let word = part[at + 1..].split(is_end).next().unwrap_or_default();
            let path = word.trim_end_matches(|letter| PUNCTUATION.contains(letter));
            found.extend(Some(path.replace("\\ ", " ")).filter(|path| !path.is_empty()));
        }
    }
    found
}

fn outside_code_spans(mut line: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some(start) = line.find('`') {
        let after = line[start..].trim_start_matches('`');
        let marks = &line[start..line.len() - after.len()];
        parts.push(&line[..start]);
        line = after.split_once(marks).map_or(after, |(_, rest)| rest);
    }
    parts.push(line);
    parts
}

/// Takes out the HTML comments that start a line outside code. One that never ends stays.
pub fn without_comments(text: &str) -> String {
    let (mut kept, mut comment) = (String::new(), String::new());
    for (line, is_code) in lines(text) {
        if comment.is_empty() && (is_code || !line.trim_start().starts_with("<!--")) {
            kept += line;
        } else if let Some((_, rest)) = line.split_once("-->") {
            comment.clear();
            kept += rest.trim_start();
        } else {
            comment += line;
        }
    }
    (kept + &comment).trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_is_a_word_outside_code() {
        let text = "See @a.md, (@b/c.md#top) and **@my\\ d.md**. Not me@e.md, `@f` or `` `@g` ``.\n\
            ````md\n```\n@h\n```\n````\n看@i.md，好";
        assert_eq!(imports(text), ["a.md", "b/c.md", "my d.md", "i.md"]);
    }

    #[test]
    fn a_comment_goes_unless_it_is_code() {
        let text = "A\n<!-- b\nc -->\n```\n<!-- d -->\n```\n<!-- e --> F\n<!-- g";
        assert_eq!(without_comments(text), "A\n```\n<!-- d -->\n```\nF\n<!-- g");
    }
}

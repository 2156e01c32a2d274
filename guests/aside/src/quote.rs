//! Reads `"QUOTE" QUESTION`, and finds the quote in a message.

/// Keyboards and chat programs put in whichever they like.
const QUOTE_MARKS: [(char, &[char]); 6] = [
    ('"', &['"', '”']),
    ('“', &['”', '"']),
    ('„', &['“', '”']),
    ('\'', &['\'']),
    ('‘', &['’']),
    ('「', &['」']),
];

/// A mark that closes the quote is followed by a space, so that `"say "hi"!" Why?` works; failing
/// that, by anything, as in Chinese. A backslash keeps a mark inside, if another can close it.
pub fn split(arguments: &str) -> Option<(String, &str)> {
    let (rest, closers) = QUOTE_MARKS
        .iter()
        .find_map(|(opener, closers)| Some((arguments.strip_prefix(*opener)?, *closers)))?;
    let marks = rest.match_indices(closers);
    let cuts = marks.map(|(at, mark)| (&rest[..at], &rest[at + mark.len()..]));
    let (quote, question) = cuts.min_by_key(|(quote, after)| {
        (quote.ends_with('\\'), !after.starts_with(char::is_whitespace))
    })?;
    let quote = closers.iter().fold(quote.to_owned(), |quote, mark| {
        quote.replace(&format!("\\{mark}"), mark.encode_utf8(&mut [0; 4]))
    });
    let question = question.trim();
    (!quote.trim().is_empty() && !question.is_empty()).then_some((quote, question))
}

/// A quote is copied from the rendered text, which has other line breaks and no emphasis marks.
pub fn is_in(message: &str, quote: &str) -> bool {
    let bare_quote = bare(quote);
    message.contains(quote) || (!bare_quote.is_empty() && bare(message).contains(&bare_quote))
}

pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn bare(text: &str) -> String {
    on_one_line(&text.replace(['*', '`', '_'], ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(line: &str, expected: Option<(&str, &str)>) {
        let found = split(line);
        assert_eq!(found.as_ref().map(|(quote, question)| (quote.as_str(), *question)), expected);
    }

    #[test]
    fn quotes_are_read_as_people_type_them() {
        check(r#""a b" why "so"?"#, Some(("a b", r#"why "so"?"#)));
        check("“a b”  why?", Some(("a b", "why?")));
        check("'it's here' why?", Some(("it's here", "why?")));
        check(r#""say \"hi\" now" why?"#, Some((r#"say "hi" now"#, "why?")));
        check(r#""C:\dir\" why?"#, Some((r"C:\dir\", "why?")));
        check("「缓存」是什么", Some(("缓存", "是什么")));
    }

    #[test]
    fn a_quote_and_a_question_are_both_needed() {
        for line in ["", "no quote", "\"open why?", "\"alone\"", "\"\" why?"] {
            check(line, None);
        }
    }

    #[test]
    fn a_quote_is_found_across_markup_and_line_breaks() {
        assert!(is_in("use **the\n`cache`** here", "the cache here"));
        assert!(!is_in("use the cache", "**"));
    }
}

//! What an edit does to a file's bytes. No I/O.
//!
//! Models write LF whatever the file uses. So a line break in `old_text` matches LF or CRLF, and
//! one in `new_text` takes the ending of the line that it stands in for. An `old_text` with a
//! carriage return in it says that the caller knows the endings, and then both are taken as is.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use memchr::memmem::{self, Finder};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::lookalike::{self, Lookalikes};

/// An edit, and a diff for approval, hold the whole file in memory.
pub const LARGEST_CHANGED_FILE: usize = 64 * 1024 * 1024;
const LINES_LISTED: usize = 10;

/// Of an `old_text` that is not found, a shorter start may fit by chance. A longer one is not tried.
const SHORTEST_START: usize = 6;
const LONGEST_START: usize = 64 * 1024;

#[derive(Debug)]
pub struct Replaced {
    pub bytes: Vec<u8>,
    pub count: usize,
    pub first_line: usize,
    /// The match differs from `old` in white space or invisible characters.
    pub is_loose: bool,
}

/// `old` is not empty. The error gives the cause and the fix.
pub fn replace(file: &[u8], old: &str, new: &str, all: bool) -> Result<Replaced, String> {
    check_encoding(file, old, new)?;
    let literal = old.contains('\r');
    let view = if literal { View::literal(file) } else { View::with_lf_endings(file) };
    let lookalike = if literal { None } else { only_lookalike(&view.text, old, new)? };
    let (starts, old, new) = match &lookalike {
        Some((start, real, restyled)) => (vec![*start], *real, restyled.as_str()),
        None => (find(&view.text, old, all)?, old, new),
    };
    if file.len().saturating_add(starts.len().saturating_mul(new.len())) > 2 * LARGEST_CHANGED_FILE
    {
        return Err("the result would be too large; use bash for a change of this size".into());
    }

    let new_lines: Vec<&str> = new.split('\n').collect();
    let sources = if view.crlfs.is_empty() { Vec::new() } else { ending_sources(old, &new_lines) };
    let breaks: Vec<usize> = if sources.is_empty() {
        Vec::new()
    } else {
        memchr::memchr_iter(b'\n', &view.text).collect()
    };

    let mut bytes = Vec::with_capacity(file.len() + new.len());
    let mut copied = 0;
    for &start in &starts {
        bytes.extend_from_slice(&file[copied..view.file_offset(start)]);
        copied = view.file_offset(start + old.len());
        let first_break = breaks.partition_point(|&at| at < start);
        for (index, line) in new_lines.iter().enumerate() {
            bytes.extend_from_slice(line.as_bytes());
            if index + 1 == new_lines.len() {
                break;
            }
            // The file's last line may have no ending of its own to copy.
            let source = sources
                .get(index)
                .and_then(|line| breaks.get(first_break + line))
                .or(breaks.last());
            let wants_cr = source.is_some_and(|at| view.crlfs.binary_search(at).is_ok());
            bytes.extend_from_slice(if wants_cr && !line.ends_with('\r') {
                b"\r\n"
            } else {
                b"\n"
            });
        }
    }
    bytes.extend_from_slice(&file[copied..]);
    let first_line = line_at(&view.text, starts[0]);
    Ok(Replaced { bytes, count: starts.len(), first_line, is_loose: lookalike.is_some() })
}

/// For an `old` that is not there as it is: where the one text that looks like it starts, that text,
/// and `new` in its style.
fn only_lookalike<'a>(
    text: &'a [u8],
    old: &str,
    new: &str,
) -> Result<Option<(usize, &'a str, String)>, String> {
    let is_absent = memmem::find(text, old.as_bytes()).is_none();
    let Some(Ok(text)) = is_absent.then(|| str::from_utf8(text)) else { return Ok(None) };
    match lookalike::find(text, old, new) {
        // An edit of nothing but what was overlooked would be reported as done, and change nothing.
        Lookalikes::One(place, new) if new != text[place.clone()] => {
            Ok(Some((place.start, &text[place], new)))
        }
        Lookalikes::Several(starts) => {
            let lines = starts
                .iter()
                .take(LINES_LISTED)
                .map(|at| line_at(text.as_bytes(), *at).to_string());
            Err(format!(
                "old_text was not found, and several places differ from it only in white space (lines {}); read the file and copy one exactly",
                Vec::from_iter(lines).join(", ")
            ))
        }
        _ => Ok(None),
    }
}

/// The text that is searched, and the way back from it to the file.
struct View<'a> {
    text: Cow<'a, [u8]>,
    /// Where `text` has an LF that is a CRLF in the file.
    crlfs: Vec<usize>,
}

impl<'a> View<'a> {
    fn literal(file: &'a [u8]) -> Self {
        Self { text: file.into(), crlfs: Vec::new() }
    }

    fn with_lf_endings(file: &'a [u8]) -> Self {
        let (mut text, mut crlfs, mut copied) = (Vec::new(), Vec::new(), 0);
        for at in memmem::find_iter(file, b"\r\n") {
            text.extend_from_slice(&file[copied..at]);
            crlfs.push(text.len());
            copied = at + 1;
        }
        if crlfs.is_empty() {
            return Self::literal(file);
        }
        text.extend_from_slice(&file[copied..]);
        Self { text: text.into(), crlfs }
    }

    fn file_offset(&self, offset: usize) -> usize {
        offset + self.crlfs.partition_point(|&at| at < offset)
    }
}

/// Bytes that are not UTF-8 stay as they are, but text must not go in under another encoding.
fn check_encoding(file: &[u8], old: &str, new: &str) -> Result<(), String> {
    if memchr::memchr(0, file).is_some() {
        return Err(
            "it is binary or UTF-16, not UTF-8 text; convert it (iconv) or change it with bash"
                .into(),
        );
    }
    if old.is_ascii() && !new.is_ascii() && str::from_utf8(file).is_err() {
        return Err(
            "it is not UTF-8, so new_text's non-ASCII characters would mix two encodings; \
             keep new_text to ASCII, or convert the file first (iconv)"
                .into(),
        );
    }
    Ok(())
}

/// At least one start, in order.
fn find(text: &[u8], old: &str, all: bool) -> Result<Vec<usize>, String> {
    let finder = Finder::new(old);
    let Some(first) = finder.find(text) else {
        return Err(format!(
            "old_text was not found; {}{}",
            why_not_found(text, old),
            first_difference(text, old).unwrap_or_default()
        ));
    };
    if all {
        return Ok(finder.find_iter(text).collect());
    }
    // Occurrences that overlap are just as ambiguous.
    let next = |&at: &usize| finder.find(&text[at + 1..]).map(|distance| at + 1 + distance);
    let starts: Vec<usize> =
        std::iter::successors(Some(first), next).take(LINES_LISTED + 1).collect();
    if starts.len() == 1 {
        return Ok(starts);
    }
    let lines: Vec<_> =
        starts.iter().take(LINES_LISTED).map(|&at| line_at(text, at).to_string()).collect();
    let more = if starts.len() > LINES_LISTED { "more than " } else { "" };
    Err(format!(
        "old_text occurs {more}{} times (lines {}); add nearby text to single one out, or set replace_all",
        lines.len(),
        lines.join(", "),
    ))
}

fn why_not_found(text: &[u8], old: &str) -> &'static str {
    let squeeze = |bytes: &[u8]| -> Vec<u8> {
        bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect()
    };
    if !old.trim().is_empty() && memmem::find(&squeeze(text), &squeeze(old.as_bytes())).is_some() {
        "it is there with other white space or line endings, so read the file and copy it exactly"
    } else if !old.is_ascii() && str::from_utf8(text).is_err() {
        "the file is not UTF-8, so quote only ASCII text, or convert the file first (iconv)"
    } else {
        "read the file again and copy the text exactly"
    }
}

/// In escapes, since a no-break space or a decomposed accent looks like what was typed for it.
fn first_difference(text: &[u8], old: &str) -> Option<String> {
    let ends: Vec<_> = old.char_indices().map(|(at, _)| at).take(LONGEST_START).collect();
    let find = |end: usize| memmem::find(text, &old.as_bytes()[..end]);
    let end = ends[ends.partition_point(|&end| find(end).is_some()) - 1];
    let at = find(end).filter(|_| end >= SHORTEST_START)? + end;
    let next = |bytes: &[u8]| -> String {
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(64)]);
        start.chars().take(12).flat_map(char::escape_default).collect()
    };
    Some(format!(
        ". Its start fits up to line {}, where the file has \"{}\" and old_text has \"{}\"",
        line_at(text, at),
        next(&text[at..]),
        next(&old.as_bytes()[end..]),
    ))
}

/// For each new line, the old line whose ending it takes: itself if it is unchanged, else the one
/// that it replaces or follows. This is what keeps a file with mixed endings intact.
fn ending_sources(old: &str, new_lines: &[&str]) -> Vec<usize> {
    let old_lines: Vec<&str> = old.split('\n').collect();
    let deadline = Some(Instant::now() + Duration::from_secs(1));
    let mut sources = Vec::with_capacity(new_lines.len());
    for op in capture_diff_slices_deadline(Algorithm::Myers, &old_lines, new_lines, deadline) {
        let (tag, from, to) = op.as_tag_tuple();
        sources.extend((0..to.len()).map(|nth| match tag {
            DiffTag::Insert => from.start.saturating_sub(1),
            _ => (from.start + nth).min(from.end - 1),
        }));
    }
    sources
}

fn line_at(text: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..offset]).count()
}

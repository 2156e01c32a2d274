//! The difference between two versions of a file, line by line.

use std::fmt::Write;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use memchr::{memchr, memchr_iter, memrchr_iter};
use sideroom_api::{FileDiff, FileDiffKind};
use similar::{Algorithm, ChangeTag, capture_diff_slices_deadline, group_diff_ops};

const CONTEXT_LINES: usize = 3;
/// Past this the diff is still right, only longer than it need be.
const PATIENCE: Duration = Duration::from_millis(500);
/// As git does, a NUL among this many bytes says that a file is not text.
const SNIFFED_BYTES: usize = 8000;

/// A version is none where the file does not exist. The hunks are cut at `most_bytes`.
pub fn file_diff(
    path: &Path,
    before: Option<&[u8]>,
    after: Option<&[u8]>,
    most_bytes: usize,
) -> FileDiff {
    let kind = match (before, after) {
        (None, _) => FileDiffKind::Created,
        (_, None) => FileDiffKind::Deleted,
        _ => FileDiffKind::Modified,
    };
    let path = path.display().to_string();
    let mut diff =
        FileDiff { path, kind, added: 0, removed: 0, hunks: String::new(), is_cut: false };
    let (old, new) = (before.unwrap_or_default(), after.unwrap_or_default());
    if [old, new].iter().any(|it| memchr(0, &it[..it.len().min(SNIFFED_BYTES)]).is_some()) {
        return FileDiff { is_cut: true, ..diff };
    }

    let (start, end) = equal_ends(old, new);
    let skipped = memchr_iter(b'\n', &old[..start]).count();
    let [old, new] = [old, new].map(|it| lines(&it[start..it.len() - end]));
    let compared =
        capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + PATIENCE));
    for group in group_diff_ops(compared, CONTEXT_LINES) {
        let (first, last) = (group[0], group[group.len() - 1]);
        let old_lines = span(skipped, first.old_range().start..last.old_range().end);
        let new_lines = span(skipped, first.new_range().start..last.new_range().end);
        push_line(
            &mut diff,
            most_bytes,
            '@',
            format!("@ -{old_lines} +{new_lines} @@\n").as_bytes(),
        );
        for change in group.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            let sign = match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            diff.added += usize::from(sign == '+');
            diff.removed += usize::from(sign == '-');
            push_line(&mut diff, most_bytes, sign, change.value());
        }
    }
    diff
}

/// Stands for a content that cannot be compared. It is not text, so its diff says that it is cut.
pub(crate) const UNREAD: &[u8] = b"\0";

pub(crate) fn read_to_compare(source: Option<impl Read>, bytes: u64, most_bytes: u64) -> Vec<u8> {
    let mut content = Vec::new();
    let read =
        source.filter(|_| bytes <= most_bytes).map(|it| it.take(bytes).read_to_end(&mut content));
    if matches!(read, Some(Ok(_))) { content } else { UNREAD.into() }
}

/// The lengths of the whole lines that both start and end with, less the context. Leaving those out
/// makes a small edit of a huge file quick.
fn equal_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    const BLOCK: usize = 256;
    let count_equal = |pairs: &mut dyn Iterator<Item = (&[u8], &[u8])>| -> usize {
        pairs.take_while(|(one, other)| one == other).map(|(one, _)| one.len()).sum()
    };
    let start = count_equal(&mut old.chunks(BLOCK).zip(new.chunks(BLOCK)));
    let end = count_equal(&mut old[start..].rchunks(BLOCK).zip(new[start..].rchunks(BLOCK)));
    (
        memrchr_iter(b'\n', &old[..start]).nth(CONTEXT_LINES).map_or(0, |at| at + 1),
        memchr_iter(b'\n', &old[old.len() - end..]).nth(CONTEXT_LINES).map_or(0, |at| end - at - 1),
    )
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

/// As a hunk's header gives it, where an empty one is named by the line before it.
fn span(skipped: usize, lines: Range<usize>) -> String {
    format!("{},{}", skipped + lines.start + usize::from(!lines.is_empty()), lines.len())
}

fn push_line(diff: &mut FileDiff, most_bytes: usize, sign: char, line: &[u8]) {
    diff.is_cut |= diff.hunks.len() + line.len() >= most_bytes;
    if !diff.is_cut {
        let ending = if line.ends_with(b"\n") { "" } else { "\n\\ No newline at end of file\n" };
        let _ = write!(diff.hunks, "{sign}{}{ending}", String::from_utf8_lossy(line));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn between(old: &str, new: &str, most_bytes: usize) -> FileDiff {
        file_diff(Path::new("/f"), Some(old.as_bytes()), Some(new.as_bytes()), most_bytes)
    }

    #[test]
    fn an_edit_deep_in_a_file_has_its_line_numbers_and_context() {
        let old: String = (1..=2000).map(|line| format!("line {line}\n")).collect();
        let diff = between(&old, &old.replace("line 1000\n", "changed\n"), 4096);
        let expected = "@@ -997,7 +997,7 @@\n line 997\n line 998\n line 999\n-line 1000\n+changed\n \
            line 1001\n line 1002\n line 1003\n";
        assert_eq!((diff.hunks.as_str(), diff.added, diff.removed), (expected, 1, 1));
    }

    #[test]
    fn a_cut_diff_still_counts_every_line() {
        let diff = between(&"old\n".repeat(300), "new", 100);
        assert_eq!((diff.added, diff.removed, diff.is_cut), (1, 300, true));
        assert!(diff.hunks.len() <= 100 && diff.hunks.ends_with("-old\n"), "{}", diff.hunks);
    }
}

//! The lines of one file that match.

use std::fmt::Write;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions};
use grep_matcher::{LineTerminator, Matcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkMatch};
use tokio_util::sync::CancellationToken;

use crate::blocking::Stoppable;
use crate::files::handle::{open_folder, open_listed, split};
use crate::invocation::brief;

/// Of a longer line, as in a minified file, only the part around the match is shown.
const LINE_BYTES_SHOWN: usize = 500;
const BYTES_BEFORE_MATCH: usize = 100;
const LONGEST_LINE_SEARCHED: usize = 64 * 1024 * 1024;
/// As far into a slice as the searcher looks for a NUL.
const SMALL_FILE: usize = 64 * 1024;

pub fn compile(pattern: &str) -> Result<RegexMatcher, String> {
    let mut builder = RegexMatcherBuilder::new();
    builder.multi_line(true).crlf(true);
    builder.build(pattern).map_err(|error| {
        format!(
            "The pattern is not valid: {}\nA pattern matches within one line. Put \\ before a \
             literal (, [, {{, *, + or ?.",
            brief(&error)
        )
    })
}

/// One thread's tools for searching file after file.
pub struct Scanner<'a> {
    matcher: RegexMatcher,
    searcher: Searcher,
    /// Files of one folder tend to come in a row.
    last_folder: Option<(PathBuf, Dir)>,
    small: Vec<u8>,
    budget: usize,
    stop: &'a CancellationToken,
}

#[derive(Default)]
pub struct Scanned {
    pub lines: String,
    pub is_binary: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(matcher: &RegexMatcher, budget: usize, stop: &'a CancellationToken) -> Self {
        let searcher = SearcherBuilder::new()
            .line_terminator(LineTerminator::crlf())
            .binary_detection(BinaryDetection::quit(0))
            .heap_limit(Some(LONGEST_LINE_SEARCHED))
            .build();
        let small = vec![0; SMALL_FILE];
        Self { matcher: matcher.clone(), searcher, last_folder: None, small, budget, stop }
    }

    /// `path` is resolved, and was a regular file a moment ago.
    pub fn scan(&mut self, path: &Path, label: &Path) -> io::Result<Scanned> {
        let (parent, name) = split(path)?;
        let folder = match self.last_folder.take() {
            Some(last) if last.0 == parent => last,
            _ => (parent.to_owned(), open_folder(parent)?),
        };
        let (_, folder) = self.last_folder.insert(folder);
        let (file, size) = open_listed(folder, name, OpenOptions::new().read(true))?;
        self.scan_open(file, size, label)
    }

    /// Stops once past the budget.
    pub fn scan_open(&mut self, file: File, size: u64, label: &Path) -> io::Result<Scanned> {
        let scanned = Scanned::default();
        let mut sink = Collector { matcher: &self.matcher, label, budget: self.budget, scanned };
        // Most files are small, and take one read in place of the searcher's three.
        if size < SMALL_FILE as u64 && file.read_at(&mut self.small, 0)? as u64 == size {
            self.searcher.search_slice(&self.matcher, &self.small[..size as usize], &mut sink)?;
        } else {
            self.searcher.search_reader(&self.matcher, Stoppable(file, self.stop), &mut sink)?;
        }
        // How many lines came before the first NUL was seen depends on the buffer's size.
        if sink.scanned.is_binary {
            sink.scanned.lines.clear();
        }
        Ok(sink.scanned)
    }
}

struct Collector<'a> {
    matcher: &'a RegexMatcher,
    label: &'a Path,
    budget: usize,
    scanned: Scanned,
}

impl Sink for Collector<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch<'_>) -> io::Result<bool> {
        let line = found.bytes();
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let mut start = 0;
        if line.len() > LINE_BYTES_SHOWN
            && let Ok(Some(first)) = self.matcher.find(line)
        {
            start = character_start(line, first.start().saturating_sub(BYTES_BEFORE_MATCH));
        }
        let end = character_start(line, line.len().min(start + LINE_BYTES_SHOWN));
        let cut = |is_cut| if is_cut { "…" } else { "" };
        writeln!(
            self.scanned.lines,
            "{}:{}:{}{}{}",
            self.label.display(),
            found.line_number().unwrap_or_default(),
            cut(start > 0),
            String::from_utf8_lossy(&line[start..end]),
            cut(end < line.len()),
        )
        .map_err(io::Error::other)?;
        Ok(self.scanned.lines.len() <= self.budget)
    }

    fn binary_data(&mut self, _: &Searcher, _: u64) -> io::Result<bool> {
        self.scanned.is_binary = true;
        Ok(false)
    }
}

/// The first place at or after `at` that is not inside a UTF-8 character.
fn character_start(line: &[u8], at: usize) -> usize {
    at + line[at..].iter().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count()
}

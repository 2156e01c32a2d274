//! Finds what plugins may draw cards for in a stretch of a session's log.

use std::ops::{ControlFlow, Range};

use serde::de::IgnoredAny;
use sideroom_api::{Author, FileDiff, Part, Result, Role, Seq, SessionId, ToolCall, ToolResult};
use sideroom_runtime::{CardSource, Subject};
use sideroom_store::{Entry, Kind, Logged, Reader};

/// The entries of one kind that are read at once, so that a long log costs what a short one does.
const MOST_READ: usize = 200;

/// What has been found, for the part of `within` that has been read.
pub struct CardSources {
    pub within: Range<Seq>,
    found: Vec<CardSource>,
}

impl CardSources {
    pub fn new(within: Range<Seq>) -> Self {
        Self { within, found: Vec::new() }
    }

    pub fn add_entries(&mut self, store: &Reader, session: &SessionId) -> Result<()> {
        let source = |Logged { seq: id, author, at, entry }| {
            let Entry::Plugin(data) = entry else { return None };
            let author = Author::plugin(&author)?.clone();
            Some(CardSource { id, at, subject: Subject::Entry { author, data: data.get().into() } })
        };
        let entries =
            store.newest(session, Kind::Plugin, self.within.clone(), MOST_READ, source)?;
        if let Some(oldest) = entries.get(MOST_READ - 1) {
            self.within.start = oldest.id;
        }
        self.found.extend(entries);
        Ok(())
    }

    pub fn add_tool_calls(&mut self, store: &Reader, session: &SessionId) -> Result<()> {
        let (mut read, mut results) = (0, Vec::new());
        // It goes past the stretch's start for the calls of its first results.
        store.walk_back(session, Kind::Message, 0..self.within.end, |logged| {
            let Logged { seq, at, entry: Entry::Message(entry), .. } = logged else {
                return ControlFlow::Continue(());
            };
            let is_within = seq >= self.within.start;
            if entry.message.role == Role::Assistant {
                for (id, at, result, diff) in results.drain(..) {
                    let subject = subject_of(entry.message.tool_calls(), result, diff);
                    self.found.extend(subject.map(|subject| CardSource { id, at, subject }));
                }
            } else if is_within
                && let Some(Part::ToolResult(result)) = entry.message.parts.into_iter().next()
            {
                results.push((seq, at, result, entry.diffs.iter().map(unified).collect()));
            }
            read += 1;
            if is_within && read == MOST_READ {
                self.within.start = seq;
            }
            let is_done = seq <= self.within.start && results.is_empty();
            if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }

    pub fn oldest_first(mut self) -> Vec<CardSource> {
        self.found.retain(|source| self.within.contains(&source.id));
        self.found.sort_by_key(|source| source.id);
        self.found
    }
}

/// Gives none for a call whose arguments are not JSON, which no hook could read.
fn subject_of<'a>(
    mut calls: impl Iterator<Item = &'a ToolCall>,
    ToolResult { call_id, text: output, is_error, .. }: ToolResult,
    diff: String,
) -> Option<Subject> {
    let ToolCall { name, arguments, .. } = calls.find(|call| call.id == call_id)?;
    let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
    serde_json::from_str::<IgnoredAny>(arguments).ok()?;
    Some(Subject::Tool { name: name.clone(), arguments: arguments.into(), output, is_error, diff })
}

fn unified(FileDiff { path, hunks, .. }: &FileDiff) -> String {
    format!("--- {path}\n+++ {path}\n{}\n", hunks.trim_end_matches('\n'))
}

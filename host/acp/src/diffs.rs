//! What a call did to a file, as the blocks that an editor draws.

use agent_client_protocol_schema::v1::{Diff, ToolCallContent};
use sideroom_protocol::text::{diff_text, inert};
use sideroom_protocol::{FileDiff, FileDiffKind};

use crate::blocks::fenced;

/// Returns a block for each hunk. A diff that was cut short has no whole sides, so it comes as text.
pub fn blocks(diff: &FileDiff) -> Vec<ToolCallContent> {
    let is_created = diff.kind == FileDiffKind::Created;
    let mut hunks = sides(&diff.hunks);
    if diff.is_cut || (hunks.is_empty() && !is_created) {
        return vec![fenced("diff", &inert(&diff_text(diff, usize::MAX))).into()];
    }
    if hunks.is_empty() {
        hunks.push(Default::default());
    }
    let block = |[old, new]: [String; 2]| {
        let old = (!is_created).then_some(old);
        Diff::new(&diff.path, new).old_text(old).into()
    };
    hunks.into_iter().map(block).collect()
}

/// The text of each hunk, before and after.
fn sides(hunks: &str) -> Vec<[String; 2]> {
    let mut all: Vec<[String; 2]> = Vec::new();
    let mut lines = hunks.split_inclusive('\n').peekable();
    while let Some(mut line) = lines.next() {
        // "\ No newline at end of file"
        if lines.next_if(|next| next.starts_with('\\')).is_some() {
            line = line.strip_suffix('\n').unwrap_or(line);
        }
        match (line.split_at_checked(1), all.last_mut()) {
            (Some(("-", text)), Some([old, _])) => *old += text,
            (Some(("+", text)), Some([_, new])) => *new += text,
            (Some((" ", text)), Some(both)) => both.iter_mut().for_each(|side| *side += text),
            _ => all.push(Default::default()),
        }
    }
    all
}

use sideroom_sdk::context::{self, Piece, PieceKind};
use sideroom_sdk::{Call, ContextHook, Result, setting};

struct Prune;

sideroom_sdk::export!(Prune: ContextHook);

/// A shorter result is not worth leaving out.
const LONG: usize = 1000;
const PRUNED: &str = "[This old output is left out. Call the tool again if you need it.]";

fn is_long_result(piece: &Piece) -> bool {
    matches!(piece.kind, PieceKind::ToolResult) && piece.text.len() >= LONG
}

impl ContextHook for Prune {
    fn edit_context(_: &Call, fresh: &[Piece]) -> Result<()> {
        if !fresh.iter().any(is_long_result) {
            return Ok(());
        }
        let (keep, long) = (setting::<usize>("keep")?.max(1), long_results()?);
        // Each pruning costs the prompt cache, so it waits until there is much to gain.
        if long.len() >= 2 * keep {
            long[keep..].iter().try_for_each(|id| context::rewrite(id, PRUNED))?;
        }
        Ok(())
    }
}

/// Their ids, newest first.
fn long_results() -> Result<Vec<String>> {
    let (mut ids, mut page) = (Vec::new(), context::pieces(None, 1000)?);
    while let Some(oldest) = page.first() {
        ids.extend(page.iter().rev().filter(|it| is_long_result(it)).map(|it| it.id.clone()));
        page = context::pieces(Some(&oldest.id), 1000)?;
    }
    Ok(ids)
}

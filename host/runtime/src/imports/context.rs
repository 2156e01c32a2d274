use std::sync::Arc;

use sideroom_api::{self as api, ContextEditor, Error, Page, PieceEdit};
use sideroom_manifest::Watcher;

use super::{Answer, State};
use crate::Permission;
use crate::bindings::host::context::{Host, Piece, PieceKind};
use crate::convert::all;
use crate::plugin::ONLY_WATCHES;

/// Charged for each edit, beside its text.
const BYTES_EACH: usize = 256;

impl State {
    fn editor(&self) -> api::Result<Arc<dyn ContextEditor>> {
        self.require(Permission::Context)?;
        let outside = || Error::Conflict("the context is there only during a context hook".into());
        self.context.clone().ok_or_else(outside)
    }

    fn edit_piece(&mut self, id: &str, edit: PieceEdit) -> Answer<()> {
        let editor = self.editor()?;
        if self.profile.manifest.only_watches.contains(&Watcher::Context) {
            return Err(Error::Denied(ONLY_WATCHES.into()).into());
        }
        let bytes = match &edit {
            PieceEdit::Rewrite(text) | PieceEdit::InsertAfter(text) => text.len(),
            PieceEdit::Remove => 0,
        };
        // The agent keeps the edit, so it counts as the guest's memory.
        self.handles.charge(BYTES_EACH + bytes, &mut self.account)?;
        Ok(editor.edit(id, edit)?)
    }
}

impl Host for State {
    fn pieces(&mut self, before: Option<String>, limit: u32) -> Answer<Vec<Piece>> {
        Ok(all(self.editor()?.pieces(before.as_deref(), Page::LARGEST.min(limit as usize))?))
    }

    fn rewrite(&mut self, id: String, text: String) -> Answer<()> {
        self.edit_piece(&id, PieceEdit::Rewrite(text))
    }

    fn remove(&mut self, id: String) -> Answer<()> {
        self.edit_piece(&id, PieceEdit::Remove)
    }

    fn insert_after(&mut self, id: String, text: String) -> Answer<()> {
        self.edit_piece(&id, PieceEdit::InsertAfter(text))
    }

    fn restore(&mut self) -> Answer<()> {
        self.editor()?.restore();
        Ok(())
    }
}

impl From<api::Piece> for Piece {
    fn from(api::Piece { id, kind, tool, text }: api::Piece) -> Self {
        let kind = match kind {
            api::PieceKind::System => PieceKind::System,
            api::PieceKind::User => PieceKind::User,
            api::PieceKind::Assistant => PieceKind::Assistant,
            api::PieceKind::Notice => PieceKind::Notice,
            api::PieceKind::Thinking => PieceKind::Thinking,
            api::PieceKind::Image => PieceKind::Image,
            api::PieceKind::ToolCall => PieceKind::ToolCall,
            api::PieceKind::ToolResult => PieceKind::ToolResult,
        };
        Self { id, kind, tool, text }
    }
}

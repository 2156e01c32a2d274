use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use sideroom_api::{Error, Result, RunningTool};

use super::{Answer, State};
use crate::bindings::host::running_tool::Host;
use crate::deadline::Budget;

/// Charged for each image and each piece of progress, beside its bytes.
const BYTES_EACH: usize = 4096;

impl State {
    /// The tool call that the plugin runs. Its hooks get the same call, with a hook's budget.
    fn own_tool_call(&self) -> Result<Arc<RunningTool>> {
        let running = self.call()?.tool.clone().filter(|_| self.budget == Budget::Call);
        running.ok_or_else(|| Error::Conflict("only a tool can do this, while it runs".into()))
    }
}

impl Host for State {
    fn call_id(&mut self) -> Option<String> {
        self.call.as_ref()?.tool.as_ref()?.call_id.clone()
    }

    fn show_progress(&mut self, text: String) -> Answer<()> {
        let running = self.own_tool_call()?;
        self.check_notice_size(text.len())?;
        self.handles.charge(BYTES_EACH + text.len(), &mut self.account)?;
        running.on_progress.iter().for_each(|show| show(&text));
        Ok(())
    }

    fn attach_image(&mut self, image: Vec<u8>) -> Answer<()> {
        let running = self.own_tool_call()?;
        self.handles.charge(BYTES_EACH + image.len(), &mut self.account)?;
        running.images.lock().push(image);
        Ok(())
    }

    fn end_turn(&mut self) -> Answer<()> {
        self.own_tool_call()?.ends_turn.store(true, Relaxed);
        Ok(())
    }
}

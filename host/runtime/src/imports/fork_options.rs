use sideroom_api::parse_seq;
use wasmtime::Result;
use wasmtime::component::Resource;

use super::State;
use super::handles::Held;
use crate::bindings::host::sessions::{Approval, Cut, ForkOptions, HostForkOptions, Mode, ToolSet};

type Handle = Resource<ForkOptions>;

impl State {
    fn hold_text(&mut self, text: String) -> Result<Option<String>> {
        self.handles.charge(text.len(), &mut self.account)?;
        Ok(Some(text))
    }
}

impl HostForkOptions for State {
    fn new(&mut self) -> Result<Handle> {
        self.handles.add(Held::ForkOptions(Box::default()), &mut self.account)
    }

    fn ephemeral(&mut self, options: Handle) -> Result<()> {
        self.handles.fork_options(&options).map(|options| options.ephemeral = true)
    }

    fn cut(&mut self, options: Handle, cut: Cut) -> Result<()> {
        self.handles.fork_options(&options).map(|options| options.cut = cut.into())
    }

    fn cut_after(&mut self, options: Handle, message: String) -> Result<()> {
        // No message has the number 0, so `fork` says that there is no such message.
        let cut = sideroom_api::Cut::After(parse_seq(&message).unwrap_or(0));
        self.handles.fork_options(&options).map(|options| options.cut = cut)
    }

    fn mode(&mut self, options: Handle, mode: Mode) -> Result<()> {
        self.handles.fork_options(&options).map(|options| options.posture.mode = mode.into())
    }

    fn approval(&mut self, options: Handle, approval: Approval) -> Result<()> {
        self.handles
            .fork_options(&options)
            .map(|options| options.posture.approval = approval.into())
    }

    fn tools(&mut self, options: Handle, tools: ToolSet) -> Result<()> {
        self.handles.fork_options(&options).map(|options| options.posture.tools = tools.into())
    }

    fn forbid_jobs(&mut self, options: Handle) -> Result<()> {
        self.handles.fork_options(&options).map(|options| options.posture.jobs = false)
    }

    fn forbid_forks(&mut self, options: Handle) -> Result<()> {
        self.handles.fork_options(&options).map(|options| options.posture.forks = false)
    }

    fn message_limit(&mut self, options: Handle, bytes: u32) -> Result<()> {
        self.handles
            .fork_options(&options)
            .map(|options| options.message_bytes = Some(bytes as usize))
    }

    fn model(&mut self, options: Handle, model: String) -> Result<()> {
        let model = self.hold_text(model)?;
        self.handles.fork_options(&options).map(|options| options.model = model)
    }

    fn boundary(&mut self, options: Handle, text: String) -> Result<()> {
        let text = self.hold_text(text)?;
        self.handles.fork_options(&options).map(|options| options.boundary = text)
    }

    fn context(&mut self, options: Handle, text: String) -> Result<()> {
        let text = self.hold_text(text)?;
        self.handles.fork_options(&options).map(|options| options.context = text)
    }

    fn key(&mut self, options: Handle, key: String) -> Result<()> {
        let key = self.hold_text(key)?;
        self.handles.fork_options(&options).map(|options| options.key = key)
    }

    fn data(&mut self, options: Handle, data: String) -> Result<()> {
        let data = self.hold_text(data)?;
        self.handles.fork_options(&options).map(|options| options.data = data)
    }

    fn drop(&mut self, _: Handle) -> Result<()> {
        Ok(())
    }
}

use std::sync::Arc;

use sideroom_api::capability::ProcessStreams;
use sideroom_api::{Error, Portion, ProcessInfo, Result};

use super::{Answer, State};
use crate::bindings::host::processes::{Host, Process};

const LONGEST_NAME: usize = 4096;

impl State {
    fn streams_of(&self, name: &str) -> Result<Arc<dyn ProcessStreams>> {
        self.require_any_program()?;
        self.agent()?.processes()?.find(self.call()?, self.plugin(), name)
    }

    async fn read_portion(
        &mut self,
        name: &str,
        portion: Portion,
        wait_ms: u32,
    ) -> Answer<Option<Vec<u8>>> {
        let (streams, wait) = (self.streams_of(name)?, self.program_wait(Some(wait_ms)));
        // Else a plugin that polls would never use up its time.
        let is_waiting = wait_ms > 0;
        Ok(self.pauses.during_if(is_waiting, streams.read(portion, wait)).await?)
    }
}

impl Host for State {
    async fn start(
        &mut self,
        name: String,
        program: String,
        arguments: Vec<String>,
        environment: Option<Vec<(String, String)>>,
        workdir: Option<String>,
    ) -> Answer<bool> {
        let environment = environment.unwrap_or_default();
        let command = self.granted_command(program, arguments, environment, workdir)?;
        if !(1..=LONGEST_NAME).contains(&name.len()) {
            let why = format!("give the program a name of 1 to {LONGEST_NAME} bytes");
            return Err(Error::Invalid(why).into());
        }
        let call = self.nested_call()?;
        Ok(call.agent.processes()?.start(&call, &self.profile.id, &name, command).await?)
    }

    fn write(&mut self, name: String, data: Vec<u8>) -> Answer<()> {
        Ok(self.streams_of(&name)?.write(data)?)
    }

    fn close_input(&mut self, name: String) -> Answer<()> {
        self.streams_of(&name)?.close_input();
        Ok(())
    }

    async fn read(&mut self, name: String, wait_ms: u32) -> Answer<Option<Vec<u8>>> {
        self.read_portion(&name, Portion::Available, wait_ms).await
    }

    async fn read_line(&mut self, name: String, wait_ms: u32) -> Answer<Option<String>> {
        Ok(self.read_portion(&name, Portion::Line, wait_ms).await?.as_deref().map(lossy))
    }

    async fn read_message(&mut self, name: String, wait_ms: u32) -> Answer<Option<String>> {
        Ok(self.read_portion(&name, Portion::Message, wait_ms).await?.as_deref().map(lossy))
    }

    fn held(&mut self) -> Answer<Vec<Process>> {
        self.require_any_program()?;
        let held = self.agent()?.processes()?.held(self.call()?, self.plugin())?;
        let convert = |ProcessInfo { name, status, stderr }| Process { name, status, stderr };
        Ok(held.into_iter().map(convert).collect())
    }

    async fn stop(&mut self, name: String) -> Answer<()> {
        self.require_any_program()?;
        let call = self.call()?.clone();
        Ok(call.agent.processes()?.stop(&call, &self.profile.id, &name).await?)
    }
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

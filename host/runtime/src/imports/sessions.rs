use std::sync::Arc;

use sideroom_api::{Author, Call, Error, Header, LoopHooks, Moment, Page};
use wasmtime::component::Resource;

use super::handles::Held;
use super::{Answer, State, check_json};
use crate::Permission;
use crate::bindings::host::sessions::{
    Entry, ForkOptions, Host, HostSession, Message, Mode, Receipt, Session, Waiting, WhenBusy,
};
use crate::convert::{self, all};

type Handle = Resource<Session>;

impl State {
    fn hand_out(&mut self, session: Header) -> Answer<Handle> {
        Ok(self.handles.add(Held::Session(Arc::new(session)), &mut self.account)?)
    }

    fn session_to_change(&self, handle: &Handle) -> Answer<Arc<Header>> {
        let session = self.handles.session(handle)?;
        self.check_may_change(&session)?;
        Ok(session)
    }

    fn own_fork(&self, handle: &Handle) -> Answer<Arc<Header>> {
        let session = self.handles.session(handle)?;
        if !self.owns(&session) {
            return Err(Error::Denied("a plugin can do this only to its own forks".into()).into());
        }
        Ok(session)
    }

    async fn erase(&mut self, fork: &Header) -> Answer<Vec<Waiting>> {
        if !fork.ephemeral {
            self.check_may_persist()?;
        }
        let agent = self.agent()?;
        Ok(all(self.write(agent.forks()?.delete(&fork.id)).await?))
    }

    fn author(&self) -> Author {
        Author::Plugin(self.plugin().clone())
    }
}

impl Host for State {
    fn current(&mut self) -> Answer<Handle> {
        self.hand_out(self.current_session(Permission::Sessions)?)
    }

    fn open(&mut self, id: String) -> Answer<Handle> {
        self.require(Permission::Sessions)?;
        self.hand_out(self.reach_session(&id.into())?)
    }
}

impl HostSession for State {
    fn id(&mut self, session: Handle) -> wasmtime::Result<String> {
        Ok(self.handles.session(&session)?.id.to_string())
    }

    fn parent(&mut self, session: Handle) -> wasmtime::Result<Option<String>> {
        Ok(self.handles.session(&session)?.parent.clone().map(String::from))
    }

    fn workspace(&mut self, session: Handle) -> wasmtime::Result<String> {
        Ok(self.handles.session(&session)?.workspace.display().to_string())
    }

    fn title(&mut self, session: Handle) -> wasmtime::Result<String> {
        Ok(self.handles.session(&session)?.title.clone())
    }

    fn model(&mut self, session: Handle) -> wasmtime::Result<String> {
        Ok(self.handles.session(&session)?.settings.model.clone())
    }

    fn mode(&mut self, session: Handle) -> wasmtime::Result<Mode> {
        Ok(self.handles.session(&session)?.settings.posture.mode.into())
    }

    fn is_ephemeral(&mut self, session: Handle) -> wasmtime::Result<bool> {
        Ok(self.handles.session(&session)?.ephemeral)
    }

    fn is_own_fork(&mut self, session: Handle) -> wasmtime::Result<bool> {
        Ok(self.owns(&*self.handles.session(&session)?))
    }

    fn data(&mut self, session: Handle) -> wasmtime::Result<Option<String>> {
        let session = self.handles.session(&session)?;
        Ok(session.data.clone().filter(|_| self.owns(&session)))
    }

    fn created_at(&mut self, session: Handle) -> wasmtime::Result<u64> {
        Ok(self.handles.session(&session)?.created_at)
    }

    fn updated_at(&mut self, session: Handle) -> wasmtime::Result<u64> {
        Ok(self.handles.session(&session)?.updated_at)
    }

    fn is_running(&mut self, session: Handle) -> wasmtime::Result<bool> {
        Ok(self.agent()?.sessions()?.running_turn(&self.handles.session(&session)?.id).is_some())
    }

    fn messages(
        &mut self,
        session: Handle,
        before: Option<String>,
        limit: u32,
    ) -> Answer<Vec<Message>> {
        let session = self.handles.session(&session)?;
        let page = Page::parse(before.as_deref(), limit as usize)?;
        let messages = self.agent()?.sessions()?.messages(&session.id, page)?;
        Ok(messages
            .into_iter()
            .map(|it| convert::message(it.seq, it.message, session.cut))
            .collect())
    }

    async fn fork(&mut self, parent: Handle, options: Resource<ForkOptions>) -> Answer<Handle> {
        let parent = self.handles.session(&parent)?;
        let mut options = std::mem::take(self.handles.fork_options(&options)?);
        if let Some(data) = &options.data {
            check_json(data, "the fork's data")?;
        }
        let call = self.call()?;
        if let Some(calling) = &call.session {
            options.posture = options.posture.narrowed_to(calling.settings.posture);
        }
        let may_fork = |session: &Header| session.settings.posture.forks;
        if call.caller != Author::User
            && !(may_fork(&parent) && call.session.as_deref().is_none_or(may_fork))
        {
            return Err(Error::Denied("only the user can fork this session".into()).into());
        }
        if !(options.ephemeral || parent.ephemeral) {
            self.check_may_persist()?;
        }
        let about_parent =
            Arc::new(Call { session: Some(parent.clone()), ..Call::clone(&*self.nested_call()?) });
        let runtime = self.runtime()?;
        let allowed = self.pauses.during(runtime.on_session(&about_parent, Moment::Forking));
        allowed.await.map_err(Error::Denied)?;
        let (agent, owner) = (self.agent()?, self.plugin().clone());
        let fork = self.write(agent.forks()?.fork(&parent.id, &owner, options)).await?;
        self.hand_out(fork)
    }

    fn forks(&mut self, parent: Handle) -> Answer<Vec<Handle>> {
        let parent = self.handles.session(&parent)?;
        let forks = self.agent()?.forks()?.forks(&parent.id, self.plugin())?;
        forks.into_iter().map(|fork| self.hand_out(fork)).collect()
    }

    async fn submit(
        &mut self,
        session: Handle,
        text: String,
        when_busy: WhenBusy,
    ) -> Answer<Receipt> {
        let (session, agent) = (self.session_to_change(&session)?, self.agent()?);
        let submit = agent.inbox()?.submit(&session.id, text, when_busy.into(), self.author());
        Ok(self.write(submit).await?.into())
    }

    async fn ask(&mut self, session: Handle, text: String) -> Answer<String> {
        let (session, call) = (self.session_to_change(&session)?, self.nested_call()?);
        Ok(self.pauses.during(call.agent.inbox()?.ask(&call, &session.id, text)).await?)
    }

    fn follow_turn(&mut self, session: Handle) -> Answer<()> {
        let session = self.handles.session(&session)?;
        if self.agent()?.sessions()?.running_turn(&session.id).is_none() {
            return Err(Error::Conflict("no turn is running in that session".into()).into());
        }
        self.runtime()?.events.follow_turn(self.plugin(), &session.id);
        Ok(())
    }

    async fn compact(&mut self, session: Handle, instructions: String) -> Answer<()> {
        let (session, call) = (self.session_to_change(&session)?, self.nested_call()?);
        Ok(self
            .pauses
            .during(call.agent.compaction()?.compact(&call, &session.id, &instructions))
            .await?)
    }

    fn queue(&mut self, session: Handle) -> Answer<Vec<Waiting>> {
        Ok(all(self.agent()?.inbox()?.queue(&self.handles.session(&session)?.id)?))
    }

    async fn edit_queued(&mut self, session: Handle, id: String, text: String) -> Answer<u32> {
        let (session, agent) = (self.session_to_change(&session)?, self.agent()?);
        Ok(self.write(agent.inbox()?.edit_queued(&session.id, id.into(), text)).await? as u32)
    }

    async fn cancel_queued(&mut self, session: Handle, id: String) -> Answer<(String, u32)> {
        let (session, agent) = (self.session_to_change(&session)?, self.agent()?);
        let taken = self.write(agent.inbox()?.cancel_queued(&session.id, id.into())).await?;
        Ok((taken.text, taken.depth as u32))
    }

    async fn stop(&mut self, session: Handle) -> Answer<()> {
        let (session, agent) = (self.session_to_change(&session)?, self.agent()?);
        agent.inbox()?;
        let stopping = async move { agent.inbox()?.stop(&session.id).await };
        // The turn's last hooks may be waiting for this very instance.
        if self.profile.manifest.session_instances {
            tokio::spawn(stopping);
            return Ok(());
        }
        Ok(self.pauses.during(stopping).await?)
    }

    async fn resume(&mut self, session: Handle) -> Answer<()> {
        let (session, agent) = (self.session_to_change(&session)?, self.agent()?);
        Ok(self.write(agent.inbox()?.resume(&session.id)).await?)
    }

    async fn set_model(&mut self, session: Handle, model: String) -> Answer<()> {
        let (session, agent) = (self.session_to_change(&session)?, self.agent()?);
        Ok(self.write(agent.sessions()?.set_model(&session.id, model, self.author())).await?)
    }

    async fn close(&mut self, fork: Handle) -> Answer<Vec<Waiting>> {
        let fork = self.own_fork(&fork)?;
        if !fork.ephemeral {
            return Err(Error::Conflict("this fork is durable; use `delete`".into()).into());
        }
        self.erase(&fork).await
    }

    async fn delete(&mut self, fork: Handle) -> Answer<Vec<Waiting>> {
        let fork = self.own_fork(&fork)?;
        self.erase(&fork).await
    }

    async fn promote(&mut self, fork: Handle) -> Answer<String> {
        let fork = self.own_fork(&fork)?;
        if self.call()?.caller != Author::User {
            return Err(Error::Denied("only the user can promote a fork".into()).into());
        }
        let agent = self.agent()?;
        Ok(self.write(agent.forks()?.promote(&fork.id)).await?.id.into())
    }

    async fn append_entry(&mut self, session: Handle, data: String) -> Answer<()> {
        let session = self.session_to_change(&session)?;
        check_json(&data, "the entry")?;
        let (agent, plugin) = (self.agent()?, self.plugin().clone());
        Ok(self.write(agent.sessions()?.append_entry(&session.id, &plugin, data)).await?)
    }

    fn entries(
        &mut self,
        session: Handle,
        before: Option<String>,
        limit: u32,
    ) -> Answer<Vec<Entry>> {
        let session = self.handles.session(&session)?;
        let page = Page::parse(before.as_deref(), limit as usize)?;
        let entries = self.agent()?.sessions()?.entries(&session.id, self.plugin(), page)?;
        Ok(entries.into_iter().map(|(seq, data)| Entry { id: seq.to_string(), data }).collect())
    }

    fn drop(&mut self, _: Handle) -> wasmtime::Result<()> {
        Ok(())
    }
}

//! What plugins, and clients too, may ask of the agent.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::value::RawValue;
use sideroom_api::{
    Agent, AnswerForm, Audience, Author, Call, Condition, Error, Exec, ExecOutput, FileInfo,
    ForkOptions, Header, Level, Located, LoggedMessage, Page, PluginId, Receipt, Result, Revert,
    RevertOptions, RevertPlan, Seq, Shelf, TakenBack, ToolOutput, Waiting, WhenBusy,
};
use tokio_util::sync::CancellationToken;

use crate::log::{Batch, Durability, Entry};
use crate::question::Question;
use crate::{LocalAgent, SettingsChange, folders};

#[async_trait]
impl Agent for LocalAgent {
    fn header(&self, session: &str) -> Result<Header> {
        self.log.header(session)
    }

    fn running_turn(&self, session: &str) -> Option<String> {
        self.slots.with(session, |slot| slot.turn().map(|turn| turn.run.clone()))
    }

    fn messages(&self, session: &str, page: Page) -> Result<Vec<LoggedMessage>> {
        let messages = self.log.messages(session, page)?.into_iter();
        Ok(messages.map(|it| LoggedMessage { seq: it.seq, message: it.entry.message }).collect())
    }

    fn set_model(&self, session: &str, model: &str, author: Author) -> Result<()> {
        let change = SettingsChange { model: Some(model.into()), ..SettingsChange::default() };
        self.change_settings(session, change, author).map(drop)
    }

    fn append_entry(&self, session: &str, plugin: &PluginId, data: &str) -> Result<()> {
        let data = RawValue::from_string(data.into())
            .map_err(|error| Error::Invalid(error.to_string()))?;
        self.claimed(session, |claim| {
            self.check_text(&claim.header, data.get())?;
            self.record(
                claim,
                Batch::of(Author::Plugin(plugin.clone()), Entry::Plugin(data)),
                Durability::Synced,
            )
        })
    }

    fn entries(&self, session: &str, plugin: &PluginId, page: Page) -> Result<Vec<(Seq, String)>> {
        self.log.plugin_entries(session, plugin, page)
    }

    fn fork(&self, parent: &str, owner: &PluginId, options: ForkOptions) -> Result<Header> {
        // Under the parent's slot, so that its deletion here sees every ephemeral fork.
        self.slots.with(parent, |_| self.fork_session(parent, owner, options))
    }

    fn forks(&self, parent: &str, owner: &PluginId) -> Result<Vec<Header>> {
        self.log.forks(parent, owner)
    }

    fn promote(&self, fork: &str) -> Result<Header> {
        self.promote_fork(fork)
    }

    fn delete(&self, session: &str) -> Result<Vec<Waiting>> {
        self.delete_session(session)
    }

    fn submit(
        &self,
        session: &str,
        text: String,
        when_busy: WhenBusy,
        author: Author,
    ) -> Result<Receipt> {
        self.submit_with(session, text, Vec::new(), when_busy, author)
    }

    fn queue(&self, session: &str) -> Result<Vec<Waiting>> {
        self.slots.with(session, |slot| Ok(self.inbox_of(session, slot)?.queue()))
    }

    fn edit_queued(&self, session: &str, id: &str, text: String) -> Result<usize> {
        self.claimed(session, |claim| {
            self.check_text(&claim.header, &text)?;
            self.change_inbox(claim, |inbox| inbox.edit(id, text.into()))
        })
    }

    fn cancel_queued(&self, session: &str, id: &str) -> Result<TakenBack> {
        self.claimed(session, |claim| self.change_inbox(claim, |inbox| inbox.cancel(id)))
    }

    fn resume(&self, session: &str) -> Result<()> {
        self.claimed(session, |claim| self.change_inbox(claim, |inbox| (Ok(()), inbox.resume())))
    }

    async fn stop(&self, session: &str) -> Result<()> {
        match self.request_stop(session) {
            Some(ended) => {
                ended.cancelled().await;
                Ok(())
            }
            // Says so if there is no such session, or if another process runs it.
            None => self.claimed(session, |_| Ok(())),
        }
    }

    async fn ask(&self, call: &Arc<Call>, session: &str, text: String) -> Result<String> {
        self.run_turn_for(call, session, text).await
    }

    async fn compact(&self, call: &Arc<Call>, session: &str, instructions: &str) -> Result<()> {
        self.compact_idle(call, session, instructions).await
    }

    async fn complete(
        &self,
        call: &Arc<Call>,
        model: Option<&str>,
        system: String,
        prompt: String,
    ) -> Result<String> {
        self.complete_once(call, model, system, prompt).await
    }

    async fn call_tool(&self, call: &Arc<Call>, name: &str, arguments: &str) -> Result<ToolOutput> {
        let sessionless =
            || Error::Invalid("a tool runs only in a call that is made for a session".into());
        let session = self.log.header(&call.session.as_ref().ok_or_else(sessionless)?.id)?;
        let id = session.id.clone();
        let call = Arc::new(Call { session: Some(Arc::new(session)), ..Call::clone(call) });
        // The plugin's own call is dropped on a stop, and this one with it.
        let never = CancellationToken::new();
        let done =
            self.call_through_guards(&call, None, name, arguments, &never, &mut |_| {}).await;
        self.release_idle_shell(&id);
        Ok(done.output)
    }

    fn tell_model(
        &self,
        plugin: &PluginId,
        to: Audience,
        key: Option<&str>,
        text: &str,
    ) -> Result<()> {
        self.log.post_notice(plugin, &to, key, text)
    }

    fn tell_user(&self, plugin: &PluginId, to: Option<Audience>, level: Level, text: &str) {
        self.show_notice(Some(plugin), to, level, text);
    }

    async fn ask_user(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        question: String,
        form: AnswerForm,
    ) -> Option<String> {
        let question = Question::of_plugin(plugin, question, form);
        self.seek_approval(call, call.session.as_ref()?, question).await.ok()
    }

    fn send_frame(&self, about: Option<&str>, kind: &str, data: String) {
        let Some(session) = about else { return self.observer.frame(kind, data) };
        self.slots.with(session, |slot| {
            let is_open = slot
                .claim
                .as_ref()
                .map_or_else(|| self.log.header(session).is_ok(), |claim| !claim.is_closed);
            if is_open {
                self.observer.frame(kind, data);
            }
        });
    }

    fn storage_get(&self, shelf: &Shelf<'_>, key: &str) -> Result<Option<Vec<u8>>> {
        self.log.storage_get(shelf, key)
    }

    fn storage_set(
        &self,
        shelf: &Shelf<'_>,
        key: &str,
        value: Option<&[u8]>,
        when: Condition<'_>,
    ) -> Result<bool> {
        self.log.storage_set(shelf, key, value, when)
    }

    fn storage_keys(&self, shelf: &Shelf<'_>, prefix: &str) -> Result<Vec<String>> {
        self.log.storage_keys(shelf, prefix)
    }

    async fn locate(&self, call: &Arc<Call>, path: &Path, with_roots: bool) -> Result<Located> {
        self.locate_for(call, path, with_roots).await
    }

    fn read_file(&self, path: &Path) -> Result<Vec<u8>> {
        self.toolbox.read_file(&self.unaliased(path)?, self.limits.storage_value_bytes)
    }

    fn stat(&self, path: &Path) -> Result<Option<FileInfo>> {
        self.toolbox.stat(&self.unaliased(path)?)
    }

    fn list_folder(&self, path: &Path) -> Result<Vec<FileInfo>> {
        self.toolbox.list_folder(&self.unaliased(path)?)
    }

    async fn write_file(
        &self,
        call: &Arc<Call>,
        path: &Path,
        content: Option<&[u8]>,
    ) -> Result<()> {
        self.write_for(call, path, content).await
    }

    async fn exec(&self, call: &Arc<Call>, plugin: &PluginId, command: Exec) -> Result<ExecOutput> {
        self.exec_for(call, plugin, command).await
    }

    fn data_folder(&self, call: &Call, plugin: &PluginId) -> Result<PathBuf> {
        self.make_data_folder(call, plugin)
    }

    async fn writable_roots(&self, call: &Arc<Call>) -> Result<Vec<PathBuf>> {
        self.writable_roots_for(call).await
    }

    async fn approve_host(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        host: &str,
        request: &str,
    ) -> Result<()> {
        let sessionless = || {
            Error::Denied(format!("{host} needs approval, and this call has no session to ask in"))
        };
        let session = call.session.as_ref().ok_or_else(sessionless)?;
        let question = Question::about_host(plugin, host, request);
        self.seek_approval(call, session, question).await.map(drop).map_err(Error::Denied)
    }

    async fn journal_turns(&self, call: &Arc<Call>) -> Result<Vec<String>> {
        self.journal_turns_for(call).await
    }

    async fn plan_revert(&self, call: &Arc<Call>, revert: Revert) -> Result<Option<RevertPlan>> {
        self.plan_revert_for(call, revert).await
    }

    async fn journal_diff(&self, call: &Arc<Call>, revert: Revert) -> Result<String> {
        self.journal_diff_for(call, revert).await
    }

    async fn revert(
        &self,
        call: &Arc<Call>,
        revert: Revert,
        options: RevertOptions,
        is_by_user: bool,
    ) -> Result<RevertPlan> {
        self.revert_for(call, revert, options, is_by_user).await
    }

    fn resolve_folder(&self, path: &Path) -> Result<PathBuf> {
        self.existing_folder(path)
    }

    fn normalize_folder(&self, path: &Path) -> Result<PathBuf> {
        folders::normalize(path)
    }
}

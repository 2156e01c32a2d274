//! The one way to a tool, for the model, the user and plugins: the checks, the run, then the after-hooks.

mod catalog;
mod checks;
mod finished;
mod habits;
mod schemas;
mod sight;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use async_trait::async_trait;
use sideroom_api::{
    Attributed, Call, Error, ExternalTools, Header, Limits, Plugins, Result, ToolOutput, capability,
};
use sideroom_store::Store;
use sideroom_tools::{Ran, Rejection, Scope, Toolbox, checked_image};
use tokio_util::sync::CancellationToken;

pub use self::catalog::ToolCatalog;
use self::checks::Cleared;
pub use self::checks::ToolChecks;
pub use self::finished::FinishedCall;
use crate::approvals::CommandUser;
use crate::journal::TurnLogs;
use crate::notices::Notices;
use crate::session::LiveSessions;

const MOST_IMAGES: usize = 20;

const STOPPED: &str = "The turn was stopped before this call finished.";

#[derive(Clone, Copy)]
pub struct ToolRequest<'a> {
    /// The id that the model gave the call, or none if the user or a plugin makes it.
    pub call_id: Option<&'a str>,
    pub name: &'a str,
    pub arguments: &'a str,
}

pub struct ToolRunner {
    pub(crate) store: Arc<Store>,
    pub(crate) live: Arc<LiveSessions>,
    pub(crate) checks: ToolChecks,
    pub(crate) plugins: Arc<dyn Plugins>,
    pub(crate) external: Arc<dyn ExternalTools>,
    pub(crate) toolbox: Arc<Toolbox>,
    pub(crate) turn_logs: Arc<TurnLogs>,
    pub(crate) notices: Arc<Notices>,
    pub(crate) limits: Limits,
}

impl ToolRunner {
    /// Runs a call that is no step of a turn, in the session as it is now.
    pub async fn run_outside_turn(
        &self,
        call: &Call,
        name: &str,
        arguments: &str,
        stop: &CancellationToken,
    ) -> Result<ToolOutput> {
        let sessionless =
            || Error::Invalid("a tool runs only in a call that is made for a session".into());
        let session =
            Arc::new(self.store.header(&call.session.as_ref().ok_or_else(sessionless)?.id)?);
        Ok(self
            .run_alone(Call { session: Some(session), ..call.clone() }, name, arguments, stop)
            .await)
    }

    /// Like [`Self::run_outside_turn`], for a call that has just been made and only for a plugin's tool.
    pub async fn run_of_plugin(
        &self,
        call: &Arc<Call>,
        name: &str,
        arguments: &str,
    ) -> Result<ToolOutput> {
        if !self.plugins.tools(call).await.iter().any(|tool| tool.name == name) {
            return Err(Error::Invalid(format!("no enabled plugin has a tool `{name}`")));
        }
        Ok(self.run_alone(Call::clone(call), name, arguments, &CancellationToken::new()).await)
    }

    async fn run_alone(
        &self,
        call: Call,
        name: &str,
        arguments: &str,
        stop: &CancellationToken,
    ) -> ToolOutput {
        let call = Arc::new(Call { tool: Some(Arc::default()), ..call });
        let request = ToolRequest { call_id: None, name, arguments };
        let finished = self.run(&call, request, stop, &mut |_| {}).await;
        call.session.iter().for_each(|session| self.release_idle_shell(&session.id));
        finished.output
    }

    /// A shell is kept for a turn, and outside one nothing else would end it.
    pub(crate) fn release_idle_shell(&self, session: &str) {
        if !self.live.is_running(session) {
            self.toolbox.end_turn(session);
        }
    }

    pub(crate) async fn run(
        &self,
        call: &Arc<Call>,
        request: ToolRequest<'_>,
        stop: &CancellationToken,
        on_output: &mut (dyn FnMut(&str) + Send),
    ) -> FinishedCall {
        let (failed, name) = (FinishedCall::failed, request.name);
        let Some(session) = &call.session else {
            return failed("A tool runs only in a call that is made for a session.".into(), true);
        };
        let (cleared, arguments) =
            match stop.run_until_cancelled(self.checks.clear(call, session, request)).await {
                Some(Ok(cleared)) => cleared,
                Some(Err(Rejection::Refused(why))) => return failed(why, true),
                Some(Err(Rejection::Failed(why))) => return failed(why, false),
                None => return failed(STOPPED.into(), false),
            };
        let (request, started) = (ToolRequest { arguments: &arguments, ..request }, Instant::now());
        let Ran { mut output, diffs, seen } =
            match self.perform(call, session, cleared, request, stop, on_output).await {
                Ok(ran) => ran,
                Err(error) => return failed(error.to_string(), false),
            };
        tracing::debug!(tool = name, is_error = output.is_error, took = ?started.elapsed(), "ran a tool");
        self.toolbox.mask(&mut output.text);
        // This happens even after a stop, as a hook may be there to keep secrets out of the result.
        let mut contexts = self.plugins.after_tool(call, name, &arguments, &mut output).await;
        for Attributed { text, .. } in &mut contexts {
            self.toolbox.mask(text);
            text.truncate(text.floor_char_boundary(self.limits.notice_bytes));
        }
        let output = self.toolbox.cut(&session.id, output);
        // The model has not seen a file whose text a hook has withheld.
        let seen = seen.filter(|_| !output.is_error);
        let ends_turn =
            !output.is_error && call.tool.as_ref().is_some_and(|it| it.ends_turn.load(Relaxed));
        FinishedCall { output, contexts, was_refused: false, ends_turn, diffs, seen }
    }

    /// Fails only if what the call changes could not be recorded.
    async fn perform(
        &self,
        call: &Arc<Call>,
        session: &Arc<Header>,
        cleared: Cleared,
        ToolRequest { call_id, name, arguments }: ToolRequest<'_>,
        stop: &CancellationToken,
        on_output: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Ran> {
        let or_stopped = |output: Option<_>| output.unwrap_or_else(|| ToolOutput::error(STOPPED));
        let journal_if = |may_change| if may_change { self.turn_logs.current() } else { Ok(None) };
        Ok(match cleared {
            Cleared::Answered(output) => output.into(),
            Cleared::BuiltIn(prepared) => {
                let journal = journal_if(prepared.changes_things())?;
                let user = CommandUser {
                    approvals: self.checks.approvals.clone(),
                    notices: self.notices.clone(),
                    call: call.clone(),
                    session: session.clone(),
                    call_id: call_id.map(String::from),
                    is_job: prepared.starts_job(),
                };
                self.toolbox
                    .run(prepared.recorded_in(journal).asking(Arc::new(user)), stop, on_output)
                    .await
            }
            Cleared::OfPlugin => {
                let ran = stop.run_until_cancelled(self.plugins.run_tool(call, name, arguments));
                with_attached_images(or_stopped(ran.await), call).into()
            }
            Cleared::External => {
                let running = async {
                    or_stopped(
                        stop.run_until_cancelled(self.external.run(session, name, arguments)).await,
                    )
                };
                match journal_if(!self.external.only_reads(session, name))? {
                    Some(journal) => {
                        let roots = self.plugins.roots(call).await.unwrap_or_default();
                        self.toolbox
                            .run_unwatched(Scope::of(session, roots), journal, running)
                            .await
                    }
                    None => running.await.into(),
                }
            }
        })
    }
}

/// Fails the call if one of the images that its plugin has attached cannot be sent.
fn with_attached_images(output: ToolOutput, call: &Call) -> ToolOutput {
    let attached = call.tool.as_ref().map(|it| std::mem::take(&mut *it.images.lock()));
    let images = match attached.unwrap_or_default() {
        all if all.len() > MOST_IMAGES => {
            Err(Error::TooMany(format!("a result can have {MOST_IMAGES} images")))
        }
        all => all.iter().map(|bytes| checked_image(bytes)).collect(),
    };
    match images {
        Ok(images) => ToolOutput { images, ..output },
        Err(why) => ToolOutput::error(format!("{}\n[Its images are left out: {why}]", output.text)),
    }
}

#[async_trait]
impl capability::Tools for ToolRunner {
    async fn call_tool(&self, call: &Arc<Call>, name: &str, arguments: &str) -> Result<ToolOutput> {
        // The plugin's own call is dropped on a stop, and this one with it.
        self.run_outside_turn(call, name, arguments, &CancellationToken::new()).await
    }
}

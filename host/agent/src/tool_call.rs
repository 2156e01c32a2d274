//! The one way to a tool, for the model and for plugins: posture, hooks, roots, approval, then the run.

use std::sync::Arc;

use sideroom_api::{
    Approval, Attributed, Author, Call, Clearance, ExternalTools, Header, Mode, Root, Shown,
    ToolDefinition, ToolOutput, ToolSet,
};
use sideroom_tools::{
    ApprovalNeed, Invocation, Memory, Prepared, Ran, Rejection, Scope, is_builtin,
};
use tokio_util::sync::CancellationToken;

use crate::question::Question;
use crate::tool_result::Done;
use crate::{LocalAgent, parse_json};

const STOPPED: &str = "The turn was stopped before this call finished.";

/// A call that has passed every check.
enum Cleared {
    BuiltIn(Box<Prepared>),
    Plugins,
    External(Arc<dyn ExternalTools>),
    Answered(ToolOutput),
}

impl LocalAgent {
    pub(crate) async fn call_through_guards(
        &self,
        call: &Arc<Call>,
        call_id: Option<&str>,
        name: &str,
        arguments: &str,
        stop: &CancellationToken,
        on_output: &mut (dyn FnMut(&str) + Send),
    ) -> Done {
        let failed = Done::failed;
        let Some(session) = &call.session else {
            return failed("A tool runs only in a call that is made for a session.".into(), true);
        };
        let checked =
            stop.run_until_cancelled(self.clear(call, session, call_id, name, arguments)).await;
        let (cleared, arguments) = match checked {
            Some(Ok(cleared)) => cleared,
            Some(Err(Rejection::Refused(why))) => return failed(why, true),
            Some(Err(Rejection::Failed(why))) => return failed(why, false),
            None => return failed(STOPPED.into(), false),
        };
        let may_change = match &cleared {
            Cleared::BuiltIn(prepared) => prepared.changes_things(),
            Cleared::External(source) => !source.only_reads(session, name),
            Cleared::Plugins | Cleared::Answered(_) => false,
        };
        let journal = match may_change.then(|| self.current_turn_log()).transpose() {
            Ok(journal) => journal.flatten(),
            Err(error) => return failed(error.to_string(), false),
        };
        let Ran { mut output, diffs, seen } = match cleared {
            Cleared::Answered(output) => output.into(),
            Cleared::BuiltIn(prepared) => {
                self.toolbox.run(prepared.recorded_in(journal), stop, on_output).await
            }
            Cleared::External(source) => {
                let running = async {
                    let running = stop.run_until_cancelled(source.run(session, name, &arguments));
                    running.await.unwrap_or_else(|| ToolOutput::error(STOPPED))
                };
                match journal {
                    Some(journal) => {
                        let roots = self.plugins.roots(call).await.unwrap_or_default();
                        self.toolbox.run_unwatched(scope(session, roots), journal, running).await
                    }
                    None => running.await.into(),
                }
            }
            Cleared::Plugins => {
                let running =
                    stop.run_until_cancelled(self.plugins.run_tool(call, name, &arguments));
                running.await.unwrap_or_else(|| ToolOutput::error(STOPPED)).into()
            }
        };
        // Even after a stop: a hook may be there to keep secrets out of the result.
        let mut contexts = self.plugins.after_tool(call, name, &arguments, &mut output).await;
        for Attributed { text, .. } in &mut contexts {
            text.truncate(text.floor_char_boundary(self.limits.notice_bytes));
        }
        Done {
            output: self.toolbox.cut(&session.id, output),
            contexts,
            was_refused: false,
            diffs,
            seen,
        }
    }

    /// Also returns the final arguments.
    async fn clear(
        &self,
        call: &Arc<Call>,
        session: &Header,
        call_id: Option<&str>,
        name: &str,
        arguments: &str,
    ) -> Result<(Cleared, String), Rejection> {
        check_tool_set(session, name)?;
        let arguments = self.tidy(name, arguments)?;
        let Clearance { rewritten, asks, answer } =
            self.plugins.before_tool(call, name, &arguments).await.map_err(Rejection::Refused)?;
        let arguments = rewritten.map_or(Ok(arguments), |rewritten| self.tidy(name, &rewritten))?;

        let mut cleared = match answer {
            Some(output) => Cleared::Answered(output),
            None if is_builtin(name) => {
                Cleared::BuiltIn(self.prepare(call, session, name, &arguments).await?)
            }
            None => self.check_added_tool(call, session, name, &arguments).await?,
        };
        let need = match &cleared {
            Cleared::BuiltIn(prepared) => prepared.approval().cloned(),
            Cleared::External(source) if session.settings.posture.mode == Mode::ReadOnly => {
                (!source.only_reads(session, name)).then(|| need_for_external(name, &arguments))
            }
            _ => None,
        };
        if need.is_none() && asks.is_empty() {
            return Ok((cleared, arguments));
        }
        let question = Question::about_call(call_id, name, &arguments, need.as_ref(), &asks);
        self.seek_approval(call, session, question).await.map_err(Rejection::Refused)?;

        // The mode, the roots or the file may have changed while the user was thinking.
        if let Cleared::BuiltIn(prepared) = &mut cleared {
            let session = self
                .log
                .header(&session.id)
                .map_err(|error| Rejection::Failed(error.to_string()))?;
            *prepared = self.prepare(call, &session, name, &arguments).await?;
            let approved = need.as_ref().map(|need| &need.remember_key);
            if prepared.approval().is_some_and(|now| Some(&now.remember_key) != approved) {
                return Err(Rejection::Failed(
                    "Not run: things changed after the user was asked. Try again.".into(),
                ));
            }
        }
        Ok((cleared, arguments))
    }

    /// Written out anew, so that a guard and a tool cannot read a repeated key differently.
    fn tidy(&self, name: &str, arguments: &str) -> Result<String, Rejection> {
        let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
        let why = match parse_json(arguments.as_bytes(), &self.limits) {
            Ok(object) if object.is_object() => return Ok(object.to_string()),
            Ok(_) => "they are not an object".into(),
            Err(error) => error.to_string(),
        };
        Err(Rejection::Failed(format!(
            "The arguments of `{name}` cannot be used: {why}. Send one JSON object that fits the tool's schema."
        )))
    }

    async fn prepare(
        &self,
        call: &Arc<Call>,
        session: &Header,
        name: &str,
        arguments: &str,
    ) -> Result<Box<Prepared>, Rejection> {
        let mut invocation = Invocation::parse(name, arguments).map_err(Rejection::Failed)?;
        // Where nothing can be written, telling the model to read first would only mislead it.
        let posture = session.settings.posture;
        if call.caller == Author::Model
            && (posture.mode, posture.approval) != (Mode::ReadOnly, Approval::Never)
        {
            let (agent, id) = (self.shared(), session.id.clone());
            let recall = move |path: &str, version: &_| agent.log.sight(&id, path, version);
            invocation = invocation.by_model(Memory(Arc::new(recall)));
        }
        if invocation.starts_job() {
            if !session.settings.posture.jobs {
                return Err(Rejection::Refused("Refused: this conversation cannot start background jobs. Run the command in the foreground.".into()));
            }
            self.watch_jobs();
        }
        let roots = match invocation.needs_roots() {
            true => self.plugins.roots(call).await.map_err(Rejection::Refused)?,
            false => Vec::new(),
        };
        self.toolbox.prepare(invocation, scope(session, roots)).await.map(Box::new)
    }

    async fn check_added_tool(
        &self,
        call: &Arc<Call>,
        session: &Header,
        name: &str,
        arguments: &str,
    ) -> Result<Cleared, Rejection> {
        let (tools, first_external) = self.all_tools(call, session).await;
        let Some(at) = tools.iter().position(|tool| tool.name == name) else {
            let known: Vec<_> = tools.iter().map(|it| it.name.as_str()).collect();
            // As a refusal, so that a model which insists does not go on for good.
            return Err(Rejection::Refused(format!(
                "There is no tool `{name}`. The tools are: {}.",
                known.join(", ")
            )));
        };
        self.schemas.check(&tools[at], arguments).map_err(Rejection::Failed)?;
        Ok(self
            .external_tools
            .clone()
            .filter(|_| at >= first_external)
            .map_or(Cleared::Plugins, Cleared::External))
    }

    /// The built-in ones, the plugins', then the external ones; and where those start.
    pub(crate) async fn all_tools(
        &self,
        call: &Arc<Call>,
        session: &Header,
    ) -> (Vec<Arc<ToolDefinition>>, usize) {
        let mut tools = sideroom_tools::definitions().to_vec();
        tools.extend(self.plugins.tools(call).await);
        let first_external = tools.len();
        if let Some(source) = &self.external_tools {
            let mut external = source.tools(session).await;
            external.retain(|new| tools.iter().all(|tool| tool.name != new.name));
            tools.extend(external);
        }
        (tools, first_external)
    }
}

fn need_for_external(name: &str, arguments: &str) -> ApprovalNeed {
    ApprovalNeed {
        title: format!("Call {name}"),
        reason: "This session is read-only, and this tool runs unconfined and may change things."
            .into(),
        shown: Shown::Command(format!("{name} {arguments}")),
        remember_key: arguments.into(),
        refusal: format!("Not run: this session is read-only, and `{name}` may change things."),
    }
}

pub fn scope(session: &Header, roots: Vec<Root>) -> Scope<'_> {
    Scope {
        session: &session.id,
        mode: session.settings.posture.mode,
        workspace: &session.workspace,
        roots,
    }
}

fn check_tool_set(session: &Header, name: &str) -> Result<(), Rejection> {
    let why = match session.settings.posture.tools {
        ToolSet::None => {
            "Refused: no tool runs in this conversation. Answer from what you already know."
        }
        ToolSet::BuiltIn if !is_builtin(name) => {
            "Refused: only the built-in tools run in this conversation."
        }
        _ => return Ok(()),
    };
    Err(Rejection::Refused(why.into()))
}

//! What a tool call must pass before it runs: the posture, the before-hooks, the roots and the user.

use std::sync::Arc;

use serde_json::Value;
use sideroom_api::{
    Approval, Author, Call, Clearance, Header, Limits, Mode, Plugins, Shown, ToolDefinition,
    ToolOutput, ToolSet, parse_json,
};
use sideroom_store::Store;
use sideroom_tools::{
    ApprovalNeed, Invocation, Memory, Prepared, Rejection, Scope, Subject, Toolbox, is_builtin,
};

use super::catalog::ToolList;
use super::schemas::Schemas;
use super::sight::sight;
use super::{ToolCatalog, ToolRequest, habits};
use crate::approvals::{Approvals, Question};
use crate::jobs::JobWatcher;

/// A call that has passed every check.
pub enum Cleared {
    BuiltIn(Box<Prepared>),
    OfPlugin,
    External,
    /// A hook has answered in the tool's place.
    Answered(ToolOutput),
}

pub struct ToolChecks {
    pub store: Arc<Store>,
    pub catalog: Arc<ToolCatalog>,
    pub plugins: Arc<dyn Plugins>,
    pub toolbox: Arc<Toolbox>,
    pub approvals: Arc<Approvals>,
    pub jobs: Arc<JobWatcher>,
    pub schemas: Schemas,
    pub limits: Limits,
}

impl ToolChecks {
    /// Also returns the final arguments, which a hook may have rewritten.
    pub(super) async fn clear(
        &self,
        call: &Arc<Call>,
        session: &Header,
        ToolRequest { call_id, name, arguments }: ToolRequest<'_>,
    ) -> Result<(Cleared, String), Rejection> {
        check_tool_set(session, name)?;
        if let Some(plugin) =
            self.catalog.hider(session, name).filter(|_| call.caller == Author::Model)
        {
            let plugin = plugin.name();
            let why =
                format!("Refused: the plugin {plugin} has turned `{name}` off in this session.");
            return Err(Rejection::Refused(why));
        }
        let schema = self.schema_of(call, session, name).await;
        let arguments = self.canonical(name, arguments, &schema)?;
        let Clearance { rewritten, asks, answer } =
            self.plugins.before_tool(call, name, &arguments).await.map_err(Rejection::Refused)?;
        let arguments = rewritten.map_or(Ok(arguments), |it| self.canonical(name, &it, &schema))?;

        let mut cleared = match answer {
            Some(output) => Cleared::Answered(output),
            None if is_builtin(name) => {
                Cleared::BuiltIn(self.prepare(call, session, name, &arguments).await?)
            }
            None => self.check_added_tool(call, session, name, &arguments).await?,
        };
        let need = match &cleared {
            Cleared::BuiltIn(prepared) => prepared.approval().cloned(),
            Cleared::External if session.settings.posture.mode == Mode::ReadOnly => {
                let may_change = !self.catalog.external.only_reads(session, name);
                may_change.then(|| need_for_external(name, &arguments))
            }
            _ => None,
        };
        if need.is_none() && asks.is_empty() {
            return Ok((cleared, arguments));
        }
        if let (Some(need), Some(plugin)) = (&need, &session.held_by) {
            return Err(Rejection::Refused(format!(
                "{}\nThe plugin {} keeps it so, until it lets go or the user sets a mode with /sandbox.",
                need.refusal,
                plugin.name()
            )));
        }
        let question = Question::about_call(call_id, name, &arguments, need.as_ref(), &asks);
        self.approvals.ask(call, session, question).await.map_err(Rejection::Refused)?;

        // The mode, the roots or the file may have changed while the user was thinking.
        if let Cleared::BuiltIn(prepared) = &mut cleared {
            let session = self.store.header(&session.id);
            let session = session.map_err(|error| Rejection::Failed(error.to_string()))?;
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

    /// Null for a tool that does not exist.
    async fn schema_of(&self, call: &Arc<Call>, session: &Header, name: &str) -> Arc<Value> {
        let parsed = |tools: &[Arc<ToolDefinition>]| {
            tools.iter().find(|tool| tool.name == name).map(|tool| self.schemas.parsed(tool))
        };
        let found = match is_builtin(name) {
            true => parsed(sideroom_tools::definitions()),
            false => parsed(&self.catalog.list(call, session).await.tools),
        };
        found.unwrap_or_default()
    }

    /// Writes the arguments out anew, in their documented form and with sorted keys. So a guard and a tool
    /// cannot read them differently, and a remembered approval does not depend on the order of the keys.
    fn canonical(&self, name: &str, arguments: &str, schema: &Value) -> Result<String, Rejection> {
        let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
        let why = match parse_json(arguments.as_bytes(), &self.limits) {
            Ok(mut object) if object.is_object() => {
                habits::tidy(name, is_builtin(name), &mut object, schema);
                object.sort_all_objects();
                return Ok(object.to_string());
            }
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
            let (store, id) = (self.store.clone(), session.id.clone());
            let recall = move |path: &str, version: &_| sight(&store, &id, path, version);
            invocation = invocation.by_model(Memory(Arc::new(recall)));
        }
        if invocation.starts_job() && !posture.jobs {
            return Err(Rejection::Refused("Refused: this conversation cannot start background jobs. Run the command in the foreground.".into()));
        }
        let roots = match invocation.needs_roots() {
            true => self.plugins.roots(call).await.map_err(Rejection::Refused)?,
            false => Vec::new(),
        };
        if invocation.starts_job() {
            self.jobs.watch(&session.id, roots.clone());
        }
        let readable = self.approvals.permissions.readable(call, session);
        let readable = readable.map_err(|error| Rejection::Failed(error.to_string()))?;
        self.toolbox
            .prepare(invocation, Scope { readable, ..Scope::of(session, roots) })
            .await
            .map(Box::new)
    }

    async fn check_added_tool(
        &self,
        call: &Arc<Call>,
        session: &Header,
        name: &str,
        arguments: &str,
    ) -> Result<Cleared, Rejection> {
        let ToolList { tools, first_external } = self.catalog.list(call, session).await;
        let Some(at) = tools.iter().position(|tool| tool.name == name) else {
            let known: Vec<_> = tools.iter().map(|it| it.name.as_str()).collect();
            // As a refusal, so that a model which insists does not go on for good.
            return Err(Rejection::Refused(format!(
                "There is no tool `{name}`. The tools are: {}.",
                known.join(", ")
            )));
        };
        self.schemas.check(&tools[at], arguments).map_err(Rejection::Failed)?;
        Ok(if at < first_external { Cleared::OfPlugin } else { Cleared::External })
    }
}

fn need_for_external(name: &str, arguments: &str) -> ApprovalNeed {
    ApprovalNeed {
        title: format!("Call {name}"),
        reason: "This session is read-only, and this MCP tool may change things.".into(),
        shown: Shown::Command(format!("{name} {arguments}")),
        remember_key: arguments.into(),
        subject: Subject::Call,
        refusal: format!("Not run: this session is read-only, and `{name}` may change things."),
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

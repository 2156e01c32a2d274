//! Answers `tools/list` and `tools/call`. rmcp answers the rest of the protocol.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use sideroom_api::{Agent, Call, Plugins, ToolDefinition, ToolOutput};
use sideroom_core::Host;

/// The enabled plugins' tools, which all run in one session.
pub struct PluginTools {
    pub host: Arc<Host>,
    pub call: Arc<Call>,
}

impl PluginTools {
    async fn definitions(&self) -> Result<Vec<Arc<ToolDefinition>>, ErrorData> {
        self.host.refresh_plugins().await.map_err(failed)?;
        Ok(Plugins::tools(&self.host.runtime, &self.call).await)
    }

    async fn run(&self, name: &str, arguments: JsonObject) -> Result<ToolOutput, ErrorData> {
        // Without this check, the agent would run a built-in tool too.
        if !self.definitions().await?.iter().any(|tool| tool.name == name) {
            let why = format!("no enabled plugin has a tool `{name}`; tools/list names them");
            return Err(ErrorData::invalid_params(why, None));
        }
        let arguments = Value::Object(arguments).to_string();
        self.host.agent.call_tool(&self.call, name, &arguments).await.map_err(failed)
    }
}

impl ServerHandler for PluginTools {
    fn get_info(&self) -> ServerConfig {
        let sideroom = Implementation::new("sideroom", env!("CARGO_PKG_VERSION"));
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(sideroom.with_title("Sideroom"))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools: Result<_, _> = self.definitions().await?.iter().map(|it| listed(it)).collect();
        Ok(ListToolsResult::with_all_items(tools?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let running = self.run(&request.name, request.arguments.unwrap_or_default());
        let output = context.ct.run_until_cancelled(running).await;
        Ok(result(output.ok_or_else(|| failed("the call was cancelled"))??).into())
    }
}

fn listed(tool: &ToolDefinition) -> Result<Tool, ErrorData> {
    let mut schema: JsonObject = serde_json::from_str(&tool.schema).map_err(failed)?;
    // A plugin may leave the type out, but MCP requires it.
    schema.insert("type".into(), "object".into());
    Ok(Tool::new(tool.name.clone(), tool.description.clone(), schema))
}

fn result(ToolOutput { text, is_error, images }: ToolOutput) -> CallToolResult {
    let images = images.into_iter().map(|it| ContentBlock::image(it.base64, it.media_type));
    let content = [ContentBlock::text(text)].into_iter().chain(images).collect();
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }
}

fn failed(why: impl ToString) -> ErrorData {
    ErrorData::internal_error(why.to_string(), None)
}

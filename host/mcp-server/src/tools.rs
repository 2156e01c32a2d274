//! Answers `tools/list` and `tools/call`. rmcp answers the rest of the protocol.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use sideroom_core::Host;
use sideroom_protocol::{Error, SessionId, ToolDefinition, ToolOutput};

/// The enabled plugins' tools, which all run in one session.
pub struct PluginTools {
    pub host: Host,
    pub session: SessionId,
}

impl PluginTools {
    async fn run(&self, name: &str, arguments: JsonObject) -> Result<ToolOutput, ErrorData> {
        let arguments = Value::Object(arguments).to_string();
        let output = self.host.extensions().call_tool(&self.session, name, &arguments).await;
        output.map_err(|error| match error {
            Error::Invalid(why) => {
                ErrorData::invalid_params(format!("{why}; tools/list names them"), None)
            }
            other => failed(other),
        })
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
        let tools = self.host.extensions().tools(&self.session).await.map_err(failed)?;
        let tools: Result<_, _> = tools.iter().map(|it| listed(it)).collect();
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

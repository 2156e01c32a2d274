//! `sideroom mcp`: serves the plugins' tools to another agent.

use std::process::ExitCode;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use sideroom_agent::Observer;
use sideroom_api::{Agent, Author, Call, Plugins, ToolDefinition, ToolOutput};
use sideroom_core::{Host, Options, signals};
use sideroom_mcp::rpc::{Answer, Fault, Incoming, parse_params};
use sideroom_mcp::{CANCELLED, VERSIONS, implementation};

use crate::stdio::Client;

#[derive(Deserialize)]
struct ToolCall {
    name: String,
    arguments: Option<Value>,
}

/// `observer` must keep off stdout.
pub async fn serve(options: &Options, observer: Arc<dyn Observer>) -> anyhow::Result<ExitCode> {
    let host = Host::open(options, observer, false).await?;
    // They are not served, and one of them may be this very command.
    host.mcp.turn_off();
    let interruption = signals::interruption()?;
    let session = host.agent.create_session(&host.workspace()?, host.default_settings())?;
    let call = Arc::new(host.agent.call(Some(session.clone()), Author::Model));
    let mut client = Client::new(CANCELLED, host.config.limits.http_body_bytes);
    let code = tokio::select! {
        () = converse(&mut client, &host, &call) => ExitCode::SUCCESS,
        code = interruption => code,
    };
    client.close().await;
    host.agent.shut_down().await;
    if !host.agent.is_used(&session)? {
        host.agent.delete(&session.id)?;
    }
    Ok(code)
}

async fn converse(client: &mut Client, host: &Arc<Host>, call: &Arc<Call>) {
    while let Some(Incoming { id, method, params }) = client.next().await {
        match id {
            Some(id) => client.answer(id, answer(host.clone(), call.clone(), method, params)),
            None if method == CANCELLED => client.abandon(&params["requestId"]),
            None => {}
        }
    }
    client.all_answered().await;
}

async fn answer(host: Arc<Host>, call: Arc<Call>, method: String, params: Value) -> Answer {
    match method.as_str() {
        "initialize" => {
            let wanted = VERSIONS.into_iter().find(|version| params["protocolVersion"] == *version);
            Ok(json!({
                "protocolVersion": wanted.unwrap_or(VERSIONS[0]),
                "capabilities": { "tools": {} },
                "serverInfo": implementation(),
            }))
        }
        "ping" => Ok(json!({})),
        "tools/list" => {
            let tools: Result<Vec<_>, _> = tools(&host, &call).await?.iter().map(listed).collect();
            Ok(json!({ "tools": tools? }))
        }
        "tools/call" => {
            let ToolCall { name, arguments } = parse_params(params)?;
            // The agent would run a built-in tool too.
            if !tools(&host, &call).await?.iter().any(|tool| tool.name == name) {
                let why = format!("no enabled plugin has a tool `{name}`; tools/list names them");
                return Err(Fault::invalid_params(why));
            }
            let arguments = arguments.unwrap_or_else(|| json!({})).to_string();
            host.agent.call_tool(&call, &name, &arguments).await.map(result).map_err(Fault::failed)
        }
        _ => Err(Fault::unknown_method(&method)),
    }
}

async fn tools(host: &Host, call: &Arc<Call>) -> Result<Vec<Arc<ToolDefinition>>, Fault> {
    host.refresh_plugins().await.map_err(Fault::failed)?;
    Ok(Plugins::tools(&host.runtime, call).await)
}

fn listed(tool: &Arc<ToolDefinition>) -> Answer {
    let mut schema: serde_json::Map<_, _> =
        serde_json::from_str(&tool.schema).map_err(Fault::failed)?;
    // A plugin may leave it unsaid, and MCP may not.
    schema.insert("type".into(), "object".into());
    Ok(json!({ "name": tool.name, "description": tool.description, "inputSchema": schema }))
}

fn result(ToolOutput { text, is_error, images }: ToolOutput) -> Value {
    let mut content = vec![crate::blocks::text(&text)];
    content.extend(images.iter().map(crate::blocks::image));
    json!({ "content": content, "isError": is_error })
}

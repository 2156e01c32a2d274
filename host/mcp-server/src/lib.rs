//! `sideroom mcp`: serves the plugins' tools to another agent, on stdin and stdout.

mod tools;
mod transport;

use std::process::ExitCode;
use std::sync::Arc;

use rmcp::service::serve_directly;
use sideroom_core::{Host, Launch, Options};
use sideroom_protocol::Observer;
use sideroom_terminal as terminal;

use self::tools::PluginTools;
use self::transport::Pipes;

/// Serves until the client hangs up or a signal comes. `observer` must keep off stdout.
pub async fn serve(options: &Options, observer: Arc<dyn Observer>) -> anyhow::Result<ExitCode> {
    let host = Host::open(options, Launch::new(observer, false)).await?;
    // The user's own MCP servers are not served, and one of them may be this very command.
    host.mcp_servers().turn_off();
    let interruption = terminal::interruption()?;
    let session = host.sessions().create_here().await?.id;
    let (reader, stdout) = sideroom_jsonrpc::stdio(host.limits().http_body_bytes);
    let tools = PluginTools { host: host.clone(), session: session.clone() };
    // The handshake is answered like any request, so a client may also leave it out.
    let service = serve_directly(tools, Pipes::new(reader, stdout.writer.clone()), None);
    let cancel = service.cancellation_token();
    let mut ended = std::pin::pin!(service.waiting());
    let code = tokio::select! {
        _ = &mut ended => ExitCode::SUCCESS,
        code = interruption => {
            cancel.cancel();
            let _ = ended.await;
            code
        }
    };
    stdout.close().await;
    host.shut_down().await;
    host.sessions().discard_if_unused(&session).await?;
    Ok(code)
}

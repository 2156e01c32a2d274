//! A server that is a child process, and speaks in lines on its standard streams.
//! rmcp's own transport is not used, since its child would outlive a `kill -9` of Sideroom.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use sideroom_jsonrpc::{ReadError, Reader, Writer};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, Command};
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::Link;
use crate::Program;

/// All that a server inherits, so that it gets no secret which its settings do not name.
const INHERITED: &str = "HOME PATH USER LOGNAME SHELL TERM LANG LC_ALL LC_CTYPE TZ TMPDIR \
    DISPLAY WAYLAND_DISPLAY XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR \
    HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy \
    SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS";

/// Leads the server's process group, and ends it once its own input closes. That happens however
/// Sideroom ends, `kill -9` included. The server first has a second to notice its own input's end.
const KEEPER: &str = "trap '' TERM; read line; sleep 1; kill -s TERM 0; sleep 2; kill -s KILL 0";

const STDERR_BYTES_KEPT: usize = 2048;
/// How far apart a program's exit and the end of its output may be.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// A running server. Dropping this ends it.
pub struct Pipes {
    writer: Writer,
    incoming: Receiver<ServerJsonRpcMessage>,
    _tasks: JoinSet<()>,
}

impl Transport<RoleClient> for Pipes {
    type Error = serde_json::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = serde_json::Result<()>> + Send + 'static {
        std::future::ready(self.writer.send(&message))
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> serde_json::Result<()> {
        Ok(())
    }
}

pub fn start(program: &Program, link: Arc<Link>) -> Result<Pipes, String> {
    let (keeper, mut server) = spawn(program).map_err(|error| {
        format!("cannot run {:?} in {}: {error}", program.command, program.folder.display())
    })?;
    let (writer, writing) = Writer::new(server.stdin.take().expect("it is piped"));
    let ((messages, incoming), mut tasks) = (channel(1), JoinSet::new());
    tasks.spawn(writing);
    tasks.spawn(async move {
        link.end(listen(server, &link, &messages).await);
        drop(keeper);
    });
    Ok(Pipes { writer, incoming, _tasks: tasks })
}

/// Starts the keeper, and then the server in the keeper's process group.
fn spawn(program: &Program) -> io::Result<(Child, Child)> {
    let keeper = (plain_command("/bin/sh").args(["-c", KEEPER]).current_dir("/"))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    let group = keeper.id().expect("it has not been waited for") as i32;
    let Program { command, args, env, folder } = program;
    let server = (plain_command(command).args(args).envs(env.iter().cloned()))
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(group)
        .spawn()?;
    Ok((keeper, server))
}

fn plain_command(program: &str) -> Command {
    let mut command = Command::new(program);
    let inherited = INHERITED.split(' ').filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(inherited);
    command
}

/// Passes on the server's messages until it ends, and returns why it ended.
async fn listen(mut server: Child, link: &Link, messages: &Sender<ServerJsonRpcMessage>) -> String {
    let mut reader = Reader::new(server.stdout.take().expect("it is piped"), link.message_bytes);
    let (errors, mut tail) = (server.stderr.take().expect("it is piped"), Vec::new());
    let reading = async {
        while let Some(line) = reader.next().await {
            if let Err(error @ ReadError::TooLarge { .. }) = line {
                return error.to_string();
            }
            // A line that is not JSON is skipped, since many servers print a banner.
            for message in link.decode(line.unwrap_or_default()) {
                let _ = messages.send(message).await;
            }
        }
        sleep(LAST_WORDS).await;
        "it closed its output".into()
    };
    // A child of the server may hold the streams open.
    let exit = async {
        drop(server.wait().await);
        sleep(LAST_WORDS).await;
        "it ended".into()
    };
    let why = tokio::select! {
        why = reading => why,
        why = exit => why,
        never = keep_tail(errors, &mut tail) => never,
    };
    let why = match server.try_wait() {
        Ok(Some(status)) => format!("it ended ({status})"),
        _ => why,
    };
    match String::from_utf8_lossy(&tail).trim() {
        "" => why,
        printed => format!("{why} after printing: {printed}"),
    }
}

async fn keep_tail<Never>(mut errors: ChildStderr, tail: &mut Vec<u8>) -> Never {
    while let Ok(1..) = errors.read_buf(tail).await {
        tail.drain(..tail.len().saturating_sub(STDERR_BYTES_KEPT));
    }
    std::future::pending().await
}

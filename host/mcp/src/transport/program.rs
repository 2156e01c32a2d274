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
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::process::{Child, Command};
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::Link;
use crate::{Program, Started};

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
    let streams = (server.stdin.take(), server.stdout.take(), server.stderr.take());
    let (Some(input), Some(output), Some(errors)) = streams else { unreachable!("all are piped") };
    let ending = async move {
        let _keeper = keeper;
        server.wait().await.map_or("it ended".into(), |status| format!("it ended ({status})"))
    };
    Ok(connect(input, output, errors, ending, link))
}

/// For a server that is running already.
pub fn attach(Started { input, output, errors, ending }: Started, link: Arc<Link>) -> Pipes {
    connect(input, output, errors, ending, link)
}

fn connect(
    input: impl AsyncWrite + Send + Unpin + 'static,
    output: impl AsyncRead + Send + Unpin + 'static,
    errors: impl AsyncRead + Send + Unpin + 'static,
    ending: impl Future<Output = String> + Send + 'static,
    link: Arc<Link>,
) -> Pipes {
    let (writer, writing) = Writer::new(input);
    let ((messages, incoming), mut tasks) = (channel(1), JoinSet::new());
    let reader = Reader::new(output, link.message_bytes);
    tasks.spawn(writing);
    tasks.spawn(async move { link.end(listen(reader, errors, ending, &link, &messages).await) });
    Pipes { writer, incoming, _tasks: tasks }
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
async fn listen(
    mut reader: Reader,
    errors: impl AsyncRead + Unpin,
    ending: impl Future<Output = String>,
    link: &Link,
    messages: &Sender<ServerJsonRpcMessage>,
) -> String {
    let (mut tail, mut ended) = (Vec::new(), None);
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
        ended = Some(ending.await);
        sleep(LAST_WORDS).await;
    };
    let why = tokio::select! {
        why = reading => why,
        () = exit => String::new(),
        never = keep_tail(errors, &mut tail) => never,
    };
    let why = ended.unwrap_or(why);
    match String::from_utf8_lossy(&tail).trim() {
        "" => why,
        printed => format!("{why} after printing: {printed}"),
    }
}

async fn keep_tail<Never>(mut errors: impl AsyncRead + Unpin, tail: &mut Vec<u8>) -> Never {
    while let Ok(1..) = errors.read_buf(tail).await {
        tail.drain(..tail.len().saturating_sub(STDERR_BYTES_KEPT));
    }
    std::future::pending().await
}

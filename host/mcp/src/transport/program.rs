//! A server that is a child process, and speaks in lines on its standard streams.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStderr, Command};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::Link;
use crate::Program;
use crate::rpc::{Fault, Outbox, read_line, write_lines};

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

pub fn start(
    program: &Program,
    link: Arc<Link>,
    outbox: Outbox,
    tasks: &mut JoinSet<()>,
) -> io::Result<()> {
    let keeper = (plain_command("/bin/sh").args(["-c", KEEPER]).current_dir("/"))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    let group = keeper.id().expect("it has not been waited for") as i32;
    let Program { command, args, env, folder } = program;
    let mut server = (plain_command(command).args(args).envs(env.iter().cloned()))
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(group)
        .spawn()?;
    let input = server.stdin.take().expect("it is piped");
    tasks.spawn(async move { drop(write_lines(outbox, input).await) });
    tasks.spawn(async move {
        link.peer.close(listen(server, &link).await);
        drop(keeper);
    });
    Ok(())
}

fn plain_command(program: &str) -> Command {
    let mut command = Command::new(program);
    let inherited = INHERITED.split(' ').filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(inherited);
    command
}

/// Returns why it has ended.
async fn listen(mut server: Child, link: &Link) -> Fault {
    let mut output = BufReader::new(server.stdout.take().expect("it is piped"));
    let (errors, mut tail) = (server.stderr.take().expect("it is piped"), Vec::new());
    let messages = async {
        while let Some(line) = read_line(&mut output, link.message_bytes).await {
            match line {
                Ok(message) => link.deliver(message),
                Err(Fault { code: Fault::NOT_JSON, .. }) => {}
                Err(too_large) => return too_large,
            }
        }
        sleep(LAST_WORDS).await;
        Fault::failed("it closed its output")
    };
    // A child of the server may hold the streams open.
    let exit = async {
        drop(server.wait().await);
        sleep(LAST_WORDS).await;
        Fault::failed("it ended")
    };
    let Fault { message, .. } = tokio::select! {
        why = messages => why,
        why = exit => why,
        never = keep_tail(errors, &mut tail) => never,
    };
    let why = match server.try_wait() {
        Ok(Some(status)) => format!("it ended ({status})"),
        _ => message,
    };
    match String::from_utf8_lossy(&tail).trim() {
        "" => Fault::failed(why),
        printed => Fault::failed(format!("{why} after printing: {printed}")),
    }
}

async fn keep_tail<Never>(mut errors: ChildStderr, tail: &mut Vec<u8>) -> Never {
    while let Ok(1..) = errors.read_buf(tail).await {
        tail.drain(..tail.len().saturating_sub(STDERR_BYTES_KEPT));
    }
    std::future::pending().await
}

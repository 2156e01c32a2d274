//! The half of the helper that is inside the sandbox, and starts commands.

use std::ffi::OsString;
use std::io::{self, BufReader};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::io::Errno;
use rustix::process::{Pid, WaitOptions, wait};

use super::{inherited, system};
use crate::protocol::{self, Launch, Reply, Request, Setup};
use crate::{Ending, handover};

pub fn serve(
    setup: Setup,
    mut requests: BufReader<UnixStream>,
    keeper: &UnixStream,
) -> io::Result<()> {
    close_inherited_on_exec()?;
    system::adopt_orphans()?;
    let abilities = system::confine_self(&setup)?;
    let shell = find_shell(&setup.environment);
    let handover = setup.handover.map(inherited);
    protocol::send(keeper, &Reply::Ready(abilities))?;

    while let Ok(Request::Run { launch, workdir, .. }) = protocol::receive(&mut requests) {
        let command = command_for(&launch, &shell, &setup.environment, handover.as_ref());
        match command.and_then(|command| start(command, &workdir)) {
            Ok(pid) => {
                protocol::send(keeper, &Reply::Started)?;
                reap_all(pid, keeper)?;
            }
            Err(error) => protocol::send(keeper, &explain(&error, &launch, &workdir))?,
        }
    }
    Ok(())
}

fn command_for(
    launch: &Launch,
    shell: &Path,
    environment: &[(OsString, OsString)],
    handover: Option<&UnixStream>,
) -> io::Result<Command> {
    let mut command = Command::new(match launch {
        Launch::Line(_) => shell,
        Launch::Program { path, .. } => path,
    });
    command.env_clear().envs(environment.iter().map(|(name, value)| (name, value)));
    command.stdin(Stdio::null()).stderr(io::stdout());
    match launch {
        Launch::Line(line) => {
            command.arg0(shell.file_name().unwrap_or_default()).args(["-c", "--", line]);
        }
        Launch::Program { arguments, environment, own_streams, .. } => {
            command.args(arguments).envs(environment.iter().map(|(name, value)| (name, value)));
            if let Some(channel) = handover.filter(|_| *own_streams) {
                let [input, output, error] = handover::receive(channel)?;
                command.stdin(input).stdout(output).stderr(error);
            }
        }
    }
    Ok(command)
}

/// Takes `command`, so that our copies of its streams are closed.
fn start(mut command: Command, workdir: &Path) -> io::Result<Pid> {
    // All commands share the pipe, and the last one may have left it non-blocking.
    rustix::io::ioctl_fionbio(io::stdout(), false)?;
    // In a group of its own, so that `kill 0` spares the helper.
    let child = command.current_dir(workdir).process_group(0).spawn()?;
    Ok(Pid::from_child(&child))
}

fn reap_all(shell: Pid, keeper: &UnixStream) -> io::Result<()> {
    loop {
        match wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == shell => {
                let (code, signal) = (status.exit_status(), status.terminating_signal());
                protocol::send(
                    keeper,
                    &Reply::Exited(Ending { code, signal, ..Ending::default() }),
                )?;
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(Errno::CHILD) => return protocol::send(keeper, &Reply::Emptied),
            Err(error) => return Err(error.into()),
        }
    }
}

fn explain(error: &io::Error, launch: &Launch, workdir: &Path) -> Reply {
    let folder = workdir.display();
    Reply::Failed(match launch {
        Launch::Line(line) if line.contains('\0') => {
            "the command holds a NUL character; write it as an escape".to_owned()
        }
        Launch::Line(line) if error.kind() == io::ErrorKind::ArgumentListTooLong => format!(
            "a command of {} bytes is too long for the system; put it in a file and run that",
            line.len()
        ),
        _ if !workdir.is_dir() => {
            format!("the working folder {folder} is not a folder that commands can see")
        }
        Launch::Line(_) => format!("cannot start a shell in {folder}: {error}"),
        Launch::Program { path, .. } if error.kind() == io::ErrorKind::NotFound => {
            return Reply::Missing(format!("there is no program `{}`", path.display()));
        }
        Launch::Program { path, .. } => format!("cannot start {}: {error}", path.display()),
    })
}

fn find_shell(environment: &[(OsString, OsString)]) -> PathBuf {
    let search_path = environment.iter().filter(|(name, _)| name == "PATH");
    let folders = search_path.flat_map(|(_, value)| std::env::split_paths(value));
    std::iter::once(PathBuf::from("/bin"))
        .chain(folders.filter(|folder| folder.is_absolute()))
        .map(|folder| folder.join("bash"))
        .find(|bash| bash.is_file())
        .unwrap_or_else(|| "/bin/sh".into())
}

/// Whoever started the host may have left it a terminal, a socket or a file outside the roots.
#[allow(unsafe_code)]
fn close_inherited_on_exec() -> io::Result<()> {
    let listing = if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" };
    for entry in std::fs::read_dir(listing)? {
        if let Ok(descriptor @ 3..) = entry?.file_name().to_string_lossy().parse() {
            // SAFETY: this sets a flag and touches no memory; on a closed descriptor it only fails.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
    Ok(())
}

//! Runs a program with no shell, and collects its output and its errors apart.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;

use sideroom_api::{Error, ExecOutput, Result};
use sideroom_confine::{Ending, Process, Program, Shell};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;

use super::servers::Serving;
use super::watch::supervise;
use super::{Commands, Gate, Plan};
use crate::output::push_note;

const LARGEST_OUTPUT_MIB: usize = 16;

/// A plugin's program that has passed all checks.
pub struct Launch {
    pub session: String,
    pub plugin: String,
    pub private_folder: Option<PathBuf>,
    pub program: Program,
    pub plan: Plan,
}

/// A program that has just been started, with the host's ends of its streams.
pub struct Spawned {
    pub process: Process,
    pub gate: Gate,
    pub stdin: pipe::Sender,
    pub stdout: pipe::Receiver,
    pub stderr: pipe::Receiver,
    /// While this is kept, the plugin's other programs reach its servers.
    pub serving: Arc<Serving>,
}

impl Commands {
    pub async fn run_program(&self, launch: Launch, input: &[u8]) -> Result<ExecOutput> {
        let _running = self.running.token();
        let shell = self.shells.for_programs(&launch.session, launch.private_folder.as_deref());
        let name = launch.program.path.display().to_string();
        let run = async {
            let Spawned { process, gate, stdin, stdout, stderr, serving: _serving } =
                self.spawn_program(&shell, launch).await?;
            let ((), stdout, mut stderr, ending) = tokio::try_join!(
                write(stdin, input),
                read(stdout, &name, "standard output"),
                read(stderr, &name, "standard error"),
                wait(process, &gate, &name),
            )?;
            let mut notes = String::new();
            ending
                .notes
                .iter()
                .chain(&gate.refusals())
                .for_each(|note| push_note(&mut notes, note));
            stderr.extend(notes.bytes());
            Ok(ExecOutput { status: status(&name, &ending)?, stdout, stderr })
        };
        let ran = self.closing.run_until_cancelled(run).await;
        ran.unwrap_or_else(|| {
            Err(Error::Other(format!("`{name}` was ended: Sideroom is shutting down.")))
        })
    }

    pub(super) async fn spawn_program(&self, shell: &Shell, launch: Launch) -> Result<Spawned> {
        let Launch { session, plugin, program, plan, .. } = launch;
        let name = program.path.display().to_string();
        // Apart from the session's commands, whose servers no consent has opened to the plugin.
        let neighbours = format!("{session}/{plugin}");
        let spawn = async {
            let ((input, stdin), (stdout, output), (stderr, errors)) =
                (io::pipe()?, io::pipe()?, io::pipe()?);
            let streams = [input.into(), output.into(), errors.into()];
            let process = shell.spawn_program(&plan.access, program, Some(streams)).await?;
            let serving = Serving { servers: process.servers(), ports: Vec::new() };
            Ok(Spawned {
                process,
                gate: Gate::new(plan, &neighbours, self.servers.clone()),
                stdin: pipe::Sender::from_owned_fd(stdin.into())?,
                stdout: pipe::Receiver::from_owned_fd(stdout.into())?,
                stderr: pipe::Receiver::from_owned_fd(stderr.into())?,
                serving: self.servers.add(&neighbours, serving),
            })
        };
        spawn.await.map_err(|error| not_started(&name, &error))
    }
}

async fn write(mut feed: pipe::Sender, input: &[u8]) -> Result<()> {
    // A program need not read its input.
    let _ = feed.write_all(input).await;
    Ok(())
}

async fn read(stream: pipe::Receiver, program: &str, name: &str) -> Result<Vec<u8>> {
    let (most, mut bytes) = (LARGEST_OUTPUT_MIB << 20, Vec::new());
    match stream.take(most as u64 + 1).read_to_end(&mut bytes).await {
        Ok(length) if length <= most => Ok(bytes),
        Ok(_) => Err(Error::TooLarge(format!(
            "`{program}` was ended: it wrote more than {LARGEST_OUTPUT_MIB} MiB to its {name}. Ask \
             it for less, or have it write to a file."
        ))),
        Err(error) => Err(Error::Other(format!("Cannot read the {name} of `{program}`: {error}."))),
    }
}

async fn wait(process: Process, gate: &Gate, program: &str) -> Result<Ending> {
    match supervise(process, gate, std::future::pending(), |_| {}).await {
        (ending, None) => Ok(ending),
        (_, Some(_)) => {
            let seconds = gate.plan.timeout.unwrap_or_default().as_secs_f64();
            Err(Error::TimedOut(format!("`{program}` timed out after {seconds} s, and was ended.")))
        }
    }
}

/// As a shell reports it.
pub fn status(program: &str, ending: &Ending) -> Result<i32> {
    let lost = || format!("The outcome of `{program}` is unknown. {}", ending.notes.join(" "));
    ending.code.or(ending.signal.map(|signal| 128 + signal)).ok_or_else(|| Error::Other(lost()))
}

pub fn not_started(program: &str, error: &io::Error) -> Error {
    let message = format!("`{program}` could not be started: {error}.");
    match error.kind() {
        ErrorKind::NotFound => Error::NotFound(message),
        ErrorKind::PermissionDenied => Error::Denied(message),
        _ => Error::Other(message),
    }
}

pub fn check_arguments(arguments: &[String], environment: &[(String, String)]) -> Result<()> {
    let is_bad_name = |name: &&String| name.is_empty() || name.contains(['=', '\0']);
    if let Some(name) = environment.iter().map(|(name, _)| name).find(is_bad_name) {
        return Err(Error::Invalid(format!(
            "{name:?} cannot name a variable: a name is not empty, and holds no = or NUL."
        )));
    }
    let mut texts = arguments.iter().chain(environment.iter().map(|(_, value)| value));
    if texts.any(|text| text.contains('\0')) {
        let message = "An argument or a variable holds a NUL character; send it as input instead.";
        return Err(Error::Invalid(message.into()));
    }
    Ok(())
}

//! Runs a program with no shell, and collects its output and its errors apart.

use std::io::{self, ErrorKind};
use std::path::Path;

use sideroom_api::{Error, ExecOutput, Result};
use sideroom_confine::{Access, Ending, Process, Program, Progress};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;

use super::Commands;
use crate::output::push_note;

const LARGEST_OUTPUT_MIB: usize = 16;

impl Commands {
    pub async fn run_program(
        &self,
        session: &str,
        access: &Access,
        private_folder: Option<&Path>,
        program: Program,
        input: &[u8],
    ) -> Result<ExecOutput> {
        let _running = self.running.token();
        let shell = self.shells.for_programs(session, private_folder);
        let name = program.path.display().to_string();
        let run = async {
            let start = async {
                let ((stdin, feed), (output, stdout), (errors, stderr)) =
                    (io::pipe()?, io::pipe()?, io::pipe()?);
                let streams = [stdin.into(), stdout.into(), stderr.into()];
                Ok((
                    pipe::Sender::from_owned_fd(feed.into())?,
                    pipe::Receiver::from_owned_fd(output.into())?,
                    pipe::Receiver::from_owned_fd(errors.into())?,
                    shell.spawn_program(access, program, Some(streams)).await?,
                ))
            };
            let (feed, output, errors, process) =
                start.await.map_err(|error| not_started(&name, &error))?;
            let ((), stdout, mut stderr, ending) = tokio::try_join!(
                write(feed, input),
                read(output, &name, "standard output"),
                read(errors, &name, "standard error"),
                wait(process),
            )?;
            let mut notes = String::new();
            ending.notes.iter().for_each(|note| push_note(&mut notes, note));
            stderr.extend(notes.bytes());
            Ok(ExecOutput { status: status(&name, &ending)?, stdout, stderr })
        };
        let ran = self.closing.run_until_cancelled(run).await;
        ran.unwrap_or_else(|| {
            Err(Error::Other(format!("`{name}` was ended: Sideroom is shutting down.")))
        })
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

async fn wait(mut process: Process) -> Result<Ending> {
    loop {
        if let Progress::Ended(ending) = process.next().await {
            return Ok(ending);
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

//! Starts a server that nobody has vouched for, such as a plugin's, for the sessions of one workspace.

use std::collections::BTreeMap;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use sideroom_api::{Error, Mode, Result};
use sideroom_confine::{
    Access, Confiner, Options, Ports, Process, Program, Progress, Protected, Reach, Shell,
};
use tempfile::TempDir;
use tokio::net::unix::pipe;

use crate::command::{check_arguments, forbid_gap, not_started, status};
use crate::own_servers;

/// Stands in an argument for the folder that holds the server's files.
const FILES_ALIAS: &str = "{plugin}";

pub struct ServerPlan {
    /// Its only root, and where it starts. Canonical.
    pub workspace: PathBuf,
    pub may_write: bool,
    /// A name on `PATH`. No shell reads it or its arguments.
    pub program: String,
    pub arguments: Vec<String>,
    /// Each under a relative path with no `..`.
    pub files: Arc<BTreeMap<String, Vec<u8>>>,
    /// The folder beneath Sideroom's home in which the server gets a folder with those files.
    pub files_parent: PathBuf,
}

pub struct ConfinedServer {
    pub input: pipe::Sender,
    pub output: pipe::Receiver,
    pub errors: pipe::Receiver,
    pub process: ServerProcess,
}

/// Dropping it kills all that the server has started, and then removes its files.
pub struct ServerProcess {
    name: String,
    process: Process,
    _shell: Shell,
    _files: TempDir,
}

impl ServerProcess {
    /// Waits for its end, and says how that came.
    pub async fn ending(mut self) -> String {
        loop {
            if let Progress::Ended(ending) = self.process.next().await {
                let notes: String = ending.notes.iter().map(|it| format!(" [{it}]")).collect();
                let ended = |code| format!("it ended (exit status: {code}){notes}");
                return status(&self.name, &ending).map_or_else(|it| it.to_string(), ended);
            }
        }
    }
}

/// The server never has the network, and is denied where it cannot be confined.
pub async fn start_confined_server(
    home: &Path,
    options: Options,
    plan: ServerPlan,
) -> Result<ConfinedServer> {
    let ServerPlan { workspace, may_write, program: name, arguments, files, files_parent } = plan;
    check_arguments(&arguments, &[])?;
    let unpacked = unpack(&files, &files_parent).map_err(|error| {
        Error::Other(format!("Cannot write its files in {}: {error}.", files_parent.display()))
    })?;
    let mode = if may_write { Mode::WorkspaceWrite } else { Mode::ReadOnly };
    let protected = Protected::new(home).and(options.settings.hidden.clone()).into();
    let access = Access::new(mode, workspace.clone(), Vec::new(), protected)
        .with_readable(options.settings.readable.clone())
        .with_private_folder(unpacked.path().into())
        .with_ports(Ports { barred: own_servers::ports(home), ..Ports::default() });
    let confiner = Confiner::new(options);
    forbid_gap(&confiner, &access, &name).await?;

    let folder = unpacked.path().to_string_lossy().into_owned();
    let arguments = arguments.iter().map(|it| it.replace(FILES_ALIAS, &folder)).collect();
    let start = async {
        let program = Program {
            path: confiner.find_program(&access, &name)?,
            arguments,
            environment: Vec::new(),
            workdir: workspace,
            reach: Reach::Confined,
        };
        let ((stdin, input), (output, stdout), (errors, stderr)) =
            (io::pipe()?, io::pipe()?, io::pipe()?);
        let (shell, streams) = (confiner.shell(), [stdin.into(), stdout.into(), stderr.into()]);
        let process = shell.spawn_program(&access, program, Some(streams)).await?;
        Ok(ConfinedServer {
            input: pipe::Sender::from_owned_fd(input.into())?,
            output: pipe::Receiver::from_owned_fd(output.into())?,
            errors: pipe::Receiver::from_owned_fd(errors.into())?,
            process: ServerProcess { name: name.clone(), process, _shell: shell, _files: unpacked },
        })
    };
    start.await.map_err(|error| not_started(&name, &error))
}

/// The folder is always a new one, since a server can change its own, and so leave links there.
fn unpack(files: &BTreeMap<String, Vec<u8>>, parent: &Path) -> io::Result<TempDir> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(parent)?;
    let folder = tempfile::Builder::new().prefix("server-").tempdir_in(parent.canonicalize()?)?;
    for (path, content) in files {
        let file = folder.path().join(path);
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(file, content)?;
    }
    Ok(folder)
}

//! Builds code that nobody has vouched for, such as a plugin's, outside any session.

use std::path::{Path, PathBuf};

use sideroom_api::{Error, Mode, Result};
use sideroom_confine::{Access, Confiner, Options, Ports, Program, Progress, Protected, Reach};

use crate::command::{Decoder, check_arguments, forbid_gap, not_started, status};
use crate::{Rejection, caches, own_servers};

#[derive(Debug, Clone, Default)]
pub struct Build {
    /// Its only root, and where it starts.
    pub folder: PathBuf,
    /// A name on `PATH`, or a path from `folder`. No shell reads it or its arguments.
    pub program: String,
    pub arguments: Vec<String>,
    /// Added to the environment of a confined command.
    pub environment: Vec<(String, String)>,
    pub network: bool,
}

/// Returns the exit status: 128 and the signal's number, if one ended it. It is denied where it
/// cannot be confined. Dropping the future kills all that it started.
pub async fn build_confined(
    home: &Path,
    options: Options,
    build: Build,
    on_output: &mut (dyn FnMut(&str) + Send),
) -> Result<i32> {
    let Build { folder, program: name, arguments, environment, network } = build;
    check_arguments(&arguments, &environment)?;
    let workdir = folder.canonicalize().ok().filter(|folder| folder.is_dir()).ok_or_else(|| {
        Error::NotFound(format!("Cannot build in {}: there is no such folder.", folder.display()))
    })?;
    let protected = Protected::new(home).and(options.settings.hidden.clone()).into();
    let access = Access::new(Mode::WorkspaceWrite, workdir.clone(), Vec::new(), protected)
        .with_readable(options.settings.readable.clone());
    access.check_read(&workdir).map_err(Rejection::from)?;
    let caches = caches::lasting(&access);
    let access = access
        .with_caches(caches)
        .with_ports(Ports { barred: own_servers::ports(home), ..Ports::default() });
    let confiner = Confiner::new(options);
    forbid_gap(&confiner, &access, &name).await?;

    let path = if name.contains('/') { workdir.join(&name) } else { name.clone().into() };
    let reach = if network { Reach::Network } else { Reach::Confined };
    let program = Program { path, arguments, environment, workdir, reach };
    let shell = confiner.shell();
    let spawned = shell.spawn_program(&access, program, None).await;
    let mut process = spawned.map_err(|error| not_started(&name, &error))?;
    let mut decoder = Decoder::default();
    let mut show = |bytes: &[u8], is_last| {
        let mut text = String::new();
        decoder.append(bytes, is_last, &mut text);
        if !text.is_empty() {
            on_output(&text);
        }
    };
    loop {
        match process.next().await {
            Progress::Output(bytes) => show(&bytes, false),
            Progress::Ended(ending) => {
                ending.notes.iter().for_each(|note| show(format!("[{note}]\n").as_bytes(), false));
                show(&[], true);
                return status(&name, &ending);
            }
        }
    }
}

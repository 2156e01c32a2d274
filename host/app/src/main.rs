//! The `sideroom` binary: reads the command line, and starts a front end.

#[cfg(target_env = "gnu")]
mod allocator;
mod cli;
mod commands;
mod logging;

use std::process::ExitCode;

use clap::Parser;
use sideroom_terminal as terminal;
use tokio::runtime::Builder;

use crate::cli::{Cli, Command};
use crate::commands::Plugin;

fn main() -> ExitCode {
    sideroom_core::run_helper_if_asked();
    #[cfg(target_env = "gnu")]
    allocator::configure();
    start(Cli::parse()).unwrap_or_else(|error| {
        terminal::progress(&format!("error: {error:#}"));
        ExitCode::FAILURE
    })
}

fn start(Cli { options, command }: Cli) -> anyhow::Result<ExitCode> {
    logging::start()?;
    let command = command.unwrap_or_else(|| Command::Serve(Default::default()));
    // One conversation at a time is quicker without a hop between threads at each step.
    let mut builder = match command {
        Command::Serve(_) | Command::Chat(_) | Command::Plugin(Plugin::Author(_)) => {
            Builder::new_multi_thread()
        }
        _ => Builder::new_current_thread(),
    };
    let runtime = builder.enable_all().build()?;
    let outcome = runtime.block_on(commands::dispatch(command, &options));
    // A thread may still be waiting for a line from the terminal.
    runtime.shutdown_background();
    outcome
}

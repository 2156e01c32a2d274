//! The subcommands.

mod doctor;
mod plugin;
mod run;
mod session;

use std::io::stdin;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::CommandFactory;
use rustix::termios::{QueueSelector, tcflush};
use sideroom_core::{Host, Launch, Options};
use sideroom_terminal::{self as terminal, NoticePrinter};

pub use self::plugin::Plugin;
use crate::cli::{Cli, Command};

pub async fn dispatch(command: Command, options: &Options) -> Result<ExitCode> {
    let host = || Host::open(options, Launch::new(Arc::new(NoticePrinter), false));
    // An author's commands build what they need themselves.
    if !matches!(command, Command::Plugin(Plugin::Author(_))) {
        sideroom_author::build_stale(&options.plugins).await?;
    }
    match command {
        Command::Serve(arguments) => {
            return sideroom_server::serve(arguments, options, sideroom_author::watch).await;
        }
        Command::Chat(arguments) => {
            return sideroom_chat::chat(arguments, options, sideroom_author::watch).await;
        }
        Command::Run(arguments) => return run::run(arguments, options).await,
        Command::Acp => return sideroom_acp::serve(options, Arc::new(NoticePrinter)).await,
        Command::Mcp => return sideroom_mcp_server::serve(options, Arc::new(NoticePrinter)).await,
        Command::Doctor => return Ok(doctor::doctor(&host().await?).await),
        Command::Session(command) => session::run(command, options, &host().await?).await?,
        Command::Plugin(Plugin::Author(command)) => {
            return sideroom_author::run(command, options).await;
        }
        Command::Plugin(Plugin::Manage(command)) => {
            if let Some(folder) = command.folder() {
                sideroom_author::renew_own_build(folder).await?;
            }
            plugin::run(command, &host().await?).await?
        }
        Command::Openapi => terminal::answer(&sideroom_server::openapi().to_pretty_json()?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sideroom", &mut script);
            terminal::answer(&String::from_utf8(script)?);
        }
        Command::Manual { folder } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns the line that the user types once `ask` has shown them a question.
fn typed_answer(ask: impl FnOnce()) -> String {
    discard_typed();
    ask();
    typed_line()
}

/// What was typed before a question was not an answer to it.
fn discard_typed() {
    let _ = tcflush(stdin(), QueueSelector::IFlush);
}

fn typed_line() -> String {
    stdin().lines().next().and_then(Result::ok).unwrap_or_default()
}

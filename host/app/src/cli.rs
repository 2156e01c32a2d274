//! What users type.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use sideroom_core::{Options, Resume};

use crate::commands::Plugin;

/// A coding agent whose every extension is a sandboxed WebAssembly component.
///
/// With no command, it serves its page and opens it.
#[derive(Parser)]
#[command(name = "sideroom", version, after_help = ENVIRONMENT)]
pub struct Cli {
    #[command(flatten)]
    pub options: Options,
    #[command(subcommand)]
    pub command: Option<Command>,
}

const ENVIRONMENT: &str = "\
Environment:
  SIDEROOM_HOME    config.toml, the database, plugins and the compile cache [default: ~/.sideroom]
  SIDEROOM_TOKEN   the server's token [default: a random one]
  SIDEROOM_LOG     what to log to stderr, such as `debug` [default: nothing]
  ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, OPENAI_API_KEY, OPENAI_BASE_URL
  SIDEROOM_REGISTRY, SIDEROOM_REGISTRY_USERNAME, SIDEROOM_REGISTRY_PASSWORD";

#[derive(Subcommand)]
pub enum Command {
    /// Serve the page and the HTTP API on loopback
    Serve(sideroom_server::Arguments),
    /// Work in this terminal
    Chat(sideroom_chat::Arguments),
    /// Send messages and slash commands in turn, and print the answers
    Run(Run),
    /// Work for an editor, over the Agent Client Protocol on stdin and stdout
    Acp,
    /// Serve the plugins' tools to another agent, over MCP on stdin and stdout
    Mcp,
    /// List, show, export or delete sessions
    #[command(subcommand)]
    Session(Session),
    /// Write, install, configure and share plugins
    #[command(subcommand)]
    Plugin(Plugin),
    /// Check the settings, the database, the model, the confinement of commands and the plugins
    Doctor,
    /// Print the OpenAPI description of the HTTP API
    Openapi,
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    Manual { folder: PathBuf },
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub resume: Resume,
    /// Print each event as a line of JSON
    #[arg(long)]
    pub json: bool,
    /// Each is sent once the one before has been answered; `-` reads one from stdin
    #[arg(required = true, value_name = "MESSAGE")]
    pub messages: Vec<String>,
}

#[derive(Subcommand)]
pub enum Session {
    /// List sessions, last active first; with --workspace, only that folder's
    List {
        /// Include the forks that plugins keep
        #[arg(long)]
        all: bool,
        /// Only those that hold this text, in any case, or whose forks do
        #[arg(long, value_name = "TEXT")]
        search: Option<String>,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Print a session's messages
    Show {
        /// Its id, or the start of it
        id: String,
    },
    /// Print a session's whole log as JSON
    Export {
        /// Its id, or the start of it
        id: String,
    },
    /// Erase a session; its forks keep what they refer to
    Delete {
        /// Its id, or the start of it
        id: String,
    },
}

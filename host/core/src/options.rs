//! The options that every command takes, and those that choose a session.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sideroom_api::{Mode, Rule};

#[derive(Args, Clone, Default)]
pub struct Options {
    /// PROVIDER/NAME, such as openai/gpt-5.4; or `offline`, which needs no key
    #[arg(long, global = true)]
    pub model: Option<String>,
    /// How hard the model reasons [default: its provider's choice]
    #[arg(long, global = true, value_name = "LEVEL", value_parser = sideroom_models::EFFORTS)]
    pub effort: Option<String>,
    /// The folder to work in [default: the current one]
    #[arg(long, global = true, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// Where tools may write [default: workspace-write]
    #[arg(long, global = true, value_name = "MODE", value_parser = mode_parser())]
    pub sandbox: Option<Mode>,
    /// Let commands reach a host without asking, such as pypi.org, *.crates.io or localhost:5432
    #[arg(long = "allow-host", global = true, value_name = "HOST", value_parser = Rule::for_host)]
    pub allowed_hosts: Vec<Rule>,
    /// Load a component or a plugin's folder, and grant it what it asks for
    #[arg(long = "plugin", global = true, value_name = "PATH")]
    pub plugins: Vec<PathBuf>,
}

#[derive(Args, Default)]
pub struct Resume {
    /// Go on with the workspace's latest session
    #[arg(long = "continue", short, conflicts_with = "session")]
    pub continue_latest: bool,
    /// Go on with this session, in its own workspace
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(Mode::ALL.map(Mode::name)).try_map(|name| name.parse())
}

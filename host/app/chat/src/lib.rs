//! Sideroom in a terminal.

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use sideroom_core::{Options, Resume};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    pub resume: Resume,
}

pub async fn chat(_: Arguments, _: &Options) -> Result<ExitCode> {
    bail!("the terminal is not built yet; use `sideroom run` or the page")
}

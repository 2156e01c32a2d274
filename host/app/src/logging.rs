//! Writes Sideroom's own `tracing` events to stderr, if `SIDEROOM_LOG` asks for them. They hold ids,
//! names, counts and times, but no text of a conversation and no secret.

use anyhow::{Context, Result};
use tracing_subscriber::filter::{EnvFilter, filter_fn};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{fmt, registry};

const VARIABLE: &str = "SIDEROOM_LOG";

pub fn start() -> Result<()> {
    let Some(wanted) = std::env::var_os(VARIABLE) else { return Ok(()) };
    let filter = EnvFilter::builder().parse(wanted.to_string_lossy()).with_context(|| {
        format!("{VARIABLE} is no filter; try `debug`, or `sideroom_agent=debug,warn`")
    })?;
    // A library's events may hold whole requests, keys and all.
    let only_ours = filter_fn(|event| event.target().starts_with("sideroom"));
    let log =
        registry().with(filter).with(only_ours).with(fmt::layer().with_writer(std::io::stderr));
    Ok(tracing::subscriber::set_global_default(log)?)
}

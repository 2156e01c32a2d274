//! A fault in the user's terms.

use super::Endpoint;
use crate::fault::Fault;
use crate::{ErrorKind, ModelError};

const CAUSE_BYTES: usize = 600;
/// Anything shorter is a placeholder such as `x`, and hiding it would garble the message.
const SHORTEST_KEY: usize = 8;

pub(super) fn error(fault: &Fault, model: &str, endpoint: &Endpoint) -> ModelError {
    // Without the URL's user, password and query, which may be secret.
    let url = format!("{}{}", endpoint.url.origin().ascii_serialization(), endpoint.url.path());
    let (cause, fix) = (cause(fault, endpoint), fix(fault, endpoint));
    let cause = cause.trim_end_matches('.');
    ModelError::new(fault.kind(), format!("{model} failed at {url}: {cause}. {fix}"))
}

/// One short line with no control characters, and without the key, which some servers echo.
pub(super) fn cause(fault: &Fault, endpoint: &Endpoint) -> String {
    let mut text = fault.to_string();
    if let Some(key) = endpoint.key.as_ref().filter(|key| key.len() >= SHORTEST_KEY) {
        text = text.replace(key, "[key]");
    }
    let words = text.split(|it: char| it.is_control() || it == ' ').filter(|it| !it.is_empty());
    let mut line = words.collect::<Vec<_>>().join(" ");
    if line.len() > CAUSE_BYTES {
        line.truncate(line.floor_char_boundary(CAUSE_BYTES));
        line.push('…');
    }
    line
}

fn fix(fault: &Fault, endpoint: &Endpoint) -> String {
    let Endpoint { url_setting, table, .. } = endpoint;
    match (fault, fault.kind()) {
        (Fault::NoTls(_), _) => "Install the system's CA certificates, or set SSL_CERT_FILE".into(),
        (Fault::Stalled, _) => format!(
            "Nothing came for {:?}: try again, or raise `stall_timeout_ms` under {table}",
            endpoint.stall_timeout
        ),
        (Fault::LostImage(_), _) => "Run `sideroom doctor`, or start a new session".into(),
        (Fault::Endless, _) => format!("Set `max_output_tokens` under {table}"),
        (Fault::Api(error), _) if error.is_out_of_credit() => {
            "Add credit to the account or raise its spending limit, or choose another model".into()
        }
        (Fault::Api(error), ErrorKind::RateLimited | ErrorKind::Unavailable)
            if let Some(wait) = error.retry_after.filter(|wait| wait.as_secs() > 0) =>
        {
            format!("Try again in {} s, or choose another model", wait.as_secs())
        }
        (_, ErrorKind::RateLimited | ErrorKind::Unavailable) => {
            "Try again later, or choose another model".into()
        }
        (_, ErrorKind::Unauthorized) => match (&endpoint.key_env, &endpoint.key) {
            (Some(variable), Some(_)) => format!("Check the key in {variable}"),
            (Some(variable), None) => format!("Set {variable} to your API key"),
            (None, _) => format!("Name the key's variable in `api_key_env` under {table}"),
        },
        (_, ErrorKind::Unreachable) => {
            format!("Check that the server is up, your network, and {url_setting}")
        }
        (_, ErrorKind::Setup) => format!("Check the model's name (--model) and {url_setting}"),
        (_, ErrorKind::ContextOverflow) => {
            "Start a new session, or choose a model with a larger context window".into()
        }
        (_, ErrorKind::Rejected) if fault.is_about_effort() => {
            "Choose another effort with /effort or --effort; `/effort default` sends none".into()
        }
        (_, ErrorKind::Rejected) => {
            "Check the model's name, and that it supports the tools, images and effort in use"
                .into()
        }
    }
}

//! Plugins in an OCI registry.

mod artifact;
mod credentials;
mod publish;
mod pull;

use std::fmt::Display;

use oci_client::Reference;
use reqwest::Url;
use sideroom_api::Error;
use sideroom_net::is_loopback;

pub use self::artifact::About;
pub use self::publish::publish;
pub(crate) use self::pull::pull;

/// The registry's address, if it is on this machine. Only such a one speaks plain HTTP.
fn on_loopback(image: &Reference) -> Option<Url> {
    Url::parse(&format!("http://{}", image.resolve_registry())).ok().filter(is_loopback)
}

fn denied(image: &Reference) -> Error {
    let (registry, advice) = (image.registry(), credentials::advice(image.registry()));
    Error::Denied(format!("{registry} refuses you {image}; check its name, and {advice}"))
}

fn missing(image: &Reference) -> Error {
    Error::NotFound(format!("there is no {image}; check its name and its tag"))
}

fn unusable(image: &Reference, cause: impl Display) -> Error {
    Error::Other(format!(
        "the registry of {image} cannot be used: {cause:.500}; check the address and try again"
    ))
}

//! What all of Sideroom's HTTP clients share.

pub mod body;

use std::net::IpAddr;

use reqwest::{Client, ClientBuilder, Url, redirect};

pub const USER_AGENT: &str = concat!("sideroom/", env!("CARGO_PKG_VERSION"));

/// For requests like the one to `url`. It follows no redirect, which could hand a key to another host.
pub fn client_builder(url: &Url) -> ClientBuilder {
    install_tls();
    let mut builder = Client::builder().user_agent(USER_AGENT).redirect(redirect::Policy::none());
    if url.scheme() == "http" {
        // Skips reading the system's certificates.
        builder = builder.tls_certs_only([]);
    }
    if is_loopback(url) { builder.no_proxy() } else { builder }
}

/// Call this before a library builds a client of its own.
pub fn install_tls() {
    // Fails only if the process has a provider already, which serves as well.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but is quick to build")]
    rustls::crypto::ring::default_provider().install_default().ok();
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// reqwest's own message names only the URL.
pub fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

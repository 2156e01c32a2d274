//! Where plugins come from: a file, a folder, the web, npm or an OCI registry. It moves bytes, and knows
//! nothing of manifests or grants.

mod download;
mod local;
mod npm;
mod registry;
mod source;
mod web;

pub use local::{BUILT, read};
pub use npm::NpmPackage;
pub use registry::{About, publish};
pub use source::{Fetched, Source};

/// `sha256:` and 64 hex digits, as registries and `sha256sum` give it.
pub fn digest(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(ring::digest::digest(&ring::digest::SHA256, bytes)))
}

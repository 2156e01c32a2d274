//! What a user types to name a source.

use std::fmt;
use std::path::{Path, PathBuf};

use oci_client::Reference;
use reqwest::Url;
use sideroom_api::{Error, Limits, Result};
use tempfile::TempDir;

use crate::npm::{NPM, NpmPackage};
use crate::{download, registry, web};

const OCI: &str = "oci://";
const FORMS: &str = "give a script, a .wasm file, a plugin's folder, npm:PACKAGE, an https:// URL or oci://REGISTRY/NAME:TAG";

/// Its text parses back to itself, from any folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// A script, a component or a plugin's folder. Canonical.
    Path(PathBuf),
    /// Its fragment, if any, is the digest that the component must have.
    Web(Url),
    Registry(Reference),
    Npm(NpmPackage),
}

pub enum Fetched {
    Component(Vec<u8>),
    /// A file or a folder, with the temporary folder that holds it, if one does.
    Local(PathBuf, Option<TempDir>),
}

impl Source {
    pub fn parse(text: &str) -> Result<Self> {
        let invalid = |why: &str| Error::Invalid(format!("cannot use the source {text:?}: {why}"));
        if text.starts_with(OCI) {
            return reference(text).map(Self::Registry);
        }
        if let Some(package) = text.strip_prefix(NPM) {
            let malformed = || invalid("write it as npm:NAME, npm:@SCOPE/NAME or npm:NAME@VERSION");
            return NpmPackage::parse(package).map(Self::Npm).ok_or_else(malformed);
        }
        if text.contains("://") {
            let url = Url::parse(text).map_err(|error| invalid(&format!("{error}; {FORMS}")))?;
            return web::check(&url).map(|()| Self::Web(url));
        }
        match Path::new(text).canonicalize() {
            Ok(path) if path.to_str().is_some() => Ok(Self::Path(path)),
            Ok(_) => Err(invalid("its full path is not UTF-8; move it")),
            Err(_) if names_a_registry(text) && !text.ends_with(".wasm") => {
                reference(text).map(Self::Registry)
            }
            Err(error) => Err(invalid(&format!("{error}; {FORMS}"))),
        }
    }

    /// What stays the same from one version of a plugin to the next: no tag, no digest, and no
    /// `version` in a path. All else is kept, since strangers share hosts.
    pub fn origin(&self, version: &str) -> String {
        // A version with no dot may stand in a path by chance.
        let unversioned = |path: &str| match version.contains('.') {
            true => path.replace(version, "{version}"),
            false => path.into(),
        };
        match self {
            Self::Path(path) => unversioned(&path.to_string_lossy()),
            Self::Web(url) => {
                let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
                url.origin().ascii_serialization() + &unversioned(&format!("{}{query}", url.path()))
            }
            Self::Registry(image) => {
                format!("{OCI}{}/{}", image.registry().to_lowercase(), image.repository())
            }
            Self::Npm(package) => format!("{NPM}{}", package.name),
        }
    }

    /// A component is checked against any digest that the source gives.
    pub async fn fetch(&self, limits: &Limits) -> Result<Fetched> {
        let fetching = async {
            Ok(match self {
                Self::Path(path) => Fetched::Local(path.clone(), None),
                Self::Web(url) => Fetched::Component(web::fetch(url, limits).await?),
                Self::Registry(image) => Fetched::Component(registry::pull(image, limits).await?),
                Self::Npm(package) => package.fetch().await?,
            })
        };
        download::in_time(self, fetching).await
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(out),
            Self::Web(url) => url.fmt(out),
            Self::Registry(image) => write!(out, "{OCI}{image}"),
            Self::Npm(package) => package.fmt(out),
        }
    }
}

/// There is no default registry, so a mistyped path is never looked up anywhere.
pub(crate) fn reference(text: &str) -> Result<Reference> {
    let bare = text.strip_prefix(OCI).unwrap_or(text);
    let parsed = bare.parse().ok().filter(|_| names_a_registry(bare));
    parsed.ok_or_else(|| {
        Error::Invalid(format!(
            "{text:?} names nothing in a registry; write it in small letters, as {OCI}REGISTRY/NAME:TAG or {OCI}REGISTRY/NAME@sha256:DIGEST"
        ))
    })
}

fn names_a_registry(text: &str) -> bool {
    text.split_once('/').is_some_and(|(host, _)| {
        host == "localhost" || (host.contains(['.', ':']) && !host.starts_with('.'))
    })
}

#[cfg(test)]
mod tests {
    use super::Source;

    #[test]
    fn an_origin_outlasts_a_version_but_tells_publishers_apart() {
        let pin = format!("sha256:{}", "a".repeat(64));
        for (source, version, origin) in [
            ("oci://r.example/me/x:1.0.0", "1.0.0", "oci://r.example/me/x"),
            (&format!("r.example/me/x@{pin}"), "2.0.0", "oci://r.example/me/x"),
            (
                "https://h.example/me/v1.2/x-1.2.wasm",
                "1.2",
                "https://h.example/me/v{version}/x-{version}.wasm",
            ),
            (&format!("https://h.example/you/x.wasm#{pin}"), "1.2", "https://h.example/you/x.wasm"),
            ("npm:@me/x@^1.2", "1.2.3", "npm:@me/x"),
            ("https://h.example/get?id=17", "1", "https://h.example/get?id=17"),
        ] {
            let parsed = Source::parse(source).unwrap();
            assert_eq!(parsed.origin(version), origin);
            assert_eq!(Source::parse(&parsed.to_string()).unwrap(), parsed);
        }
    }

    #[test]
    fn a_source_that_is_unsafe_or_mistyped_is_refused_before_any_request() {
        for (source, expected) in [
            ("http://h.example/x.wasm", "use https"),
            ("ftp://h.example/x.wasm", "use https"),
            ("https://me:word@h.example/x.wasm", "password"),
            ("https://h.example/x.wasm#abc", "#sha256:"),
            ("oci://name:1", "REGISTRY/NAME"),
            ("npm:--global", "npm:NAME"),
            ("npm:me/x", "npm:NAME"),
            ("npm:x@file:..", "npm:NAME"),
            ("builds/missing", "a .wasm file"),
            ("./missing/x", "a .wasm file"),
            ("my.builds/x.wasm", "a .wasm file"),
            ("", "a .wasm file"),
        ] {
            let error = Source::parse(source).unwrap_err().to_string();
            assert!(error.contains(expected), "{source}: {error}");
        }
    }
}

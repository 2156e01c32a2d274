//! One HTTP exchange for a guest: the client, and a response with the secrets taken out.

use std::net::{IpAddr, SocketAddr};
use std::sync::OnceLock;
use std::time::Duration;

use bstr::ByteSlice;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, Url};
use sideroom_api::{Error, Result};
use sideroom_net::{client_builder, is_loopback, root_cause};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Bounds a wait during which the plugin's own deadline is paused.
const STALL_TIMEOUT: Duration = Duration::from_secs(300);

const IN_PLACE_OF_SECRET: &[u8] = b"[secret]";

/// Built when first needed, one for each way in which `client_builder` treats a URL.
#[derive(Default)]
pub(crate) struct Clients([[OnceLock<Result<Client>>; 2]; 2]);

impl Clients {
    pub fn for_url(&self, url: &Url) -> Result<Client> {
        let build = || {
            let builder = client_builder(url).dns_resolver(PublicNames);
            builder
                .connect_timeout(CONNECT_TIMEOUT)
                .read_timeout(STALL_TIMEOUT)
                .build()
                .map_err(|error| failed(url, &error))
        };
        self.0[usize::from(url.scheme() == "http")][usize::from(is_loopback(url))]
            .get_or_init(build)
            .clone()
    }
}

/// Whoever owns a granted name could point it at this machine, or at a cloud's metadata service.
struct PublicNames;

impl Resolve for PublicNames {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found: Vec<SocketAddr> =
                tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if name.as_str() != "localhost" && found.iter().any(|it| is_local(it.ip())) {
                return Err("its name leads to this machine or its link, which only an address or `localhost` may".into());
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

fn is_local(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            address.is_loopback() || address.is_link_local() || address.is_unspecified()
        }
        IpAddr::V6(address) => {
            address.is_loopback() || address.is_unicast_link_local() || address.is_unspecified()
        }
    }
}

pub(crate) fn failed(url: &Url, error: &reqwest::Error) -> Error {
    Error::Other(format!(
        "the request to {} failed: {}",
        sideroom_manifest::authority(url),
        root_cause(error)
    ))
}

pub(crate) struct Response {
    pub inner: reqwest::Response,
    scrubber: Scrubber,
}

impl Response {
    pub fn new(inner: reqwest::Response, secrets: Vec<String>) -> Self {
        Self { inner, scrubber: Scrubber { secrets, held_back: Vec::new() } }
    }

    /// A server may repeat what it was sent, in a header or a redirect.
    pub fn scrubbed(&self, text: &[u8]) -> String {
        String::from_utf8_lossy(&self.scrubber.replace(text.to_vec())).into_owned()
    }

    /// Empty at the end.
    pub async fn read(&mut self) -> Result<Vec<u8>> {
        while let Some(chunk) =
            self.inner.chunk().await.map_err(|error| failed(self.inner.url(), &error))?
        {
            let ready = self.scrubber.pass(&chunk);
            if !ready.is_empty() {
                return Ok(ready);
            }
        }
        Ok(std::mem::take(&mut self.scrubber.held_back))
    }
}

struct Scrubber {
    secrets: Vec<String>,
    /// The end of the last chunk, where that may be the start of a secret.
    held_back: Vec<u8>,
}

impl Scrubber {
    fn pass(&mut self, chunk: &[u8]) -> Vec<u8> {
        let mut bytes = self.replace([&self.held_back, chunk].concat());
        let starts =
            self.secrets.iter().flat_map(|it| (1..it.len()).map(|end| &it.as_bytes()[..end]));
        let doubtful = starts.filter(|start| bytes.ends_with(start)).map(<[u8]>::len).max();
        self.held_back = bytes.split_off(bytes.len() - doubtful.unwrap_or(0));
        bytes
    }

    fn replace(&self, bytes: Vec<u8>) -> Vec<u8> {
        self.secrets.iter().fold(bytes, |bytes, secret| bytes.replace(secret, IN_PLACE_OF_SECRET))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_taken_out_wherever_the_chunks_break() {
        let body = b"a sk-sk-123 b sk-123 sk-12";
        for size in 1..=body.len() {
            let mut scrubber = Scrubber { secrets: vec!["sk-123".into()], held_back: Vec::new() };
            let mut seen: Vec<u8> =
                body.chunks(size).flat_map(|chunk| scrubber.pass(chunk)).collect();
            seen.extend(scrubber.held_back);
            assert_eq!(seen, b"a sk-[secret] b [secret] sk-12", "in chunks of {size}");
        }
    }

    #[test]
    fn a_name_may_not_lead_to_this_machine_or_its_link() {
        for (address, expected) in [
            ("127.0.0.2", true),
            ("169.254.1.1", true),
            ("::ffff:127.0.0.1", true),
            ("fe80::1", true),
            ("0.0.0.0", true),
            ("192.0.2.1", false),
        ] {
            assert_eq!(is_local(address.parse().unwrap()), expected, "{address}");
        }
    }
}

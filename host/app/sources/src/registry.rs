//! Pulling from and pushing to an OCI registry.

use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::{OciDistributionError as Fault, OciErrorCode};
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciImageManifest};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use reqwest::Url;
use reqwest::header::HeaderValue;
use sideroom_api::{Error, Limits, Result};
use sideroom_net::{install_tls, is_loopback, root_cause};

use crate::artifact::{About, Artifact, component_layer};
use crate::download::{CONNECT_TIMEOUT, STALL_TIMEOUT, check_size, collect};
use crate::source::reference;
use crate::{Source, credentials};

pub(crate) async fn pull(image: &Reference, limits: &Limits) -> Result<Vec<u8>> {
    let refused = |fault| explain(image, fault);
    let (client, auth) = connect(image, Some(STALL_TIMEOUT)).await.map_err(refused)?;
    // The client checks the manifest against a pinned digest, and the layer against the manifest.
    let pulled = client.pull_manifest_raw(image, &auth, &[OCI_IMAGE_MEDIA_TYPE]).await;
    let manifest = serde_json::from_slice::<OciImageManifest>(&pulled.map_err(refused)?.0).ok();
    let layer = manifest.as_ref().and_then(component_layer).ok_or_else(|| {
        Error::Invalid(format!(
            "{image} is not a Wasm artifact; give what `sideroom plugin publish` has printed"
        ))
    })?;
    check_size(image, layer.size.unsigned_abs(), limits)?;
    // By its digest alone, since a descriptor can list other URLs to try.
    let chunks = client.pull_blob_stream(image, layer.digest.as_str()).await.map_err(refused)?;
    collect(image, chunks.stream, limits).await
}

/// With no tag in `target`, the tags are the version and `latest`. Returns the source that is
/// pinned to what was pushed.
pub async fn publish(target: &str, component: &[u8], about: &About<'_>) -> Result<Source> {
    let image = reference(target)?;
    if image.digest().is_some() {
        return Err(Error::Invalid(format!("publish {target} to a tag, not to a digest")));
    }
    let tags = match image.tag().filter(|tag| target.ends_with(&format!(":{tag}"))) {
        Some(tag) => vec![tag.to_owned()],
        // A tag cannot hold a plus.
        None => vec![about.version.replace('+', "_"), "latest".into()],
    };
    let Artifact { manifest, config, layer } = Artifact::new(component, about)
        .map_err(|error| Error::Invalid(format!("the component is damaged: {error}")))?;
    let body = serde_json::to_vec(&manifest).expect("a manifest has a JSON form");
    let (registry, repository) = (image.registry(), image.repository());
    let pushed = async {
        // Nothing is read while a large layer goes up a slow line.
        let (client, auth) = connect(&image, None).await?;
        client.store_auth_if_needed(image.resolve_registry(), &auth).await;
        client.push_blob(&image, layer.data, &manifest.layers[0].digest).await?;
        client.push_blob(&image, config.data, &manifest.config.digest).await?;
        for tag in tags {
            let tagged = Reference::with_tag(registry.into(), repository.into(), tag);
            let kind = HeaderValue::from_static(OCI_IMAGE_MEDIA_TYPE);
            client.push_manifest_raw(&tagged, body.clone(), kind).await?;
        }
        Ok(())
    };
    pushed.await.map_err(|fault| explain(&image, fault))?;
    let pinned = Reference::with_digest(registry.into(), repository.into(), crate::digest(&body));
    Ok(Source::Registry(pinned))
}

async fn connect(
    image: &Reference,
    read_timeout: Option<std::time::Duration>,
) -> Result<(Client, RegistryAuth), Fault> {
    install_tls();
    let mut config = ClientConfig {
        connect_timeout: Some(CONNECT_TIMEOUT),
        read_timeout,
        user_agent: concat!("sideroom/", env!("CARGO_PKG_VERSION")),
        // In chunks, a layer over 4 MiB is refused by Artifact Registry and cut short by Artifactory.
        use_monolithic_push: true,
        ..ClientConfig::default()
    };
    let plain = Url::parse(&format!("http://{}", image.resolve_registry())).ok();
    if let Some(url) = plain.filter(is_loopback) {
        config.protocol = ClientProtocol::Http;
        // The client passes over the system's proxy only if it is given another, here never used.
        config.http_proxy = Some(url.to_string());
        config.no_proxy = Some("*,0.0.0.0/0,::/0".into());
    }
    Ok((Client::try_from(config)?, credentials::for_registry(image.registry()).await))
}

fn explain(image: &Reference, fault: Fault) -> Error {
    use OciErrorCode::{Denied, ManifestUnknown, NameUnknown, NotFound, Unauthorized};
    let registry = image.registry();
    let code = match &fault {
        Fault::RegistryError { envelope, .. } => envelope.errors.first().map(|error| &error.code),
        Fault::UnauthorizedError { .. }
        | Fault::AuthenticationFailure(_)
        | Fault::ServerError { code: 401 | 403, .. } => Some(&Unauthorized),
        Fault::ServerError { code: 404, .. } => Some(&NotFound),
        _ => None,
    };
    match code {
        Some(Unauthorized | Denied) => Error::Denied(format!(
            "{registry} refuses you {image}; check its name, and {}",
            credentials::advice(registry)
        )),
        Some(ManifestUnknown | NameUnknown | NotFound) => {
            Error::NotFound(format!("there is no {image}; check its name and its tag"))
        }
        _ => Error::Other(format!(
            "the registry of {image} cannot be used: {:.500}; check the address and try again",
            root_cause(&fault)
        )),
    }
}

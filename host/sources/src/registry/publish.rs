//! Pushing a component.

use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::{OciDistributionError as Fault, OciErrorCode};
use oci_client::manifest::OCI_IMAGE_MEDIA_TYPE;
use oci_client::{Client, Reference};
use reqwest::header::HeaderValue;
use sideroom_api::{Error, Result};
use sideroom_net::{USER_AGENT, install_tls, root_cause};

use super::artifact::{About, Artifact};
use super::{credentials, denied, missing, on_loopback, unusable};
use crate::Source;
use crate::download::CONNECT_TIMEOUT;
use crate::source::reference;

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
        let (client, auth) = (client_for(&image)?, credentials::for_registry(registry).await);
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

/// It has no limit on a stall, since nothing is read while a large layer goes up a slow line.
fn client_for(image: &Reference) -> Result<Client, Fault> {
    install_tls();
    let mut config = ClientConfig {
        connect_timeout: Some(CONNECT_TIMEOUT),
        user_agent: USER_AGENT,
        // In chunks, a layer over 4 MiB is refused by Artifact Registry and cut short by Artifactory.
        use_monolithic_push: true,
        ..ClientConfig::default()
    };
    if let Some(url) = on_loopback(image) {
        config.protocol = ClientProtocol::Http;
        // The client passes over the system's proxy only if it is given another, here never used.
        config.http_proxy = Some(url.to_string());
        config.no_proxy = Some("*,0.0.0.0/0,::/0".into());
    }
    Client::try_from(config)
}

fn explain(image: &Reference, fault: Fault) -> Error {
    use OciErrorCode::{Denied, NameUnknown, NotFound, Unauthorized};
    let code = match &fault {
        Fault::RegistryError { envelope, .. } => envelope.errors.first().map(|error| &error.code),
        Fault::UnauthorizedError { .. }
        | Fault::AuthenticationFailure(_)
        | Fault::ServerError { code: 401 | 403, .. } => Some(&Unauthorized),
        Fault::ServerError { code: 404, .. } => Some(&NotFound),
        _ => None,
    };
    match code {
        Some(Unauthorized | Denied) => denied(image),
        Some(NameUnknown | NotFound) => missing(image),
        _ => unusable(image, root_cause(&fault)),
    }
}

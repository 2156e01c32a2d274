//! Pulling a component. The registry may be a stranger's, and oci-client would read its answers
//! whole and follow it anywhere, so these requests go through [`download`].

use oci_client::Reference;
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciImageManifest};
use oci_client::secrets::RegistryAuth;
use reqwest::header::{ACCEPT, WWW_AUTHENTICATE};
use reqwest::{Response, StatusCode, Url};
use serde_json::Value;
use sideroom_api::{Error, Limits, Result};

use super::artifact::component_layer;
use super::{credentials, denied, missing, on_loopback, unusable};
use crate::download::{self, verify};

pub(crate) async fn pull(image: &Reference, limits: &Limits) -> Result<Vec<u8>> {
    let mut repository = Repository { image, auth: RegistryAuth::Anonymous };
    let name = image.digest().or(image.tag()).unwrap_or("latest");
    let manifest = download::document(image, repository.get("manifests", name).await?).await?;
    image.digest().map_or(Ok(()), |pin| verify(image, &manifest, pin))?;
    let manifest = serde_json::from_slice::<OciImageManifest>(&manifest).ok();
    let layer = manifest.as_ref().and_then(component_layer).ok_or_else(|| {
        Error::Invalid(format!(
            "{image} is not a Wasm artifact; give what `sideroom plugin publish` has printed"
        ))
    })?;
    let response = repository.get("blobs", &layer.digest).await?;
    let component = download::component(image, response, limits).await?;
    verify(image, &component, &layer.digest)?;
    Ok(component)
}

struct Repository<'a> {
    image: &'a Reference,
    /// Anonymous until the registry asks.
    auth: RegistryAuth,
}

impl Repository<'_> {
    async fn get(&mut self, kind: &str, name: &str) -> Result<Response> {
        let image = self.image;
        let scheme = if on_loopback(image).is_some() { "http" } else { "https" };
        let (host, repository) = (image.resolve_registry(), image.repository());
        let url = Url::parse(&format!("{scheme}://{host}/v2/{repository}/{kind}/{name}"))
            .map_err(|error| unusable(image, error))?;
        let mut response = self.send(&url, OCI_IMAGE_MEDIA_TYPE).await?;
        // A host that it redirects to has no say in where the user's password goes.
        if response.status() == StatusCode::UNAUTHORIZED && response.url().origin() == url.origin()
        {
            self.sign_in(&response).await?;
            response = self.send(&url, OCI_IMAGE_MEDIA_TYPE).await?;
        }
        self.accepted(response)
    }

    /// A registry takes the user's credentials itself, or names a service that gives a token for them.
    async fn sign_in(&mut self, refusal: &Response) -> Result<()> {
        let image = self.image;
        self.auth = credentials::for_registry(image.registry()).await;
        let Some(realm) = challenge(refusal, "realm") else { return Ok(()) };
        let mut url = download::follow(image, refusal.url(), &realm)?;
        url.query_pairs_mut()
            .append_pair("scope", &format!("repository:{}:pull", image.repository()))
            .extend_pairs(challenge(refusal, "service").map(|service| ("service", service)));
        let response = self.accepted(self.send(&url, "application/json").await?)?;
        let answer = download::document(image, response).await?;
        let answer: Value = serde_json::from_slice(&answer).unwrap_or_default();
        let token = answer["token"].as_str().or(answer["access_token"].as_str());
        let token = token.ok_or_else(|| unusable(image, "its sign-in gave no token"))?;
        self.auth = RegistryAuth::Bearer(token.into());
        Ok(())
    }

    async fn send(&self, url: &Url, accept: &str) -> Result<Response> {
        download::get(self.image, url, |request| {
            let request = request.header(ACCEPT, accept);
            match &self.auth {
                RegistryAuth::Anonymous => request,
                RegistryAuth::Basic(user, password) => request.basic_auth(user, Some(password)),
                RegistryAuth::Bearer(token) => request.bearer_auth(token),
            }
        })
        .await
    }

    fn accepted(&self, response: Response) -> Result<Response> {
        match response.status() {
            StatusCode::OK => Ok(response),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Err(denied(self.image)),
            StatusCode::NOT_FOUND => Err(missing(self.image)),
            status => Err(unusable(self.image, format!("it answered {status}"))),
        }
    }
}

/// A parameter of the refusal's `Bearer` challenge.
fn challenge(refusal: &Response, parameter: &str) -> Option<String> {
    let headers = refusal.headers().get_all(WWW_AUTHENTICATE).iter();
    let parsed =
        headers.filter_map(|header| http_auth::parse_challenges(header.to_str().ok()?).ok());
    let bearer = parsed.flatten().find(|it| it.scheme.eq_ignore_ascii_case("bearer"))?;
    let (_, value) = bearer.params.iter().find(|(name, _)| name.eq_ignore_ascii_case(parameter))?;
    Some(value.to_unescaped())
}

//! Sends one request of a plugin's with the secrets and tokens that are for its host.

use reqwest::header::{self, HeaderName};
use reqwest::{Request, StatusCode, Url};
use sideroom_api::{Error, Result};
use sideroom_net::is_loopback;

use super::State;
use crate::network::{Response, failed};

impl State {
    /// A token that the server refuses is renewed, and the request is sent once more.
    pub(super) async fn send_with_credentials(&mut self, mut request: Request) -> Result<Response> {
        let (profile, url) = (self.profile.clone(), request.url().clone());
        let mut hidden = Vec::new();
        for (name, value) in &profile.secrets {
            let secret = &profile.manifest.secrets[name];
            if secret.hosts.iter().any(|host| host.covers(&url)) {
                add(&mut request, name, &secret.header, &secret.prefix, value)?;
            }
            hidden.push(value.clone());
        }
        let mut accounts = profile.manifest.oauth.iter();
        let Some((name, declared)) =
            accounts.find(|(_, it)| it.hosts.iter().any(|host| host.covers(&url)))
        else {
            return self.exchange(request, hidden).await;
        };
        let account = self.account(name)?;
        let has_other_credential = request.headers().contains_key(&declared.header);
        let mut token = self.pauses.during(account.access_token()).await?;
        let mut may_renew = true;
        loop {
            let mut attempt = request.try_clone().expect("its body is no stream");
            if let Some(token) = &token {
                add(&mut attempt, name, &declared.header, &declared.prefix, token)?;
                hidden.push(token.clone());
            }
            let response = self.exchange(attempt, hidden.clone()).await?;
            let is_refused = response.inner.status() == StatusCode::UNAUTHORIZED;
            token = match token {
                Some(stale) if is_refused && may_renew => {
                    self.pauses.during(account.replace_token(stale)).await?
                }
                None if is_refused && !has_other_credential => {
                    let plugin = profile.id.name();
                    return Err(Error::Denied(format!(
                        "that needs a sign-in to {name}; run `sideroom plugin login {plugin} {name}`"
                    )));
                }
                _ => return Ok(response),
            };
            may_renew = false;
        }
    }

    /// The response shows none of `hidden`, nor any token that the plugin's accounts have.
    async fn exchange(&mut self, request: Request, mut hidden: Vec<String>) -> Result<Response> {
        for name in self.profile.manifest.oauth.keys() {
            hidden.extend(self.account(name)?.secrets()?);
        }
        let url = request.url().clone();
        let sending = self.runtime()?.shared.clients.for_url(&url)?.execute(request);
        let sent = self.pauses.during_if(self.on_text.is_some(), sending).await;
        Ok(Response::new(sent.map_err(|error| failed(&url, &error))?, hidden))
    }
}

fn add(
    request: &mut Request,
    name: &str,
    header: &HeaderName,
    prefix: &str,
    value: &str,
) -> Result<()> {
    if !is_private_channel(request.url()) {
        return Err(Error::Denied(format!("the secret `{name}` is sent only over https")));
    }
    let invalid = |_| Error::Invalid(format!("{prefix:?} is not a valid prefix of a secret"));
    let headers = request.headers_mut();
    headers.insert(header.clone(), format!("{prefix}{value}").parse().map_err(invalid)?);
    // A secret could not be found in a response that is compressed or cut into ranges.
    headers.remove(header::ACCEPT_ENCODING);
    headers.remove(header::RANGE);
    Ok(())
}

fn is_private_channel(url: &Url) -> bool {
    url.scheme() == "https" || is_loopback(url)
}

//! A sign-in that waits for the user.

use std::fmt;
use std::time::Duration;

use futures_util::future::BoxFuture;
use oauth2::basic::BasicTokenResponse;
use oauth2::{
    AuthUrl, CsrfToken, DeviceAuthorizationUrl, PkceCodeChallenge, RedirectUrl, Scope,
    StandardDeviceAuthorizationResponse,
};
use reqwest::Url;
use sideroom_api::{Error, Result};

use crate::Account;
use crate::endpoint::explain;
use crate::redirect::{Awaited, Redirect};
use crate::tokens::Tokens;

const PATIENCE: Duration = Duration::from_secs(15 * 60);
/// A server could ask to be polled with no pause at all.
const SHORTEST_POLL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    /// By a browser on this machine if the provider has that way, and else by a device code.
    Preferred,
    DeviceCode,
}

/// Dropping it gives the sign-in up.
pub struct SignIn {
    pub prompt: Prompt,
    account: Account,
    tokens: BoxFuture<'static, Result<BasicTokenResponse>>,
}

/// What the user must do. It displays as sentences for them.
#[derive(Clone)]
pub struct Prompt {
    /// The host at which they sign in.
    server: String,
    address: Url,
    /// To be typed at that address.
    code: Option<String>,
}

impl Account {
    pub async fn begin_sign_in(&self, flow: Flow) -> Result<SignIn> {
        match (&self.provider.authorization_url, &self.provider.device_url) {
            (Some(url), _) if flow == Flow::Preferred => self.begin_in_browser(url).await,
            (_, Some(url)) => self.begin_by_device_code(url).await,
            _ => Err(Error::Invalid("this account has no device code; use a browser".into())),
        }
    }

    async fn begin_in_browser(&self, url: &Url) -> Result<SignIn> {
        let redirect = Redirect::listen(self.provider.redirect_url.as_ref()).await?;
        let client = self
            .client()
            .set_auth_uri(AuthUrl::from_url(url.clone()))
            .set_redirect_uri(RedirectUrl::from_url(redirect.url.clone()));
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let mut request = client.authorize_url(CsrfToken::new_random).add_scopes(self.scopes());
        for (name, value) in &self.provider.parameters {
            request = request.add_extra_param(name, value);
        }
        let (authorization_page, state) = request.set_pkce_challenge(challenge).url();
        let prompt =
            Prompt { server: host_of(url), address: redirect.entrance.clone(), code: None };
        let account = self.clone();
        let tokens = Box::pin(async move {
            let code = redirect.code(&Awaited { authorization_page, state }).await?;
            let exchange = client.exchange_code(code).set_pkce_verifier(verifier);
            let issued = exchange.request_async(&account.endpoints).await;
            issued.map_err(|error| explain(&account.provider.token_url, error))
        });
        Ok(SignIn { prompt, account: self.clone(), tokens })
    }

    async fn begin_by_device_code(&self, url: &Url) -> Result<SignIn> {
        let client = self
            .client()
            .set_device_authorization_url(DeviceAuthorizationUrl::from_url(url.clone()));
        let mut request = client.exchange_device_code().add_scopes(self.scopes());
        for (name, value) in &self.provider.parameters {
            request = request.add_extra_param(name, value);
        }
        let device: StandardDeviceAuthorizationResponse =
            request.request_async(&self.endpoints).await.map_err(|error| explain(url, error))?;
        let (address, code) =
            (device.verification_uri().url().clone(), device.user_code().secret());
        // The address is handed to the user's browser, and the code is printed.
        if !matches!(address.scheme(), "http" | "https") || code.contains(char::is_control) {
            return Err(Error::Other(format!(
                "{url} sent an address or a code that cannot be used"
            )));
        }
        let prompt = Prompt { server: host_of(url), address, code: Some(code.clone()) };
        let account = self.clone();
        let tokens = Box::pin(async move {
            let rest = |interval: Duration| tokio::time::sleep(interval.max(SHORTEST_POLL));
            let exchange = client.exchange_device_access_token(&device);
            let issued = exchange.request_async(&account.endpoints, rest, None).await;
            issued.map_err(|error| explain(&account.provider.token_url, error))
        });
        Ok(SignIn { prompt, account: self.clone(), tokens })
    }

    fn scopes(&self) -> Vec<Scope> {
        self.provider.scopes.iter().cloned().map(Scope::new).collect()
    }
}

impl SignIn {
    /// Waits for the user, and stores the tokens.
    pub async fn finish(self) -> Result<()> {
        let late = |_| Error::TimedOut("nobody signed in within 15 minutes; try again".into());
        let response = tokio::time::timeout(PATIENCE, self.tokens).await.map_err(late)??;
        self.account.file.lock().await?.write(Tokens::issued(&response, None)?)
    }
}

impl Prompt {
    /// Returns whether a browser could be started.
    pub fn open_in_browser(&self) -> bool {
        open::that_detached(self.address.as_str()).is_ok()
    }
}

impl fmt::Display for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { server, address, code } = self;
        match code {
            Some(code) => write!(
                f,
                "To sign in at {server}, open this address on any device:\n{address}\nThere, type the code {code}"
            ),
            None => write!(
                f,
                "To sign in at {server}, open this address in a browser on this machine:\n{address}"
            ),
        }
    }
}

fn host_of(url: &Url) -> String {
    url.host_str().unwrap_or_default().into()
}

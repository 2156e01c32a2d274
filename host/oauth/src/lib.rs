//! OAuth for a program on the user's machine. An [`Account`] signs the user in, by a browser with PKCE or
//! by a device code, keeps the tokens in a private file, and refreshes them. It knows no plugin.

mod endpoint;
mod redirect;
mod sign_in;
mod tokens;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use oauth2::basic::{BasicClient, BasicErrorResponseType};
use oauth2::{
    AuthType, ClientId, ClientSecret, EndpointNotSet, EndpointSet, RefreshToken, RequestTokenError,
    TokenUrl,
};
use reqwest::Url;
use sideroom_api::{Error, Result};

use self::endpoint::Endpoints;
pub use self::sign_in::{Flow, Prompt, SignIn};
use self::tokens::{TokenFile, Tokens};

/// Gives the HTTP client for a URL. It must follow no redirect.
pub type ClientSource = Arc<dyn Fn(&Url) -> Result<reqwest::Client> + Send + Sync>;

type TokenClient =
    BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

/// An authorization server, and the client that is registered with it.
#[derive(Clone)]
pub struct Provider {
    pub client_id: String,
    pub client_secret: Option<String>,
    pub authorization_url: Option<Url>,
    pub device_url: Option<Url>,
    pub token_url: Url,
    /// On loopback. With no port, a free one is taken.
    pub redirect_url: Option<Url>,
    pub scopes: Vec<String>,
    /// Added to the request that starts a sign-in.
    pub parameters: BTreeMap<String, String>,
}

/// The user's sign-in with one provider. Any number of processes may share its file.
#[derive(Clone)]
pub struct Account {
    provider: Arc<Provider>,
    file: TokenFile,
    endpoints: Endpoints,
}

impl Account {
    /// No tool may be able to read `file`. Tokens in it that are another provider's do not count.
    pub fn new(provider: Provider, file: PathBuf, clients: ClientSource) -> Self {
        let Provider { token_url, client_id, scopes, .. } = &provider;
        let issued_for = format!("{token_url} {client_id:?} {}", scopes.join(" "));
        let file = TokenFile { path: file, issued_for };
        Self { provider: provider.into(), file, endpoints: Endpoints(clients) }
    }

    pub fn is_signed_in(&self) -> Result<bool> {
        Ok(self.file.read()?.is_some())
    }

    /// The stored tokens, which no response may show.
    pub fn secrets(&self) -> Result<Vec<String>> {
        let all = |tokens: Tokens| [tokens.access].into_iter().chain(tokens.refresh);
        Ok(self.file.read()?.into_iter().flat_map(all).collect())
    }

    /// Gives none if the user is signed out. A token that is about to expire is refreshed first.
    pub async fn access_token(&self) -> Result<Option<String>> {
        match self.file.read()? {
            // One that cannot be refreshed is used until a server refuses it.
            Some(tokens) if tokens.is_due() && tokens.refresh.is_some() => {
                self.replace_token(tokens.access).await
            }
            tokens => Ok(tokens.map(|tokens| tokens.access)),
        }
    }

    /// Gets a token in place of one that has expired or been refused. Gives none if the user must
    /// sign in again.
    pub async fn replace_token(&self, stale: String) -> Result<Option<String>> {
        // A refresh token may work only once, so its successor must be stored even if the caller is gone.
        let account = self.clone();
        let refreshing = tokio::spawn(async move { account.refresh(&stale).await });
        refreshing.await.map_err(|bug| Error::Other(bug.to_string()))?
    }

    /// Signs in with a token that is at hand, as a test does.
    pub async fn use_token(&self, token: String) -> Result<()> {
        self.file.lock().await?.write(Tokens::lasting(token)?)
    }

    /// Erases the tokens. The server is not told.
    pub async fn sign_out(&self) -> Result<()> {
        self.file.lock().await?.erase()
    }

    async fn refresh(&self, stale: &str) -> Result<Option<String>> {
        let file = self.file.lock().await?;
        let refresh = match self.file.read()? {
            None => return Ok(None),
            // Another call or process was first.
            Some(tokens) if tokens.access != stale => return Ok(Some(tokens.access)),
            Some(Tokens { refresh: Some(refresh), .. }) => RefreshToken::new(refresh),
            Some(tokens) if tokens.is_due() => return file.erase().map(|()| None),
            // One host's refusal does not say that the token is of no use at the others.
            Some(_) => return Ok(None),
        };
        let client = self.client();
        match client.exchange_refresh_token(&refresh).request_async(&self.endpoints).await {
            Ok(response) => {
                let tokens = Tokens::issued(&response, Some(refresh.into_secret()))?;
                let access = tokens.access.clone();
                file.write(tokens).map(|()| Some(access))
            }
            Err(RequestTokenError::ServerResponse(refusal))
                if *refusal.error() == BasicErrorResponseType::InvalidGrant =>
            {
                file.erase().map(|()| None)
            }
            Err(error) => {
                let why = endpoint::explain(&self.provider.token_url, error).to_string();
                let why = why.replace(refresh.secret(), "[secret]");
                Err(Error::Other(format!("the sign-in could not be renewed: {why}")))
            }
        }
    }

    fn client(&self) -> TokenClient {
        let Provider { client_id, client_secret, token_url, .. } = &*self.provider;
        let client = BasicClient::new(ClientId::new(client_id.clone()))
            .set_auth_type(AuthType::RequestBody)
            .set_token_uri(TokenUrl::from_url(token_url.clone()));
        match client_secret {
            Some(secret) => client.set_client_secret(ClientSecret::new(secret.clone())),
            None => client,
        }
    }
}

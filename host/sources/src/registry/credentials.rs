//! Who the user is to a registry.

use docker_credential::DockerCredential;
use oci_client::secrets::RegistryAuth;

/// The registry that the other two are for. No other one is sent them.
const REGISTRY: &str = "SIDEROOM_REGISTRY";
const USERNAME: &str = "SIDEROOM_REGISTRY_USERNAME";
const PASSWORD: &str = "SIDEROOM_REGISTRY_PASSWORD";

/// From the environment, else from Docker's config or the helper that it names.
pub(super) async fn for_registry(registry: &str) -> RegistryAuth {
    if let [Ok(meant), Ok(username), Ok(password)] =
        [REGISTRY, USERNAME, PASSWORD].map(std::env::var)
        && meant.eq_ignore_ascii_case(registry)
    {
        return RegistryAuth::Basic(username, password);
    }
    // Docker files its own registry under an old address.
    let key =
        if registry == "docker.io" { "https://index.docker.io/v1/" } else { registry }.to_owned();
    match tokio::task::spawn_blocking(move || docker_credential::get_credential(&key)).await {
        Ok(Ok(DockerCredential::UsernamePassword(username, password))) => {
            RegistryAuth::Basic(username, password)
        }
        // A public plugin needs none, and a refusal says how to give them.
        _ => RegistryAuth::Anonymous,
    }
}

pub(super) fn advice(registry: &str) -> String {
    format!(
        "run `docker login {registry}`, or set {REGISTRY}={registry}, {USERNAME} and {PASSWORD}"
    )
}

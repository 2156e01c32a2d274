//! Finds the way to a host: on this machine, through the user's proxy, or straight there.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::LazyLock;
use std::time::Duration;

use hyper::header::HeaderValue;
use hyper::{StatusCode, Uri};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tokio::net::{TcpStream, lookup_host};

use crate::{Gate, Target};

const LOOPBACK: [IpAddr; 2] = [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];
/// For each of a host's addresses.
const CONNECT_DEADLINE: Duration = Duration::from_secs(10);

/// As `HTTPS_PROXY`, `NO_PROXY` and their like have it.
static USERS_PROXY: LazyLock<Matcher> = LazyLock::new(Matcher::from_env);

pub struct Route {
    pub stream: TcpStream,
    /// Set if the stream leads to the user's proxy.
    pub proxy: Option<Intercept>,
}

impl Route {
    pub fn login(&self) -> Option<HeaderValue> {
        self.proxy.as_ref()?.basic_auth().cloned()
    }
}

/// What the client is answered.
pub struct Refusal(pub StatusCode, pub String);

/// `scheme` picks among the user's proxies.
pub async fn find(gate: &dyn Gate, target: &Target, scheme: &str) -> Result<Route, Refusal> {
    let Target { host, port } = target;
    let literal = host.parse::<IpAddr>().ok().map(|ip| ip.to_canonical());
    if host == "localhost" || literal.is_some_and(is_this_machine) {
        return connect(gate, target, literal.map_or(LOOPBACK.into(), |ip| vec![ip]), false).await;
    }
    gate.admit(target).await.map_err(|why| Refusal(StatusCode::FORBIDDEN, why))?;
    if host.ends_with(".localhost") {
        return connect(gate, target, LOOPBACK.into(), true).await;
    }
    let address = format!("{scheme}://{target}").parse::<Uri>();
    if let Some(proxy) = address.ok().and_then(|address| USERS_PROXY.intercept(&address)) {
        let stream =
            connect_to_proxy(proxy.uri()).await.map_err(|why| failure(gate, target, &why))?;
        return Ok(Route { stream, proxy: Some(proxy) });
    }
    let found = lookup_host((host.as_str(), *port)).await;
    let found = found.map_err(|error| failure(gate, target, &error.to_string()))?;
    let addresses: Vec<_> = found.map(|address| address.ip().to_canonical()).collect();
    // Whoever owns a name can point it anywhere, so a yes to the name is none to these.
    let is_users_name = literal.is_some() || is_in_hosts_file(host);
    if !is_users_name && addresses.iter().any(|ip| is_link_local(*ip)) {
        return Err(failure(gate, target, "its name leads to a link-local address"));
    }
    connect(gate, target, addresses, is_users_name).await
}

/// Tells the gate too, since most tools do not show a proxy's answer.
pub fn failure(gate: &dyn Gate, target: &Target, cause: &str) -> Refusal {
    let why = format!("{target} is allowed, but could not be reached: {cause}");
    gate.note_failure(&why);
    Refusal(StatusCode::BAD_GATEWAY, why)
}

async fn connect(
    gate: &dyn Gate,
    target: &Target,
    addresses: Vec<IpAddr>,
    is_admitted: bool,
) -> Result<Route, Refusal> {
    let (mut refusal, mut cause) = (None, "it has no address".to_owned());
    for server in addresses.into_iter().map(|ip| SocketAddr::new(ip, target.port)) {
        let connected = match is_this_machine(server.ip()) {
            true => gate
                .connect_locally(server, is_admitted)
                .await
                .map_err(|why| _ = refusal.get_or_insert(why)),
            false => in_time(TcpStream::connect(server)).await.map_err(|why| cause = why),
        };
        if let Ok(stream) = connected {
            return Ok(Route { stream, proxy: None });
        }
    }
    Err(refusal
        .map_or_else(|| failure(gate, target, &cause), |why| Refusal(StatusCode::FORBIDDEN, why)))
}

async fn connect_to_proxy(proxy: &Uri) -> Result<TcpStream, String> {
    if proxy.scheme_str() != Some("http") {
        return Err(
            r#"the user's proxy is not an http:// one. Give access "network" and a reason"#.into(),
        );
    }
    let host = proxy.host().unwrap_or_default().trim_matches(['[', ']']);
    let connected = in_time(TcpStream::connect((host, proxy.port_u16().unwrap_or(80)))).await;
    connected.map_err(|why| format!("the user's proxy did not answer: {why}"))
}

async fn in_time(
    connecting: impl Future<Output = std::io::Result<TcpStream>>,
) -> Result<TcpStream, String> {
    let connected = tokio::time::timeout(CONNECT_DEADLINE, connecting).await;
    connected.unwrap_or_else(|late| Err(late.into())).map_err(|error| error.to_string())
}

fn is_this_machine(ip: IpAddr) -> bool {
    ip.is_loopback() || ip.is_unspecified()
}

/// A cloud's machines get their credentials from such an address.
fn is_link_local(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    }
}

fn is_in_hosts_file(host: &str) -> bool {
    let text = std::fs::read_to_string("/etc/hosts").unwrap_or_default();
    let mut names =
        text.lines().flat_map(|line| line.split('#').take(1)).flat_map(str::split_whitespace);
    names.any(|name| name.eq_ignore_ascii_case(host))
}

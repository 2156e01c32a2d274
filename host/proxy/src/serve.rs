//! Answers one client's requests. Each is checked by itself, whatever came before it on the connection.

use std::convert::Infallible;

use bytes::Bytes;
use http_body_util::{Either, Empty, Full};
use hyper::body::{Body, Incoming};
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::upgrade::{self, OnUpgrade};
use hyper::{Method, Request, Response, StatusCode, Uri, client, server, service};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use sideroom_api::Rule;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use crate::route::{self, Refusal, Route, failure};
use crate::{Gate, Target};

const CHUNK_BYTES: usize = 256 * 1024;

type Answer = Response<Either<Incoming, Full<Bytes>>>;
/// A stream, and what has been read from it already.
type End = (TcpStream, Bytes);

/// Returns when the connection has ended.
pub async fn serve(client: std::net::TcpStream, gate: &dyn Gate) {
    // Either side may go away at any time, which the other sees as a closed connection.
    let _ = try_serve(client, gate).await;
}

async fn try_serve(client: std::net::TcpStream, gate: &dyn Gate) -> Option<()> {
    client.set_nonblocking(true).and_then(|()| client.set_nodelay(true)).ok()?;
    let tunnel = Mutex::new(None);
    let answer = |mut request: Request<Incoming>| {
        let tunnel = &tunnel;
        async move {
            let answer = match *request.method() {
                Method::CONNECT => open_tunnel(gate, request.uri()).await.map(|far| {
                    *tunnel.lock() = Some((upgrade::on(&mut request), far));
                    plain(StatusCode::OK, String::new())
                }),
                _ => forward(gate, request).await,
            };
            Ok::<_, Infallible>(answer.unwrap_or_else(|Refusal(status, why)| {
                plain(status, format!("Sideroom's proxy: {why}\n"))
            }))
        }
    };
    let mut options = server::conn::http1::Builder::new();
    // A question goes on when its client tires of waiting, so that the answer serves the next try.
    options.half_close(true).preserve_header_case(true).auto_date_header(false);
    let stream = TokioIo::new(TcpStream::from_std(client).ok()?);
    options.serve_connection(stream, service::service_fn(answer)).with_upgrades().await.ok()?;

    let (upgrade, (mut far, from_far)) = tunnel.into_inner()?;
    let (mut near, from_near) = take_over(upgrade).await?;
    near.write_all(&from_far).await.ok()?;
    far.write_all(&from_near).await.and_then(|()| far.set_nodelay(true)).ok()?;
    tokio::io::copy_bidirectional_with_sizes(&mut near, &mut far, CHUNK_BYTES, CHUNK_BYTES)
        .await
        .ok()
        .map(drop)
}

async fn open_tunnel(gate: &dyn Gate, address: &Uri) -> Result<End, Refusal> {
    let target = target_of(address, 443)?;
    let route = route::find(gate, &target, "https").await?;
    if route.proxy.is_none() {
        return Ok((route.stream, Bytes::new()));
    }
    let fail = |cause: String| failure(gate, &target, &format!("the user's proxy {cause}"));
    let request = Request::connect(target.to_string()).header(header::HOST, target.to_string());
    let request = request.body(Empty::<Bytes>::new()).map_err(|error| fail(error.to_string()))?;
    let response = send(route, request).await.map_err(|error| fail(format!("failed: {error}")))?;
    if !response.status().is_success() {
        return Err(fail(format!("answered {}", response.status())));
    }
    take_over(upgrade::on(response)).await.ok_or_else(|| fail("closed the connection".into()))
}

async fn forward(gate: &dyn Gate, mut request: Request<Incoming>) -> Result<Answer, Refusal> {
    let address = request.uri().clone();
    if address.scheme_str() != Some("http") {
        let why = "this takes only http:// addresses, and CONNECT".into();
        return Err(Refusal(StatusCode::BAD_REQUEST, why));
    }
    let target = target_of(&address, 80)?;
    let route = route::find(gate, &target, "http").await?;
    // Both are written anew, so that no server reads another host from them than the one that was checked.
    let authority = target.to_string();
    let authority = authority.strip_suffix(":80").unwrap_or(&authority);
    let path = address.path_and_query().map_or("/", |path| path.as_str());
    let whole =
        if route.proxy.is_some() { format!("http://{authority}{path}") } else { path.into() };
    let fail = |cause: String| failure(gate, &target, &cause);
    *request.uri_mut() = Uri::try_from(whole).map_err(|error| fail(error.to_string()))?;
    remove_hop_headers(request.headers_mut());
    let host = HeaderValue::from_str(authority).map_err(|error| fail(error.to_string()))?;
    request.headers_mut().insert(header::HOST, host);
    let mut response = send(route, request).await.map_err(|error| fail(error.to_string()))?;
    remove_hop_headers(response.headers_mut());
    Ok(response.map(Either::Left))
}

async fn send<B>(route: Route, mut request: Request<B>) -> hyper::Result<Response<Incoming>>
where
    B: Body<Data = Bytes, Error: std::error::Error + Send + Sync> + Send + 'static,
{
    request.headers_mut().extend(route.login().map(|login| (header::PROXY_AUTHORIZATION, login)));
    let _ = route.stream.set_nodelay(true);
    let mut options = client::conn::http1::Builder::new();
    let (mut sender, connection) =
        options.preserve_header_case(true).handshake(TokioIo::new(route.stream)).await?;
    tokio::spawn(connection.with_upgrades());
    sender.send_request(request).await
}

async fn take_over(upgrade: OnUpgrade) -> Option<End> {
    let parts = upgrade.await.ok()?.downcast::<TokioIo<TcpStream>>().ok()?;
    Some((parts.io.into_inner(), parts.read_buf))
}

fn target_of(address: &Uri, usual_port: u16) -> Result<Target, Refusal> {
    let host = address.host().unwrap_or_default().trim_matches(['[', ']']).trim_end_matches('.');
    let target =
        Target { host: host.to_ascii_lowercase(), port: address.port_u16().unwrap_or(usual_port) };
    match Rule::for_host(&target.to_string()) {
        Ok(_) if !host.contains('*') => Ok(target),
        _ => Err(Refusal(StatusCode::BAD_REQUEST, "the request names no host".into())),
    }
}

/// These are about one connection, and do not pass a proxy.
fn remove_hop_headers(headers: &mut HeaderMap) {
    for name in ["connection", "keep-alive", "proxy-authorization", "proxy-connection", "upgrade"] {
        headers.remove(name);
    }
}

fn plain(status: StatusCode, text: String) -> Answer {
    let mut response = Response::new(Either::Right(text.into()));
    *response.status_mut() = status;
    response
}

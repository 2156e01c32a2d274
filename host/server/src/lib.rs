//! The HTTP API, the event stream and the page, on loopback.

mod approvals;
mod catalog;
mod events;
mod extract;
mod guard;
mod hub;
mod inbox;
mod openapi;
mod page;
mod permissions;
mod plugins;
mod remotes;
mod sessions;
mod views;

use std::io::ErrorKind;
use std::net::Ipv4Addr;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use clap::Args;
use sideroom_core::config::{self, Config};
use sideroom_core::{Host, Launch, Options};
use sideroom_terminal as terminal;
use tokio::net::TcpListener;
use utoipa_axum::router::OpenApiRouter;

use self::guard::Guard;
use self::hub::Hub;
pub use self::openapi::openapi;

/// A steady port keeps the drafts and settings that the browser stores for the page.
const USUAL_PORT: u16 = 7433;

struct Server {
    host: Host,
    hub: Arc<Hub>,
    guard: Guard,
}

type Shared = axum::extract::State<Arc<Server>>;
type Routes = OpenApiRouter<Arc<Server>>;

#[derive(Args, Default)]
pub struct Arguments {
    /// 0 picks a free one [default: 7433 if it is free]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the page's address
    #[arg(long)]
    no_open: bool,
}

/// Serves until a signal comes. `on_open` gets the host before any client does.
pub async fn serve(arguments: Arguments, options: &Options, on_open: fn(Host)) -> Result<ExitCode> {
    let hub = Arc::new(Hub::new(Config::load(&config::home()?)?.limits.client_backlog_bytes));
    let host = Host::open(options, Launch::new(hub.clone(), true)).await?;
    match host.defaults().model() {
        Err(advice) if options.model.is_some() => return Err(anyhow!(advice)),
        Err(advice) => terminal::progress(&format!("New sessions start on `offline`: {advice}")),
        Ok(_) => {}
    }
    if options.workspace.is_some() {
        host.defaults().workspace()?;
    }
    on_open(host.clone());
    let interruption = terminal::interruption()?;
    let listener = listen(arguments.port).await?;
    let port = listener.local_addr()?.port();
    let _barred = host.permissions().bar_port(port).context("cannot write to Sideroom's home")?;
    let guard = Guard::new(port)?;
    terminal::answer(&guard.signed_in_url());
    if !arguments.no_open && open::that_detached(guard.one_time_url()?).is_err() {
        terminal::progress("Open that address in a browser.");
    }

    let server = Arc::new(Server { host: host.clone(), hub, guard });
    // Frames are small, and must not wait for each other.
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let outcome = tokio::select! {
        served = axum::serve(listener, router(server)) => served,
        _ = interruption => Ok(()),
    };
    host.shut_down().await;
    Ok(outcome.map(|()| ExitCode::SUCCESS)?)
}

fn api() -> Routes {
    [
        approvals::routes,
        catalog::routes,
        events::routes,
        inbox::routes,
        permissions::routes,
        plugins::routes,
        remotes::routes,
        sessions::routes,
        views::routes,
    ]
    .into_iter()
    .fold(Routes::new(), |all, routes| all.merge(routes()))
}

fn router(server: Arc<Server>) -> Router {
    Router::from(api())
        .merge(page::routes())
        .method_not_allowed_fallback(remotes::claimed_route)
        .fallback(remotes::claimed_route)
        .layer(middleware::from_fn_with_state(server.clone(), guard::admit))
        .with_state(server)
}

async fn listen(port: Option<u16>) -> Result<TcpListener> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    match bind(port.unwrap_or(USUAL_PORT)).await {
        Err(busy) if port.is_none() && busy.kind() == ErrorKind::AddrInUse => bind(0).await,
        bound => bound,
    }
    .with_context(|| {
        format!("cannot listen on port {}; choose another with --port", port.unwrap_or(USUAL_PORT))
    })
}

//! The HTTP server, on a thread of its own so that a test may block.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;

use axum::Router;
use axum::body::Body;
use axum::extract::DefaultBodyLimit;
use axum::http::HeaderMap;
use axum::response::Response;
use axum::routing::post;
use axum::serve::ListenerExt;
use bytes::Bytes;
use tokio::sync::oneshot;

use crate::reply::{Instead, Usage};
use crate::script::State;
use crate::stream::Stream;
use crate::{Format, anthropic, openai, responses};

pub(crate) struct Server {
    pub address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    pub fn start(state: Arc<State>) -> Self {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
        listener.set_nonblocking(true).expect("a non-blocking listener");
        let address = listener.local_addr().expect("a bound address");
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.expect("a runtime").block_on(async {
                tokio::spawn(serve(listener, state));
                stopped.await.ok();
            });
        });
        Self { address, running: Some((stop, thread)) }
    }

    pub fn stop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            thread.join().expect("the server thread only waits");
        }
    }
}

async fn serve(listener: std::net::TcpListener, state: Arc<State>) {
    let route = |format| {
        let state = state.clone();
        post(move |headers, body| respond(state, format, headers, body))
    };
    let router = Router::new()
        .route("/v1/chat/completions", route(Format::OpenAi))
        .route("/v1/responses", route(Format::Responses))
        .route("/v1/messages", route(Format::Anthropic))
        .layer(DefaultBodyLimit::disable());
    let listener = tokio::net::TcpListener::from_std(listener).expect("a listener");
    let listener = listener.tap_io(move |connection| {
        state.connection_count.fetch_add(1, Ordering::SeqCst);
        connection.set_nodelay(true).ok();
    });
    axum::serve(listener, router).await.expect("axum retries failed accepts");
}

async fn respond(state: Arc<State>, format: Format, headers: HeaderMap, body: Bytes) -> Response {
    let estimate = Usage::estimate(body.len());
    let (model, mut reply) = state.reply(format, &headers, body);
    if let Some(gate) = &reply.held_by {
        gate.pass().await;
    }
    let byte_by_byte = reply.byte_by_byte;
    let events = |stream: Stream| (200, "text/event-stream".into(), stream.into_body(byte_by_byte));
    let (status, content_type, body) = match reply.instead.take() {
        Some(Instead::Raw { status, content_type, body }) => (status, content_type, body.into()),
        Some(Instead::Error { status, code, message }) => json(match format {
            Format::OpenAi | Format::Responses => (status, openai::error(&code, &message)),
            Format::Anthropic => (status, anthropic::error(&code, &message)),
        }),
        Some(Instead::ContextOverflow) => match format {
            Format::OpenAi => json((400, openai::context_overflow())),
            Format::Anthropic => json((400, anthropic::context_overflow())),
            Format::Responses => events(responses::context_overflow()),
        },
        None => {
            let usage = reply.usage.unwrap_or(estimate);
            events(match format {
                Format::OpenAi => openai::render(&reply, usage),
                Format::Anthropic => anthropic::render(&reply, &model, usage),
                Format::Responses => responses::render(&reply, &model, usage),
            })
        }
    };
    let mut response = Response::builder().status(status).header("content-type", content_type);
    for (name, value) in reply.headers {
        response = response.header(name, value);
    }
    response.body(body).expect("the script's status and headers are valid")
}

fn json((status, body): (u16, serde_json::Value)) -> (u16, String, Body) {
    (status, "application/json".into(), body.to_string().into())
}

use std::sync::Arc;

use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::json;
use sideroom_protocol::Failure;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::extract::{Query, Refusal};
use super::hub::{self, Hub};
use super::{Routes, Shared};

/// Frames were missed: read the state anew. Later frames are numbered on from this one.
const RESET: &str = "host.reset";

pub fn routes() -> Routes {
    Routes::new().routes(routes!(events))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Resume {
    /// The last frame that the client has. Without it, the stream starts now.
    seq: Option<u64>,
    /// From `/api/info`, so that a restart of the server is noticed.
    stream: Option<String>,
}

/// A WebSocket of `{seq, type, data}` frames: each `Update`, `host.reset`, and the plugins' own.
/// A browser gives its token as `?token=`.
#[utoipa::path(get, path = "/api/events", params(Resume), responses((status = 101, description = "The stream")))]
async fn events(
    State(server): Shared,
    Query(resume): Query<Resume>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, Refusal> {
    let upgrade = upgrade.map_err(|why| {
        Failure::new(426, "not-a-websocket", format!("open this as a WebSocket: {why}"))
    })?;
    let hub = server.hub.clone();
    let is_own_stream = resume.stream.is_none_or(|stream| stream == hub.stream);
    let seq = if is_own_stream { resume.seq.unwrap_or_else(|| hub.seq()) } else { u64::MAX };
    // Clients have nothing to say here.
    let upgrade = upgrade.read_buffer_size(1024).max_message_size(1024);
    Ok(upgrade.on_upgrade(move |socket| follow(socket, hub, seq)))
}

async fn follow(socket: WebSocket, hub: Arc<Hub>, mut seq: u64) {
    let (mut outgoing, mut incoming) = socket.split();
    let send = async {
        loop {
            let frames = match hub.after(seq).await {
                Some(frames) => {
                    seq += frames.len() as u64;
                    frames
                }
                None => {
                    seq = hub.seq();
                    let reset = json!({ "type": RESET, "data": { "stream": hub.stream } });
                    vec![hub::encode(seq, &reset).into()]
                }
            };
            let mut frames =
                futures_util::stream::iter(frames).map(|frame| Ok(Message::Text(frame)));
            if outgoing.send_all(&mut frames).await.is_err() {
                return;
            }
        }
    };
    // Reading answers pings, and notices a client that has gone.
    let hang_up = async { while let Some(Ok(_)) = incoming.next().await {} };
    tokio::select! {
        () = send => {}
        () = hang_up => {}
    }
}

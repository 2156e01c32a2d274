//! From a response's bytes to a reply.

use std::pin::pin;
use std::time::Duration;

use bytes::Buf;
use futures_util::{FutureExt, Stream, StreamExt, TryStreamExt, stream};
use reqwest::Response;
use sideroom_api::{Message, Part};
use sideroom_net::body;
use sse_stream::SseByteStream;

use crate::exchange::OnProgress;
use crate::fault::{Fault, STREAM_MIB};
use crate::format::{self, Decoder, Flow};
use crate::{Api, ErrorKind, Finish, Progress, Reply};

/// A connection can be reused only once its body has ended, which follows the last event at once.
const END_OF_BODY: Duration = Duration::from_millis(100);

pub(super) async fn read_reply(
    response: Response,
    decoder: Box<dyn Decoder>,
    stall_timeout: Duration,
    on_progress: &mut OnProgress<'_>,
) -> Result<Reply, Fault> {
    let mut chunks = pin!(body::chunks(response, STREAM_MIB << 20).map_err(Fault::from).fuse());
    let reply = assemble(&mut chunks, decoder, Some(stall_timeout), on_progress).await?;
    tokio::time::timeout(END_OF_BODY, chunks.count()).await.ok();
    if reply.finish == Finish::Complete && has_only_thinking(&reply.message) {
        return Err(Fault::Broken("it had thinking, but no answer".into()));
    }
    Ok(reply)
}

/// The reply in a recorded response, whose body came in these chunks.
pub fn replay<'a>(
    api: Api,
    chunks: impl IntoIterator<Item = &'a [u8]>,
    on_progress: &mut (dyn FnMut(Progress<'_>) + Send),
) -> Result<Reply, ErrorKind> {
    let reply =
        assemble(stream::iter(chunks).map(Ok), format::of(api).decoder(), None, on_progress);
    reply.now_or_never().expect("every chunk is at hand").map_err(|fault| fault.kind())
}

async fn assemble(
    chunks: impl Stream<Item = Result<impl Buf, Fault>>,
    mut decoder: Box<dyn Decoder>,
    stall_timeout: Option<Duration>,
    on_progress: &mut OnProgress<'_>,
) -> Result<Reply, Fault> {
    // Keep-alive comments are no sign of a reply.
    let data = SseByteStream::new(chunks).map_ok(|event| event.data.unwrap_or_default());
    let mut events = pin!(data.try_filter(|data| std::future::ready(!data.trim().is_empty())));
    loop {
        let event = match stall_timeout {
            Some(limit) => tokio::time::timeout(limit, events.next()).await,
            None => Ok(events.next().await),
        };
        let data = match event {
            Ok(Some(Ok(data))) => data,
            Ok(None) => break,
            // After the finish reason, all that a break can lose is the token count.
            Ok(Some(Err(error))) => return decoder.into_reply().ok_or_else(|| fault_of(error)),
            Err(_) => return decoder.into_reply().ok_or(Fault::Stalled),
        };
        if decoder.read(&data, on_progress)? == Flow::Ended {
            break;
        }
    }
    decoder.into_reply().ok_or_else(|| Fault::Broken("it ended with no finish reason".into()))
}

fn has_only_thinking(message: &Message) -> bool {
    let has_thought =
        message.parts.iter().any(|part| matches!(part, Part::Thinking(it) if !it.text.is_empty()));
    has_thought && message.tool_calls().next().is_none() && message.text().trim().is_empty()
}

fn fault_of(error: sse_stream::Error) -> Fault {
    match error {
        sse_stream::Error::Body(cause) => {
            cause.downcast().map_or_else(|cause| Fault::Broken(cause.to_string()), |fault| *fault)
        }
        error => Fault::Broken(error.to_string()),
    }
}

//! From a response's bytes to a reply.

use std::pin::pin;
use std::time::Duration;

use bytes::Buf;
use futures_util::{FutureExt, Stream, StreamExt, TryStreamExt, stream};
use reqwest::Response;
use sideroom_net::body;
use sse_stream::SseByteStream;

use crate::exchange::OnProgress;
use crate::fault::{Fault, STREAM_MIB};
use crate::format::{self, Decoder, Flow};
use crate::{Api, ErrorKind, Progress, Reply};

/// A connection can be reused only once its body has ended, which follows the last event at once.
const END_OF_BODY: Duration = Duration::from_millis(100);

pub(super) async fn read_reply(
    response: Response,
    decoder: Box<dyn Decoder>,
    on_progress: &mut OnProgress<'_>,
) -> Result<Reply, Fault> {
    let mut chunks = pin!(body::chunks(response, STREAM_MIB << 20).map_err(Fault::from).fuse());
    let reply = assemble(&mut chunks, decoder, on_progress).await?;
    tokio::time::timeout(END_OF_BODY, chunks.count()).await.ok();
    Ok(reply)
}

/// The reply in a recorded response, whose body came in these chunks.
pub fn replay<'a>(
    api: Api,
    chunks: impl IntoIterator<Item = &'a [u8]>,
    on_progress: &mut (dyn FnMut(Progress<'_>) + Send),
) -> Result<Reply, ErrorKind> {
    let reply = assemble(stream::iter(chunks).map(Ok), format::of(api).decoder(), on_progress);
    reply.now_or_never().expect("every chunk is at hand").map_err(|fault| fault.kind())
}

async fn assemble(
    chunks: impl Stream<Item = Result<impl Buf, Fault>>,
    mut decoder: Box<dyn Decoder>,
    on_progress: &mut OnProgress<'_>,
) -> Result<Reply, Fault> {
    let mut events = pin!(SseByteStream::new(chunks));
    while let Some(event) = events.next().await {
        let data = match event {
            Ok(event) => event.data.unwrap_or_default(),
            // After the finish reason, all that a break can lose is the token count.
            Err(error) => return decoder.into_reply().ok_or_else(|| fault_of(error)),
        };
        if !data.trim().is_empty() && decoder.read(&data, on_progress)? == Flow::Ended {
            break;
        }
    }
    decoder.into_reply().ok_or_else(|| Fault::Broken("it ended with no finish reason".into()))
}

fn fault_of(error: sse_stream::Error) -> Fault {
    match error {
        sse_stream::Error::Body(cause) => {
            cause.downcast().map_or_else(|cause| Fault::Broken(cause.to_string()), |fault| *fault)
        }
        error => Fault::Broken(error.to_string()),
    }
}

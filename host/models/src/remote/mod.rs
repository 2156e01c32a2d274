//! A model behind an HTTP API.

mod endpoint;
mod explain;
mod repair;
mod retry;
mod stream;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub(crate) use endpoint::Endpoint;
use repair::{Repair, Repairs};
use sideroom_api::Role;
pub use stream::replay;

use crate::exchange::OnProgress;
use crate::fault::Fault;
use crate::format::{self, Format, Omissions, Target};
use crate::published::{self, OPENAI_HOST};
use crate::tap::{TappedDecoder, tapped_body};
use crate::{Figures, ModelError, Progress, Reply, Request};

pub(crate) struct Remote {
    pub figures: Figures,
    target: Target,
    endpoint: Arc<Endpoint>,
}

impl Remote {
    pub fn new(id: &str, name: &str, endpoint: Arc<Endpoint>) -> Self {
        let host = endpoint.url.host_str().unwrap_or_default();
        let configured = endpoint.figures.get(name).cloned().unwrap_or_default();
        let figures = configured.or(published::figures(host, name).unwrap_or_default());
        let target = Target {
            id: id.into(),
            name: name.into(),
            max_output_tokens: endpoint.max_output_tokens,
            is_at_openai: host == OPENAI_HOST,
        };
        Self { figures, target, endpoint }
    }

    pub fn id(&self) -> &str {
        &self.target.id
    }

    pub async fn complete(
        &self,
        request: Request<'_>,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Reply, ModelError> {
        let format = format::of(self.endpoint.api);
        let Target { id, name, .. } = &self.target;
        let mut repairs = Repairs::new(!self.endpoint.without_extras.lock().contains(name));
        repairs.omissions.has_new_limit_name =
            self.target.is_at_openai || self.endpoint.has_new_limit_name.load(Relaxed);
        let mut attempt = 0;
        let reply = loop {
            attempt += 1;
            let fault = match self.send(format, request, &repairs.omissions, on_progress).await {
                Ok(reply) => break reply,
                Err(fault) => fault,
            };
            let cause = explain::cause(&fault, &self.endpoint);
            match repairs.next(&fault, &cause, request) {
                None => return Err(explain::error(&fault, id, &self.endpoint)),
                Some(Repair::Extras) => {
                    self.endpoint.without_extras.lock().insert(name.clone());
                }
                Some(Repair::LimitName) => self.endpoint.has_new_limit_name.store(true, Relaxed),
                Some(Repair::Thinking) => {
                    let replies = request.messages.iter().filter(|it| it.role == Role::Assistant);
                    replies.for_each(|message| message.forget(id));
                }
                Some(Repair::CallIds) => request.messages.iter().for_each(|it| it.forget(id)),
                Some(Repair::Images) => {
                    let cause = &format!("an image was refused and is left out ({cause})");
                    on_progress(Progress::Retrying { attempt, wait: Duration::ZERO, cause });
                }
            }
        };
        // The repaired bytes stay cached, so that the next step is not refused as well.
        for (at, message) in repairs.omissions.without_images(request) {
            let bytes = format.message(&message, &self.target, repairs.omissions.replay);
            request.messages[at].replace(id, bytes);
        }
        Ok(reply)
    }

    async fn send(
        &self,
        format: &dyn Format,
        request: Request<'_>,
        omissions: &Omissions,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Reply, Fault> {
        let mut body = format::body(format, &self.target, request, omissions)?;
        if let Some(tap) = request.tap {
            body = tapped_body(body, &**tap).await;
        }
        let decoder = || match request.tap {
            Some(tap) => Box::new(TappedDecoder(format.decoder(), tap.clone())),
            None => format.decoder(),
        };
        tracing::debug!(model = self.id(), bytes = body.len(), "sending a request");
        let mut attempt = 0;
        loop {
            attempt += 1;
            let started = Instant::now();
            let outcome = async {
                let response = self.endpoint.post(body.clone()).await?;
                stream::read_reply(response, decoder(), self.endpoint.stall_timeout, on_progress)
                    .await
            };
            let fault = match outcome.await {
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            let (retries, was_reached) =
                (self.endpoint.retries, self.endpoint.was_reached.load(Relaxed));
            let wait = retry::wait(&fault, attempt, retries, started.elapsed(), was_reached);
            tracing::warn!(model = self.id(), attempt, kind = ?fault.kind(), ?wait, "a request failed");
            let Some(wait) = wait else { return Err(fault) };
            let cause = explain::cause(&fault, &self.endpoint);
            on_progress(Progress::Retrying { attempt, wait, cause: &cause });
            tokio::time::sleep(wait).await;
        }
    }
}

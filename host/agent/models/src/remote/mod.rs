//! A model behind an HTTP API.

mod endpoint;
mod explain;
mod fault;
mod retry;
mod stream;

use std::sync::Arc;
use std::time::Instant;

pub(crate) use endpoint::Endpoint;
pub(crate) use fault::{ApiError, Fault};

use crate::exchange::OnProgress;
use crate::format::{self, Format, Replay, Target};
use crate::published::{self, OPENAI_HOST};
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
        let mut outcome = self.send(format, request, Replay::AsWritten, on_progress).await;
        if outcome.as_ref().is_err_and(Fault::is_about_thinking) {
            // The repaired bytes stay cached, so that the next step is not refused as well.
            request.messages.iter().for_each(|message| message.forget(&self.target.id));
            outcome = self.send(format, request, Replay::Repaired, on_progress).await;
        }
        outcome.map_err(|fault| explain::error(&fault, self.id(), &self.endpoint))
    }

    async fn send(
        &self,
        format: &dyn Format,
        request: Request<'_>,
        replay: Replay,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Reply, Fault> {
        let body = format::body(format, &self.target, request, replay);
        let mut attempt = 0;
        loop {
            attempt += 1;
            let started = Instant::now();
            let outcome = async {
                let response = self.endpoint.post(body.clone()).await?;
                stream::read_reply(response, format.decoder(), on_progress).await
            };
            let fault = match outcome.await {
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            let wait = retry::wait(&fault, attempt, self.endpoint.retries, started.elapsed());
            let Some(wait) = wait else { return Err(fault) };
            let cause = explain::cause(&fault, &self.endpoint);
            on_progress(Progress::Retrying { attempt, wait, cause: &cause });
            tokio::time::sleep(wait).await;
        }
    }
}

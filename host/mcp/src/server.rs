//! One server: started when it is first needed, and again after a crash.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::Spec;
use crate::connection::Connection;
use crate::rpc::{Answer, Fault};
use crate::spec::{CALL_KEY, START_KEY};
use crate::tools::{self, Tool};
use crate::transport::http::SESSION_EXPIRED;

pub struct Server {
    pub spec: Spec,
    message_bytes: usize,
    /// Locked while it starts or lists its tools.
    state: tokio::sync::Mutex<State>,
    /// They outlast a crash, so that the model's prompt stays as it is.
    tools: Mutex<Arc<[Tool]>>,
}

enum State {
    New,
    Started(Arc<Connection>),
    /// It is not tried again by itself, or each request to the model would wait for it.
    Failed(Fault),
}

impl Server {
    pub fn new(spec: Spec, message_bytes: usize) -> Arc<Self> {
        Arc::new(Self { spec, message_bytes, state: State::New.into(), tools: Mutex::default() })
    }

    pub fn tools(&self) -> Arc<[Tool]> {
        self.tools.lock().clone()
    }

    /// Brings [`Server::tools`] up to date.
    pub async fn refresh(&self) -> Result<(), Fault> {
        let mut state = self.state.lock().await;
        match &*state {
            State::New => {
                *state = self.start().await.map_or_else(State::Failed, State::Started);
            }
            State::Started(connection) if connection.peer().why_closed().is_none() => {
                within(self.spec.start_limit, START_KEY, self.list(connection)).await?;
            }
            _ => {}
        }
        match &*state {
            State::Failed(why) => Err(why.clone()),
            State::Started(connection) => connection.peer().why_closed().map_or(Ok(()), Err),
            State::New => Ok(()),
        }
    }

    pub async fn reset(&self) {
        let old = std::mem::replace(&mut *self.state.lock().await, State::New);
        *self.tools.lock() = Arc::default();
        if let State::Started(connection) = old {
            connection.leave().await;
        }
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Answer {
        let params = json!({ "name": tool, "arguments": arguments });
        match self.call_once(params.clone()).await {
            Err(Fault { code: SESSION_EXPIRED, .. }) => self.call_once(params).await,
            answer => answer,
        }
    }

    async fn call_once(&self, params: Value) -> Answer {
        let connection = self.connection().await?;
        let request = connection.peer().request("tools/call", params);
        within(self.spec.call_limit, CALL_KEY, request).await
    }

    async fn connection(&self) -> Result<Arc<Connection>, Fault> {
        let mut state = self.state.lock().await;
        if let State::Started(connection) = &*state
            && connection.peer().why_closed().is_none()
        {
            return Ok(connection.clone());
        }
        let connection = self.start().await?;
        *state = State::Started(connection.clone());
        Ok(connection)
    }

    async fn start(&self) -> Result<Arc<Connection>, Fault> {
        let starting = async {
            let connection = Connection::open(&self.spec.endpoint, self.message_bytes).await?;
            self.list(&connection).await?;
            Ok(Arc::new(connection))
        };
        within(self.spec.start_limit, START_KEY, starting).await
    }

    async fn list(&self, connection: &Connection) -> Result<(), Fault> {
        if let Some(listed) = connection.changed_tools().await? {
            *self.tools.lock() = tools::from_listing(&self.spec.name, listed).into();
        }
        Ok(())
    }
}

async fn within<T>(
    limit: Duration,
    key: &str,
    work: impl Future<Output = Result<T, Fault>>,
) -> Result<T, Fault> {
    let late = format!("it gave no answer in {} s (raise its `{key}`)", limit.as_secs_f64());
    tokio::time::timeout(limit, work).await.unwrap_or_else(|_| Err(Fault::failed(late)))
}

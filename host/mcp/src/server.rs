//! One server: started when it is first needed, and again after a crash.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{CallToolRequestParams, JsonObject};
use serde_json::Value;

use crate::Spec;
use crate::connection::Connection;
use crate::spec::{CALL_KEY, START_KEY};
use crate::tools::{self, Tool};

pub struct Server {
    pub spec: Spec,
    message_bytes: usize,
    /// The lock is held while the server starts or lists its tools.
    state: tokio::sync::Mutex<State>,
    /// The tools as last listed. They outlast a crash, so that the model's prompt stays as it is.
    tools: Mutex<Arc<[Tool]>>,
}

enum State {
    New,
    Started(Arc<Connection>),
    /// The start failed. It is not tried again unasked, or each request to the model would wait for it.
    Failed(String),
}

impl Server {
    pub fn new(spec: Spec, message_bytes: usize) -> Arc<Self> {
        Arc::new(Self { spec, message_bytes, state: State::New.into(), tools: Mutex::default() })
    }

    pub fn tools(&self) -> Arc<[Tool]> {
        self.tools.lock().clone()
    }

    /// Brings [`Server::tools`] up to date.
    pub async fn refresh(&self) -> Result<(), String> {
        let mut state = self.state.lock().await;
        match &*state {
            State::New => {
                *state = self.start().await.map_or_else(State::Failed, State::Started);
            }
            State::Started(connection) if connection.why_closed().is_none() => {
                within(self.spec.start_limit, START_KEY, self.list(connection)).await?;
            }
            _ => {}
        }
        match &*state {
            State::Failed(why) => Err(why.clone()),
            State::Started(connection) => connection.why_closed().map_or(Ok(()), Err),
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

    pub async fn call(&self, tool: &str, arguments: JsonObject) -> Result<Value, String> {
        let params = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let connection = self.connection().await?;
        within(self.spec.call_limit, CALL_KEY, connection.call(params)).await
    }

    async fn connection(&self) -> Result<Arc<Connection>, String> {
        let mut state = self.state.lock().await;
        if let State::Started(connection) = &*state
            && connection.why_closed().is_none()
        {
            return Ok(connection.clone());
        }
        let connection = self.start().await?;
        *state = State::Started(connection.clone());
        Ok(connection)
    }

    async fn start(&self) -> Result<Arc<Connection>, String> {
        let starting = async {
            let connection = Connection::open(&self.spec, self.message_bytes).await?;
            self.list(&connection).await?;
            Ok(Arc::new(connection))
        };
        within(self.spec.start_limit, START_KEY, starting).await
    }

    async fn list(&self, connection: &Connection) -> Result<(), String> {
        if let Some(listed) = connection.changed_tools().await? {
            *self.tools.lock() = tools::from_listing(&self.spec.name, listed).into();
        }
        Ok(())
    }
}

async fn within<T>(
    limit: Duration,
    key: &str,
    work: impl Future<Output = Result<T, String>>,
) -> Result<T, String> {
    let late = format!("it gave no answer in {} s (raise its `{key}`)", limit.as_secs_f64());
    tokio::time::timeout(limit, work).await.unwrap_or_else(|_| Err(late))
}

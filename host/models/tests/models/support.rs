use std::sync::Arc;
use std::time::Duration;

use sideroom_api::{Message, Role, ToolDefinition, ToolResult};
use sideroom_mock_model::{self as mock, Format, MockModel, json};
use sideroom_models::{Cached, Model, ModelError, Models, Progress, Prompt, Reply, Request};

pub fn models(config: &str, env: &[(&str, impl AsRef<str>)]) -> Models {
    Models::with_env(toml::from_str(config).unwrap(), |name| {
        env.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_ref().into())
    })
}

pub fn model(mock: &MockModel, format: Format, name: &str) -> Model {
    configured_model(mock, format, name, "")
}

pub fn configured_model(mock: &MockModel, format: Format, name: &str, table: &str) -> Model {
    let provider = format.provider();
    let setup =
        if format == Format::Responses { mock.provider_table(format) } else { String::new() };
    let models = models(&format!("[{provider}]\n{setup}{table}"), &mock.env());
    models.resolve(&format!("{provider}/{name}")).unwrap()
}

pub fn tool(name: &str, schema: impl ToString) -> Arc<ToolDefinition> {
    let schema = schema.to_string();
    Arc::new(ToolDefinition { name: name.into(), description: "A tool".into(), schema })
}

/// A stream of exactly these events.
pub fn events(events: impl IntoIterator<Item = serde_json::Value>) -> mock::Reply {
    let body: String = events.into_iter().map(|event| format!("data: {event}\r\n\r\n")).collect();
    mock::Reply::raw(200, "text/event-stream", format!(": comment\r\n\r\n{body}"))
}

/// A chat completions stream of these deltas.
pub fn deltas(deltas: impl IntoIterator<Item = serde_json::Value>) -> mock::Reply {
    let chunks = deltas.into_iter().map(|delta| json!({"choices": [{"delta": delta}]}));
    events(chunks.chain([json!({"choices": [{"finish_reason": "stop"}]})]))
}

pub fn calls(reply: &Reply) -> Vec<(&str, &str)> {
    reply.message.tool_calls().map(|call| (&*call.name, &*call.arguments)).collect()
}

/// What a client would show of the last request.
#[derive(Default)]
pub struct Shown {
    pub text: String,
    pub thinking: String,
    pub retries: Vec<(u32, Duration, String)>,
}

/// A conversation, kept as the turn loop keeps one.
pub struct Chat {
    pub model: Model,
    pub prompt: Cached<Prompt>,
    pub messages: Vec<Arc<Cached<Message>>>,
    pub effort: Option<&'static str>,
    pub shown: Shown,
}

impl Chat {
    pub fn new(model: Model, first_message: &str) -> Self {
        let schema = json!({
            "type": "object",
            "properties": {"path": {"type": "string"}},
            "required": ["path"],
        });
        let prompt = Prompt { system: "Be brief.".into(), tools: vec![tool("read", schema)] };
        let (prompt, shown) = (Cached::new(prompt), Shown::default());
        let mut chat = Self { model, prompt, messages: Vec::new(), effort: None, shown };
        chat.say(first_message);
        chat
    }

    pub fn with(mock: &MockModel, format: Format) -> Self {
        Self::new(model(mock, format, "m"), "Hello")
    }

    pub fn push(&mut self, message: Message) {
        self.messages.push(Arc::new(Cached::new(message)));
    }

    pub fn say(&mut self, text: &str) {
        self.push(Message::from_text(Role::User, text));
    }

    /// As after a restart: the messages come from their stored form, with nothing cached.
    pub fn resume(&mut self) {
        for message in std::mem::take(&mut self.messages) {
            let stored = serde_json::to_string::<Message>(&message).unwrap();
            self.push(serde_json::from_str(&stored).unwrap());
        }
    }

    pub async fn try_step(&mut self) -> Result<Reply, ModelError> {
        let Self { model, prompt, messages, effort, shown } = self;
        *shown = Shown::default();
        let mut show = |progress: Progress<'_>| match progress {
            Progress::Text(text) => shown.text += text,
            Progress::Thinking(text) => shown.thinking += text,
            Progress::Retrying { attempt, wait, cause } => {
                shown.text.clear();
                shown.thinking.clear();
                shown.retries.push((attempt, wait, cause.into()));
            }
        };
        model
            .complete(Request { effort: *effort, ..Request::new(prompt, messages) }, &mut show)
            .await
    }

    /// Gets a reply, and adds it to the history with a result for each call.
    pub async fn step(&mut self) -> Reply {
        let reply = self.try_step().await.unwrap();
        self.push(reply.message.clone());
        for call in reply.message.tool_calls() {
            let (call_id, text) = (call.id.clone(), format!("ran {}", call.arguments));
            self.push(Message::from_result(ToolResult { call_id, text, is_error: false }));
        }
        reply
    }
}

//! Reading and checking a request.

use serde::Deserialize;
use serde_json::Value;

use super::seal;
use crate::request::Content;
use crate::rules::{self, Checked, require};
use crate::{Call, Message, Role, Tool};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Body {
    model: String,
    stream: bool,
    store: bool,
    #[serde(default)]
    include: Vec<String>,
    max_output_tokens: Option<u64>,
    reasoning: Option<Reasoning>,
    #[serde(default)]
    instructions: String,
    #[serde(default)]
    tools: Vec<Definition>,
    input: Vec<Item>,
}

#[derive(Deserialize)]
struct Reasoning {
    effort: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
enum Definition {
    Function { name: String, description: String, parameters: Value, strict: bool },
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
enum Item {
    Message { role: String, content: Parts, phase: Option<String> },
    Reasoning { id: String, summary: Vec<Part>, encrypted_content: String },
    FunctionCall { call_id: String, name: String, arguments: String },
    FunctionCallOutput { call_id: String, output: String },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Parts {
    Text(String),
    List(Vec<Part>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part {
    InputText { text: String },
    InputImage { image_url: String },
    OutputText { text: String },
    SummaryText { text: String },
}

pub(crate) fn parse(body: &[u8]) -> Checked<Content> {
    let body: Body = rules::parse(body)?;
    require!(body.stream, "the mock only streams");
    require!(!body.store, "the mock stores nothing");
    require!(body.max_output_tokens.is_none_or(|it| it >= 16), "max_output_tokens is below 16");
    for name in &body.include {
        require!(name == "reasoning.encrypted_content", "{name} cannot be included");
    }
    let effort = body.reasoning.and_then(|reasoning| reasoning.effort);
    if let Some(effort) = &effort {
        let levels = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
        require!(levels.contains(&effort.as_str()), "there is no effort {effort}");
    }
    let mut parsed = Content { effort, system: body.instructions, ..Content::default() };
    for Definition::Function { name, description, parameters: schema, strict } in body.tools {
        require!(schema["properties"].is_object(), "the schema of {name} has no properties");
        require!(!strict || schema["additionalProperties"] == false, "{name} cannot be strict");
        parsed.tools.push(Tool { name, description, schema });
    }
    let mut items = body.input.into_iter().peekable();
    while let Some(item) = items.next() {
        if let Item::Reasoning { id, .. } = &item {
            let leads_on = items.peek().is_some_and(|next| next.role() == Role::Assistant);
            require!(leads_on, "the reasoning {id} lacks its required following item");
        }
        // The items of one reply make one message, as in the other formats.
        let role = item.role();
        let reply = parsed.messages.pop_if(|last| last.role == role && role == Role::Assistant);
        let mut message = reply.unwrap_or(Message { role, ..Message::default() });
        item.add_to(&mut message, &body.model)?;
        parsed.messages.push(message);
    }
    Ok(Content { model: body.model, ..parsed })
}

impl Item {
    fn role(&self) -> Role {
        match self {
            Self::Message { role, .. } if role == "user" => Role::User,
            Self::FunctionCallOutput { .. } => Role::Tool,
            _ => Role::Assistant,
        }
    }

    fn add_to(self, message: &mut Message, model: &str) -> Checked {
        match self {
            Self::Message { role, content, phase } => {
                require!(["user", "assistant"].contains(&&*role), "there is no role {role}");
                require!(phase.is_none() || role == "assistant", "a user message has a phase");
                content.add_to(message)?;
            }
            Self::Reasoning { id, summary, encrypted_content } => {
                let thinking = encrypted_content.split_once(':').unwrap_or_default().1;
                require!(
                    encrypted_content == seal(model, &id, thinking),
                    "the encrypted content of {id} could not be verified by {model}"
                );
                let is_text =
                    |it: &Part| matches!(it, Part::SummaryText { text } if !text.is_empty());
                require!(summary.iter().all(is_text), "the summary of {id} is not summary_text");
                message.thinking += thinking;
            }
            Self::FunctionCall { call_id: id, name, arguments } => {
                require!(
                    (1..=64).contains(&id.len()),
                    "the call id {id:?} is empty or over 64 characters"
                );
                let arguments = serde_json::from_str(&arguments)
                    .map_err(|error| format!("the arguments of call {id} are not JSON: {error}"))?;
                message.calls.push(Call { id, name, arguments });
            }
            Self::FunctionCallOutput { call_id, output } => {
                (message.result_of, message.text) = (Some(call_id), output);
            }
        }
        Ok(())
    }
}

impl Parts {
    fn add_to(self, message: &mut Message) -> Checked {
        match self {
            Self::Text(text) => message.text += &text,
            Self::List(parts) => {
                for part in parts {
                    match (message.role, part) {
                        (Role::User, Part::InputText { text })
                        | (Role::Assistant, Part::OutputText { text }) => message.text += &text,
                        (Role::User, Part::InputImage { image_url }) => {
                            message.images.push(image_url)
                        }
                        (role, _) => {
                            return Err(format!("a part is out of place in a {role:?} message"));
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

//! What goes to a model and what comes back, in no provider's format.

use std::sync::Arc;
use std::time::Duration;

use sideroom_api::{Error, Image, Message, Part, Role, ToolDefinition, Usage};

use crate::{Cached, Tap};

/// What precedes the history in every request.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Prompt {
    pub system: String,
    pub tools: Vec<Arc<ToolDefinition>>,
}

/// Gives the image that an id stands for.
pub type LoadImage<'a> = &'a (dyn Fn(&str) -> Result<Image, Error> + Sync);

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub prompt: &'a Cached<Prompt>,
    /// Each tool call is followed by its result, and the last message is not the assistant's.
    /// Files have been turned into text parts.
    pub messages: &'a [Arc<Cached<Message>>],
    /// One of [`crate::EFFORTS`]. `None` leaves it to the provider.
    pub effort: Option<&'a str>,
    /// Asked for each image that a message has as a link.
    pub load_image: LoadImage<'a>,
    pub tap: Option<&'a Arc<dyn Tap>>,
}

impl<'a> Request<'a> {
    /// A request that leaves the effort to the provider, and whose images carry their own bytes.
    pub fn new(prompt: &'a Cached<Prompt>, messages: &'a [Arc<Cached<Message>>]) -> Self {
        let load_image = &|id: &str| Err(Error::NotFound(format!("there is no image {id}")));
        Self { prompt, messages, effort: None, load_image, tap: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress<'a> {
    Text(&'a str),
    Thinking(&'a str),
    /// Attempt number `attempt`, counting from 1, failed. After `wait` the reply starts again.
    Retrying {
        attempt: u32,
        wait: Duration,
        cause: &'a str,
    },
}

pub(crate) type OnProgress<'a> = dyn FnMut(Progress<'_>) + Send + 'a;

#[derive(Debug, Clone, PartialEq)]
pub struct Reply {
    /// May have no parts. Its tool-call ids are unique in the whole history.
    pub message: Message,
    pub usage: Usage,
    pub finish: Finish,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    Complete,
    /// The reply was cut short, perhaps in the middle of a call's arguments.
    OutputLimit,
    Refused,
}

impl Reply {
    pub(crate) fn new(parts: Vec<Part>, usage: Usage, finish: Finish) -> Self {
        Self { message: Message { role: Role::Assistant, parts, model: None }, usage, finish }
    }
}

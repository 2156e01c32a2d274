//! From a request to its reply: checking it, recording it and consulting the script.

use std::collections::VecDeque;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::HeaderMap;
use bytes::Bytes;
use parking_lot::Mutex;

use crate::reply::{Step, Usage};
use crate::request::Content;
use crate::rules::{self, Checked, Reasonings, require};
use crate::watched::Watched;
use crate::{Format, Glance, KEY, Reply, Request, anthropic, openai, responses};

type Answer = Box<dyn FnMut(&Request) -> Reply + Send>;
type BenchmarkAnswer = Box<dyn Fn(Glance<'_>) -> Reply + Send + Sync>;

#[derive(Default)]
pub(crate) struct State {
    pub script: Mutex<Script>,
    pub benchmark: Option<BenchmarkAnswer>,
    pub log: Watched<Log>,
    pub request_count: AtomicUsize,
    pub connection_count: AtomicUsize,
}

pub(crate) struct Script {
    pub queue: VecDeque<Reply>,
    pub answer: Option<Answer>,
    pub key: Option<String>,
    reasonings: Reasonings,
    cache: anthropic::Cache,
}

#[derive(Default)]
pub(crate) struct Log {
    pub requests: Vec<Arc<Request>>,
    pub problems: Vec<String>,
}

impl State {
    /// The model that was asked, and its reply.
    pub fn reply(&self, format: Format, headers: &HeaderMap, body: Bytes) -> (String, Reply) {
        let number = self.request_count.fetch_add(1, Ordering::SeqCst);
        if let Some(answer) = &self.benchmark {
            let marker = match format {
                Format::OpenAi => r#""tool_call_id""#,
                Format::Anthropic => r#""tool_use_id""#,
                Format::Responses => r#""function_call_output""#,
            };
            let results = memchr::memmem::find_iter(&body, marker).count();
            let reply = answer(Glance { index: number, results, body: &body });
            return ("mock".into(), with_call_ids(reply, number));
        }
        let mut script = self.script.lock();
        if !script.has_key(format, headers) {
            return (String::new(), self.refuse(401, number, "a wrong or missing key".into()));
        }
        let Content { model, effort, system, tools, messages, prefixes } =
            match script.check(format, headers, &body) {
                Ok(content) => content,
                Err(problem) => return (String::new(), self.refuse(400, number, problem)),
            };
        let index = self.log.read(|log| log.requests.len());
        let request = Request { index, format, model, effort, system, tools, messages, body };
        let reply =
            script.next(&request).unwrap_or_else(|problem| self.refuse(400, number, problem));
        let mut reply = with_call_ids(reply, number);
        if format == Format::Anthropic && reply.instead.is_none() {
            let usage = script.cache.serve(&prefixes, Usage::estimate(request.body.len()));
            reply.usage.get_or_insert(usage);
        }
        script.reasonings.remember(&request, &reply);
        let model = request.model.clone();
        self.log.update(|log| log.requests.push(Arc::new(request)));
        (model, reply)
    }

    fn refuse(&self, status: u16, number: usize, problem: String) -> Reply {
        self.log.update(|log| log.problems.push(format!("request {number}: {problem}")));
        Reply::coded_error(status, "invalid_request_error", problem)
    }
}

fn with_call_ids(mut reply: Reply, request_number: usize) -> Reply {
    for (at, step) in reply.steps.iter_mut().enumerate() {
        if let Step::Call(call) = step {
            call.id.get_or_insert_with(|| format!("call_{request_number}_{at}"));
        }
    }
    reply
}

impl Script {
    fn has_key(&self, format: Format, headers: &HeaderMap) -> bool {
        let (name, expected) = match format {
            Format::OpenAi | Format::Responses => {
                ("authorization", self.key.as_ref().map(|key| format!("Bearer {key}")))
            }
            Format::Anthropic => ("x-api-key", self.key.clone()),
        };
        headers.get(name).map(|value| value.as_bytes()) == expected.as_deref().map(str::as_bytes)
    }

    fn check(&self, format: Format, headers: &HeaderMap, body: &[u8]) -> Checked<Content> {
        require!(
            headers.get("content-type").is_some_and(|value| value == "application/json"),
            "the content-type is not application/json"
        );
        let content = match format {
            Format::OpenAi => openai::parse(body)?,
            Format::Anthropic => anthropic::parse(body)?,
            Format::Responses => responses::parse(body)?,
        };
        match format {
            Format::OpenAi => self.reasonings.check(&content)?,
            Format::Anthropic => {
                require!(headers.contains_key("anthropic-version"), "no anthropic-version header");
            }
            Format::Responses => {}
        }
        rules::check(&content)?;
        Ok(content)
    }

    fn next(&mut self, request: &Request) -> Checked<Reply> {
        if let Some(reply) = self.queue.pop_front() {
            return Ok(reply);
        }
        let answer =
            self.answer.as_mut().ok_or_else(|| format!("no reply is left for {request}"))?;
        catch_unwind(AssertUnwindSafe(|| answer(request)))
            .map_err(|_| format!("the script panicked on {request}"))
    }
}

impl Default for Script {
    fn default() -> Self {
        let key = Some(KEY.to_owned());
        Self {
            queue: VecDeque::new(),
            answer: None,
            key,
            reasonings: Reasonings::default(),
            cache: anthropic::Cache::default(),
        }
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "it saw {} well-formed requests", self.requests.len())?;
        self.requests.iter().try_for_each(|request| writeln!(f, "  {request}"))?;
        self.problems.iter().try_for_each(|problem| writeln!(f, "  refused {problem}"))
    }
}

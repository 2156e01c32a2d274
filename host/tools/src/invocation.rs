//! The list of tools, and a checked call of one.

use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value};
use sideroom_api::ToolDefinition;

use crate::Memory;
use crate::arguments::{Bash, Edit, Glob, Grep, JobKill, JobOutput, Read, Write};
use crate::schema::Shape;

macro_rules! tools {
    ($($name:literal => $arguments:ident,)*) => {
        #[derive(Debug)]
        pub(crate) enum Call {
            $($arguments($arguments),)*
        }

        const TOOLS: &[Tool] = &[$(Tool {
            name: $name,
            shape: Shape::of::<$arguments>,
            decode: |value| serde_path_to_error::deserialize(value).map(Call::$arguments),
        },)*];
    };
}

// This order is part of every request's bytes, and so of the provider's prompt cache.
tools! {
    "read" => Read,
    "write" => Write,
    "edit" => Edit,
    "glob" => Glob,
    "grep" => Grep,
    "bash" => Bash,
    "job_output" => JobOutput,
    "job_kill" => JobKill,
}

struct Tool {
    name: &'static str,
    shape: fn() -> Shape,
    decode: fn(Value) -> Result<Call, serde_path_to_error::Error<serde_json::Error>>,
}

/// The built-in tools, always in the same order and with the same bytes.
pub fn definitions() -> &'static [Arc<ToolDefinition>] {
    static DEFINITIONS: LazyLock<Vec<Arc<ToolDefinition>>> = LazyLock::new(|| {
        TOOLS.iter().map(|tool| Arc::new((tool.shape)().definition(tool.name))).collect()
    });
    &DEFINITIONS
}

pub fn is_builtin(name: &str) -> bool {
    TOOLS.iter().any(|tool| tool.name == name)
}

/// Whether calls of this tool may overlap. Those of `job_output` may not, as each goes on from the last.
pub fn runs_concurrently(name: &str) -> bool {
    matches!(name, "read" | "glob" | "grep")
}

pub fn changes_nothing(name: &str) -> bool {
    runs_concurrently(name) || name == "job_output"
}

/// A call of a built-in tool whose arguments are well formed.
#[derive(Debug)]
pub struct Invocation {
    pub(crate) call: Call,
    pub(crate) memory: Option<Memory>,
}

impl Invocation {
    /// The error is for the model: it names the field, the cause and the fix.
    pub fn parse(name: &str, arguments: &str) -> Result<Self, String> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == name) else {
            let names: Vec<_> = TOOLS.iter().map(|tool| tool.name).collect();
            return Err(format!(
                "There is no built-in tool {name:?}. Use one of: {}.",
                names.join(", ")
            ));
        };
        tool.parse(arguments).map(|call| Self { call, memory: None }).map_err(|cause| {
            let usage = (tool.shape)().usage();
            format!("Invalid arguments for {name}: {cause}. Call it again as {name} {usage}.")
        })
    }

    /// Makes it the model's own call, whose `write` replaces only what `memory` knows.
    pub fn by_model(self, memory: Memory) -> Self {
        Self { memory: Some(memory), ..self }
    }

    /// Whether it writes or runs a command, and so depends on the session's extra roots.
    pub fn needs_roots(&self) -> bool {
        matches!(self.call, Call::Write(_) | Call::Edit(_) | Call::Bash(_))
    }

    pub fn starts_job(&self) -> bool {
        matches!(self.call, Call::Bash(Bash { background: Some(true), .. }))
    }
}

impl Tool {
    fn parse(&self, arguments: &str) -> Result<Call, String> {
        let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
        let mut fields: Map<String, Value> = serde_json::from_str(arguments)
            .map_err(|error| format!("they are not a JSON object ({})", brief(&error)))?;
        fields.retain(|_, value| !value.is_null());
        let call = (self.decode)(fields.into()).map_err(|error| brief(&error))?;
        call.check()?;
        Ok(call)
    }
}

/// Errors quote the offending value, which may be megabytes long.
pub(crate) fn brief(error: &impl ToString) -> String {
    const END_BYTES: usize = 200;
    let mut text = error.to_string();
    if text.len() > 3 * END_BYTES {
        let middle =
            text.floor_char_boundary(END_BYTES)..text.ceil_char_boundary(text.len() - END_BYTES);
        text.replace_range(middle, "…");
    }
    text
}

impl Call {
    /// The rules that types do not express.
    fn check(&self) -> Result<(), String> {
        match self {
            Self::Read(read) => {
                check_text("path", &read.path)?;
                require(read.offset != Some(0), "offset: lines count from 1")?;
                require(read.limit != Some(0), "limit: it must be 1 or more, or left out")
            }
            Self::Write(write) => {
                check_text("path", &write.path)?;
                require(!write.path.ends_with('/'), "path: it ends with /, so it names no file")
            }
            Self::Edit(edit) => {
                check_text("path", &edit.path)?;
                require(
                    !edit.old_text.is_empty(),
                    "old_text: it is empty; quote the text to replace, or use write for a whole file",
                )?;
                require(edit.old_text != edit.new_text, "new_text: it is the same as old_text")
            }
            Self::Glob(glob) => check_text("pattern", &glob.pattern),
            Self::Grep(grep) => require(!grep.pattern.is_empty(), "pattern: it is empty"),
            Self::Bash(bash) => {
                check_text("command", &bash.command)?;
                require(
                    bash.timeout.is_none_or(|seconds| seconds > 0.0),
                    "timeout: it must be more than 0 seconds, or left out",
                )?;
                check_ports(
                    bash.ports.as_deref().unwrap_or_default(),
                    bash.background == Some(true),
                )?;
                let has_reason = bash.reason.as_ref().is_some_and(|text| !text.trim().is_empty());
                require(
                    bash.access.is_none() || has_reason,
                    "reason: it is required with access, to tell the user why",
                )
            }
            Self::JobOutput(job) => require(
                job.wait.is_none_or(|seconds| seconds >= 0.0),
                "wait: it must be 0 seconds or more",
            ),
            Self::JobKill(_) => Ok(()),
        }
    }
}

fn check_ports(ports: &[u16], is_job: bool) -> Result<(), String> {
    require(ports.is_empty() || is_job, "ports: only a job can serve them; set background")?;
    require(ports.len() <= 16, "ports: a job can serve at most 16")?;
    require(ports.iter().all(|&port| port >= 1024), "ports: each must be from 1024 to 65535")
}

fn check_text(field: &str, text: &str) -> Result<(), String> {
    require(!text.is_empty(), &format!("{field}: it is empty"))?;
    require(!text.contains('\0'), &format!("{field}: it may not hold a NUL character"))
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

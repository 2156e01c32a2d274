//! Each tool's arguments. The doc comments here are what the model reads.

use schemars::JsonSchema;
use serde::Deserialize;
use sideroom_api::ExtraAccess;

/// Read a text file, or see a PNG, JPEG, GIF or WebP image. A closing note says when there is more.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// Absolute, or relative to the workspace.
    pub path: String,
    /// First line to give, counted from 1.
    pub offset: Option<u64>,
    /// Most lines to give.
    pub limit: Option<u64>,
}

/// Create a file, with any missing folders, or replace all of its content.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Write {
    /// Absolute, or relative to the workspace.
    pub path: String,
    pub content: String,
}

/// Replace exact text in a file. Nothing else changes, and the file's line endings are kept.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    /// Absolute, or relative to the workspace.
    pub path: String,
    /// Must occur exactly once, unless replace_all is true.
    pub old_text: String,
    pub new_text: String,
    /// Replace every occurrence.
    pub replace_all: Option<bool>,
}

/// List the files that match a glob, sorted by path. Skips what .gitignore names.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Glob {
    /// Such as src/**/*.{ts,tsx}. One with no slash matches names at any depth.
    pub pattern: String,
    /// Folder to search. Default: the workspace.
    pub path: Option<String>,
}

/// Find lines that match a regular expression, as path:line:text. Skips binary files and what
/// .gitignore names.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Grep {
    /// In ripgrep's syntax. Start with (?i) to ignore case.
    pub pattern: String,
    /// File or folder to search. Default: the workspace.
    pub path: Option<String>,
    /// Search only the files that match this, such as *.rs.
    pub glob: Option<String>,
}

/// Run a shell command and give its output. Each call starts afresh, with no terminal and no
/// input, and what it leaves running is ended. Unless the session has full access, it can write
/// only to the writable roots and the session's own /tmp, and the user is asked about each new
/// host or local port while it waits. The result says what the sandbox has stopped.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bash {
    pub command: String,
    /// Folder to run in. Default: the workspace.
    pub workdir: Option<String>,
    /// Seconds until it is ended. Default: 120, and none for a job.
    pub timeout: Option<f64>,
    /// Start it as a job and return its id at once, for servers and long work.
    pub background: Option<bool>,
    /// With background: the TCP ports on which the user is to reach its servers, if they agree. Your
    /// own commands reach them on localhost without this.
    pub ports: Option<Vec<u16>>,
    /// Ask the user for more than the session allows, for this command only: the whole network, for
    /// a tool that cannot use an HTTP proxy; writing to the roots from a read-only session; or no
    /// sandbox at all.
    #[schemars(with = "Option<AccessSchema>")]
    pub access: Option<ExtraAccess>,
    /// Why it needs that access; the user reads this. Required with access.
    pub reason: Option<String>,
}

#[derive(JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(dead_code, reason = "only its schema is used")]
enum AccessSchema {
    Network,
    Write,
    Unconfined,
}

/// Get a background job's state and output, or page through a result that was cut.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JobOutput {
    /// As given by bash or by the note in a cut result.
    pub id: String,
    /// Byte to start at. Default: where the last call for this id stopped.
    pub offset: Option<u64>,
    /// First wait up to this many seconds for the job to end.
    pub wait: Option<f64>,
}

/// End a background job and everything that it started.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JobKill {
    pub id: String,
}

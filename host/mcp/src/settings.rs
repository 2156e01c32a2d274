//! The `mcpServers` files that agents and editors share. Keys meant for other programs are skipped.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::spec::{CALL_KEY, START_KEY};
use crate::{Endpoint, Program, Spec};

const FILE_BYTES: u64 = 1 << 20;

pub struct File {
    pub digest: String,
    /// As written, by name, without those that are turned off.
    pub entries: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    r#type: Option<String>,
    command: Option<String>,
    args: Vec<Value>,
    env: Option<BTreeMap<String, Value>>,
    cwd: Option<String>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    url: Option<String>,
    headers: Option<BTreeMap<String, Value>>,
    startup_timeout_sec: Option<Value>,
    tool_timeout_sec: Option<Value>,
}

/// What the entries of one file are read against.
pub struct Context<'a> {
    pub workspace: &'a Path,
    /// Where its programs start.
    pub folder: &'a Path,
    /// Variables that it may not name.
    pub withheld: &'a [String],
}

impl File {
    /// None if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, String> {
        let text = match path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Ok(found) if !found.is_file() || found.len() > FILE_BYTES => {
                Err("it must be a plain file of at most 1 MiB".into())
            }
            _ => std::fs::read_to_string(path).map_err(|error| error.to_string()),
        };
        let file = text.and_then(|text| Self::parse(&text));
        file.map(Some).map_err(|why| format!("Cannot use {}: {why}", path.display()))
    }

    fn parse(text: &str) -> Result<Self, String> {
        #[derive(Default, Deserialize)]
        struct Top {
            #[serde(rename = "mcpServers", alias = "servers")]
            entries: BTreeMap<String, Value>,
        }
        let Top { mut entries } = match text.trim_start_matches('\u{feff}') {
            blank if blank.trim().is_empty() => Top::default(),
            json => json5::from_str(json).map_err(|error| error.to_string())?,
        };
        let is = |flag: &Value, word| scalar(flag).is_some_and(|it| it.eq_ignore_ascii_case(word));
        entries.retain(|_, it| !is(&it["disabled"], "true") && !is(&it["enabled"], "false"));
        Ok(Self { digest: blake3::hash(text.as_bytes()).to_string(), entries })
    }
}

impl Context<'_> {
    pub fn spec(&self, name: &str, entry: &Value) -> Result<Spec, String> {
        let entry: Entry =
            serde_path_to_error::deserialize(entry).map_err(|error| error.to_string())?;
        if entry.r#type.as_deref() == Some("sse") {
            return Err("the `sse` transport is not supported; give the server's streamable \
                HTTP address, which often ends in /mcp, with \"type\": \"http\""
                .into());
        }
        let endpoint = match (entry.command, entry.url) {
            (Some(command), None) => Endpoint::Program(Program {
                command: self.fill_path(&command)?,
                args: (entry.args.iter().map(|it| self.fill_path(&text_of("args", it)?)))
                    .collect::<Result<_, _>>()?,
                env: self.fill_values(entry.env)?,
                folder: self.folder.join(self.fill_path(&entry.cwd.unwrap_or_default())?),
            }),
            (None, Some(url)) => {
                Endpoint::Http { url: self.fill(&url)?, headers: self.fill_values(entry.headers)? }
            }
            _ => return Err("it needs either `command` or `url`".into()),
        };
        let mut spec = Spec::new(name.into(), endpoint);
        spec.start_limit = seconds(START_KEY, entry.startup_timeout_sec, spec.start_limit)?;
        spec.call_limit = seconds(CALL_KEY, entry.tool_timeout_sec, spec.call_limit)?;
        Ok(spec)
    }

    fn fill_values(
        &self,
        values: Option<BTreeMap<String, Value>>,
    ) -> Result<Vec<(String, String)>, String> {
        let fill =
            |(name, value): (String, _)| Ok((name.clone(), self.fill(&text_of(&name, &value)?)?));
        values.into_iter().flatten().map(fill).collect()
    }

    fn fill_path(&self, text: &str) -> Result<String, String> {
        match text.strip_prefix("~/") {
            Some(rest) => self.fill(&format!("${{HOME}}/{rest}")),
            None => self.fill(text),
        }
    }

    fn fill(&self, text: &str) -> Result<String, String> {
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("${")
            && let Some((reference, after)) = after.split_once('}')
        {
            filled = filled + before + &self.value_of(reference)?;
            rest = after;
        }
        Ok(filled + rest)
    }

    fn value_of(&self, reference: &str) -> Result<String, String> {
        let reference = reference.strip_prefix("env:").unwrap_or(reference);
        let (name, default) =
            reference.split_once(":-").map_or((reference, None), |(name, it)| (name, Some(it)));
        if name == "workspaceFolder" {
            return Ok(self.workspace.display().to_string());
        }
        if self.withheld.iter().any(|secret| secret == name) {
            return Err(format!(
                "a workspace's server cannot have {name}; to give it that, set it up in your own mcp.json"
            ));
        }
        let value = std::env::var(name).ok().filter(|it| !it.is_empty() || default.is_none());
        value.or(default.map(String::from)).ok_or_else(|| {
            format!("the variable {name} is not set; set it, or write ${{{name}:-DEFAULT}}")
        })
    }
}

/// People write a port without quotes, and a flag or a count with them.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn text_of(key: &str, value: &Value) -> Result<String, String> {
    scalar(value).ok_or_else(|| format!("`{key}` has {value} where it needs a string"))
}

fn seconds(key: &str, value: Option<Value>, default: Duration) -> Result<Duration, String> {
    let Some(value) = value else { return Ok(default) };
    (scalar(&value).and_then(|text| Duration::try_from_secs_f64(text.parse().ok()?).ok()))
        .ok_or_else(|| format!("`{key}` has {value} where it needs a number of seconds"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn specs(text: &str) -> Result<Vec<Spec>, String> {
        let (workspace, folder) = (Path::new("/project"), Path::new("/start"));
        let context = Context { workspace, folder, withheld: &["THE_KEY".into()] };
        let entries = File::parse(text)?.entries;
        entries.iter().map(|(name, entry)| context.spec(name, entry)).collect()
    }

    #[test]
    fn a_file_from_an_editor_is_read_as_it_is() {
        let text = "\u{feff}{ // Mine\r\n\"inputs\": [], \"servers\": {
            \"off\": { \"command\": \"${UNSET_ONE}\", \"disabled\": true },
            \"off too\": { \"command\": \"db\", \"enabled\": \"False\" },
            \"on\": { \"startup_timeout_sec\": \"20\", \"tool_timeout_sec\": 1.5,
                \"command\": \"db\", \"args\": [\"${workspaceFolder}/a\", 80,],
                \"env\": { \"A\": \"${env:UNSET_ONE:-b} $c ${\" }, \"autoApprove\": [] },
        }}";
        let endpoint = Endpoint::Program(Program {
            command: "db".into(),
            args: vec!["/project/a".into(), "80".into()],
            env: vec![("A".into(), "b $c ${".into())],
            folder: "/start".into(),
        });
        let [start_limit, call_limit] = [20_000, 1_500].map(Duration::from_millis);
        let expected = Spec { name: "on".into(), endpoint, start_limit, call_limit };
        assert_eq!(specs(text), Ok(vec![expected]));
    }

    #[test]
    fn a_bad_entry_is_refused_with_its_cause() {
        for (entry, cause) in [
            (r#"{}"#, "`command` or `url`"),
            (r#"{"url": "${UNSET_ONE}"}"#, "UNSET_ONE is not set"),
            (r#"{"url": "a", "headers": {"A": "${THE_KEY:-}"}}"#, "cannot have THE_KEY"),
            (r#"{"url": "a", "type": "sse"}"#, "streamable HTTP"),
            (r#"{"command": "a", "args": "-y b"}"#, "args: invalid type"),
            (r#"{"command": "a", "env": {"KEY": null}}"#, "`KEY` has null"),
            (r#"{"command": "a", "tool_timeout_sec": "n/a"}"#, "`tool_timeout_sec` has"),
            (r#"{"command": "a" "args": []}"#, "line 1"),
        ] {
            let error = specs(&format!(r#"{{"mcpServers": {{"a": {entry}}}}}"#)).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}

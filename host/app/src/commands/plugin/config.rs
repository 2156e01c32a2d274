use std::io::{IsTerminal, Read, stdin};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use serde_json::Value;
use sideroom_core::Host;
use sideroom_protocol::PluginSettings;
use sideroom_protocol::text::on_one_line;
use sideroom_terminal::{self as terminal, answer, progress};

/// Far more than a server takes in a header.
const LONGEST_SECRET: usize = 64 * 1024;

#[derive(Args)]
pub struct Config {
    name: String,
    /// A setting to show or set; or a secret to set, from a prompt or stdin
    key: Option<String>,
    /// Text as it is; a number, true, false, a list or a table as JSON
    #[arg(allow_negative_numbers = true)]
    value: Option<String>,
    /// Go back to config.toml's value or the default, or forget the secret
    #[arg(long, requires = "key", conflicts_with = "value")]
    unset: bool,
    /// List them as JSON
    #[arg(long, conflicts_with = "key")]
    json: bool,
}

pub async fn run(host: &Host, Config { name, key, value, unset, json }: Config) -> Result<()> {
    let name = host.plugins().distinct_name(&name)?;
    let all = host.plugins().settings(&name)?;
    let Some(key) = key else {
        if json {
            terminal::json(&all)
        } else {
            list(&name, &all);
            super::login::list(host, &name)?;
        }
        return Ok(());
    };
    let value = if unset {
        Value::Null
    } else if all.secrets.iter().any(|secret| secret.key == key) {
        ensure!(
            value.is_none_or(|it| it == "-"),
            "`{key}` is a secret, and other users can read a command line; leave the value out, and type it or pipe it in"
        );
        read_secret(&key)?.into()
    } else {
        let setting = all.settings.iter().find(|setting| setting.key == key).ok_or_else(|| {
            anyhow!("{name} has no setting `{key}`; `sideroom plugin config {name}` lists them")
        })?;
        let Some(text) = value else {
            terminal::json(&setting.value);
            return Ok(());
        };
        let parsed = serde_json::from_str(&text).ok().filter(|it: &Value| !it.is_null());
        parsed.filter(|_| !setting.default.is_string()).unwrap_or(text.into())
    };
    host.plugins().configure(&name, [(key.clone(), value)].into()).await?;
    answer(&format!("{} {key} of {name}.", if unset { "Unset" } else { "Set" }));
    let PluginSettings { settings, secrets } = host.plugins().settings(&name)?;
    let is_configured = settings.iter().any(|it| it.key == key && it.configured.is_some())
        || secrets.iter().any(|it| it.key == key && it.is_set);
    if unset && is_configured {
        progress(
            "It now has the value that config.toml gives it; to lose that too, remove it there.",
        );
    }
    Ok(())
}

fn list(name: &str, PluginSettings { settings, secrets }: &PluginSettings) {
    let settings =
        settings.iter().map(|it| (format!("{} = {}", it.key, it.value), &it.description));
    let secrets = secrets.iter().map(|it| {
        let state = if it.is_set { "set" } else { "not set" };
        (format!("{}: a secret for {}, {state}", it.key, it.hosts.join(", ")), &it.description)
    });
    let all: Vec<_> = settings.chain(secrets).collect();
    if all.is_empty() {
        answer(&format!("{name} has no settings."));
    }
    for (line, description) in all {
        answer(&on_one_line(&line, usize::MAX));
        if !description.is_empty() {
            answer(&format!("  {}", on_one_line(description, 400)));
        }
    }
}

fn read_secret(key: &str) -> Result<String> {
    let mut text = String::new();
    if stdin().is_terminal() {
        text = rpassword::prompt_password(format!("{} (not shown): ", key.escape_debug()))?;
    } else {
        let read = stdin().take(LONGEST_SECRET as u64 + 1).read_to_string(&mut text);
        read.context("cannot read the secret from stdin")?;
    }
    ensure!(text.len() <= LONGEST_SECRET, "a secret has at most {LONGEST_SECRET} bytes");
    Ok(text.trim_start_matches('\u{feff}').trim().into())
}

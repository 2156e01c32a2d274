//! `/permissions`.

use std::fmt::Write;

use sideroom_protocol::text::spelled_out;
use sideroom_protocol::{
    Error, NewPermission, PermissionList, PermissionScope, Remember, Result, Rule, SessionId,
};

use crate::Host;

pub const USAGE: &str = "[allow host|port|read VALUE | revoke ID|all]";

pub async fn run(host: &Host, session: &SessionId, arguments: &str) -> Result<String> {
    let permissions = host.permissions();
    let text = match first_word(arguments) {
        ("", _) => describe(&permissions.list(session)?),
        ("revoke", "all") => permissions
            .revoke(session, None)
            .await
            .map(|()| "Revoked all that was remembered.".into())?,
        ("revoke", id) if !id.is_empty() => {
            permissions.revoke(session, Some(id)).await.map(|()| "Revoked.".into())?
        }
        ("allow", rest) => {
            let new = NewPermission { rule: parse_rule(rest)?, remember: Remember::Workspace };
            format!("Allowed in this workspace: {}", permissions.allow(session, new).await?)
        }
        _ => return Err(misuse()),
    };
    Ok(spelled_out(&text))
}

fn parse_rule(text: &str) -> Result<Rule> {
    let (kind, value) = first_word(text);
    let unquoted =
        ['"', '\''].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote));
    match (kind, unquoted.unwrap_or(value)) {
        (_, "") => Err(misuse()),
        ("host", host) => Ok(Rule::Host { host: host.into() }),
        ("port", port) => Ok(Rule::Port { port: port.parse().unwrap_or(0) }),
        ("read", path) => Ok(Rule::Read { path: path.into() }),
        _ => Err(misuse()),
    }
}

fn describe(PermissionList { permissions, withheld }: &PermissionList) -> String {
    let mut text = String::new();
    for group in permissions.chunk_by(|one, other| one.scope == other.scope) {
        text += match group[0].scope {
            PermissionScope::Config => "By config.toml and the command line:\n",
            PermissionScope::Workspace => "In this workspace:\n",
            PermissionScope::Session => "In this session:\n",
        };
        for permission in group {
            let id = permission.id.as_ref().map(|id| format!("{id}  ")).unwrap_or_default();
            let _ = writeln!(text, "  {id}{}", permission.text.replace('\n', "⏎"));
        }
    }
    text += match permissions.iter().any(|it| it.id.is_some()) {
        true => "To revoke one, send /permissions revoke ID.",
        false => "No answer is remembered.",
    };
    if !withheld.is_empty() {
        let _ = write!(text, "\nCommands do not get these variables: {}", withheld.join(", "));
    }
    text
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

fn misuse() -> Error {
    Error::Invalid(format!("use it as /permissions {USAGE}"))
}

//! `/mcp`: lists a session's servers, and takes the user's consent to a workspace's.

use futures_util::future::join_all;
use sideroom_api::{Error, Header, Result};

use crate::Servers;
use crate::server::Server;
use crate::servers::{Selection, WORKSPACE_FILE};
use crate::settings::File;

/// Of the digest that the user repeats, so that they allow the very file that they were shown.
const CODE_LETTERS: usize = 16;

impl Servers {
    pub const USAGE: &str = "[allow CODE | deny | restart]";

    pub async fn command(&self, session: &Header, arguments: &str) -> Result<String> {
        let consent = self.consent(&session.workspace);
        let unstored = |error| Error::Other(format!("cannot store the consent: {error}"));
        match arguments.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            ["allow", code] => {
                let file = File::read(&session.workspace.join(WORKSPACE_FILE));
                let file = file.map_err(Error::Invalid)?.filter(|file| code_of(file) == code);
                let changed = format!(
                    "this workspace has no {WORKSPACE_FILE} with that code; /mcp shows what it has now"
                );
                consent.give(&file.ok_or(Error::Conflict(changed))?.digest).map_err(unstored)?;
            }
            ["deny"] => consent.withdraw().map_err(unstored)?,
            ["restart"] => {
                join_all(self.select(session).servers.iter().map(|server| server.reset())).await;
            }
            _ => return Err(Error::Invalid(format!("the usage is /mcp {}", Self::USAGE))),
        }
        Ok(self.listing(session).await)
    }

    async fn listing(&self, session: &Header) -> String {
        let Selection { servers, problems, unconsented } = self.select(session);
        let mut lines = join_all(servers.iter().map(|server| describe(server))).await;
        lines.extend(problems);
        lines.extend(unconsented.as_ref().map(ask_for_consent));
        if lines.is_empty() {
            let file = self.setup.home.join("mcp.json");
            return format!("There is no MCP server. Add one to {}.", file.display());
        }
        lines.join("\n")
    }
}

async fn describe(server: &Server) -> String {
    let name = &server.spec.name;
    if let Err(why) = server.refresh().await {
        return format!("{name} failed: {why}");
    }
    let tools = server.tools();
    let names: Vec<_> = tools.iter().map(|tool| tool.definition.name.as_str()).collect();
    format!("{name}: {}", if names.is_empty() { "no tools".into() } else { names.join(", ") })
}

/// As JSON, in which no entry can hide a part of itself behind a line break.
fn ask_for_consent(file: &File) -> String {
    let entries: String =
        file.entries.iter().map(|(name, entry)| format!("    {name:?}: {entry}\n")).collect();
    format!(
        "This workspace's {WORKSPACE_FILE} asks for these servers, which would run unconfined, \
        with all of your rights:\n\n{entries}\nTo allow them until the file changes: /mcp allow {}",
        code_of(file)
    )
}

fn code_of(file: &File) -> &str {
    &file.digest[..CODE_LETTERS]
}

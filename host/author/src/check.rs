//! `plugin check`: all that can be known to be wrong before a user meets it.

use std::path::Path;

use anyhow::Result;
use sideroom_core::Options;
use sideroom_manifest::{Manifest, Permission, SettingValues, ToolGuess, UnknownTool};
use sideroom_pack::MANIFEST;
use sideroom_protocol::{Level, Notice, Update};
use sideroom_runtime::Package;
use sideroom_terminal::{answer, progress};
use sideroom_wit::Imports;

use crate::trial::{Grounds, read_package};

struct Findings {
    errors: Vec<String>,
    warnings: Vec<String>,
}

/// Something that a manifest may ask for, and the imports that work only with it.
struct Power {
    /// As the manifest spells it.
    asked_by: String,
    is_asked_for: bool,
    /// The starts of the functions' names.
    imports: &'static [&'static str],
    /// Whether other imports can make use of it too.
    has_other_uses: bool,
}

/// Returns whether it passed.
pub async fn check(component: &Path, options: &Options) -> Result<bool> {
    // Reading it checks the manifest, and its claims against the exports.
    let (package, warnings) = read_package(component).await?;
    let (manifest, mut findings) = (package.manifest(), Findings { warnings, errors: Vec::new() });
    for difference in sideroom_wit::explain(package.bytes()) {
        findings.errors.push(format!(
            "{difference}; build it against this version's WIT, which `sideroom plugin new` writes"
        ));
    }
    if findings.errors.is_empty() {
        findings.load(&package, options).await?;
    }
    let imports = sideroom_wit::imports(package.bytes());
    match imports.filter(|imports| !imports.is_everything && manifest.script.is_none()) {
        Some(imports) => powers(manifest).iter().for_each(|power| findings.weigh(power, &imports)),
        None => progress(
            "note: its imports do not tell which permissions it needs; `sideroom plugin dev` shows each denial",
        ),
    }

    for warning in &findings.warnings {
        progress(&format!("warning: {warning}"));
    }
    for error in &findings.errors {
        progress(&format!("error: {}: {error}", component.display()));
    }
    if findings.errors.is_empty() {
        let grants = manifest.requested_grants();
        let grants: String =
            grants.iter().map(|it| format!("\n  {}: {}", it.name, it.meaning)).collect();
        let asks = if grants.is_empty() { "no permissions." } else { "permission to:" };
        answer(&format!(
            "{} {} is sound. It asks for {asks}{grants}",
            manifest.name, manifest.version
        ));
    }
    Ok(findings.errors.is_empty())
}

impl Findings {
    /// Beside the bundled plugins, and has it describe its tools.
    async fn load(&mut self, package: &Package, options: &Options) -> Result<()> {
        let grounds = Grounds::new()?;
        let trial = match grounds.open(package, SettingValues::new(), options, false).await {
            Ok(trial) => trial,
            Err(error) => {
                self.errors.push(format!("{error:#}"));
                return Ok(());
            }
        };
        let host = &trial.host;
        let listed = host.extensions().tools(&host.sessions().create_here().await?.id).await?;
        let mut tools = host.inspector().tool_names();
        tools.extend(listed.iter().map(|tool| tool.name.clone()));
        package.manifest().unknown_hooked_tools(&tools).into_iter().for_each(|it| self.judge(it));
        for update in trial.recorder.take().updates {
            if let Update::Notice(Notice { level: Level::Warning | Level::Error, text, .. }) =
                update
            {
                self.errors.push(text);
            }
        }
        self.warnings.extend(host.inspector().clashes(&trial.plugin));
        host.shut_down().await;
        Ok(())
    }

    fn judge(&mut self, UnknownTool { text, guess }: UnknownTool) {
        match guess {
            ToolGuess::OfMcpServer => {
                self.warnings.push(format!("{text} here; it is taken for an MCP server's"));
            }
            ToolGuess::Misspelled | ToolGuess::OfAbsentPlugin => self.errors.push(format!(
                "{text}. Correct {MANIFEST} or, if another plugin has that tool, check with `--plugin` and its path"
            )),
        }
    }

    fn weigh(&mut self, power: &Power, imports: &Imports) {
        let Power { asked_by, is_asked_for, has_other_uses, .. } = power;
        let used = imports
            .functions
            .iter()
            .find(|name| power.imports.iter().any(|it| name.starts_with(it)));
        match (used, is_asked_for) {
            (Some(function), false) => {
                self.errors.push(format!(
                    "it imports `{function}`, which would be denied; add {asked_by} to {MANIFEST}"
                ));
            }
            (None, true) if !has_other_uses => {
                self.warnings.push(format!(
                    "{MANIFEST} has {asked_by}, which the code never uses; remove it"
                ));
            }
            _ => {}
        }
    }
}

fn powers(manifest: &Manifest) -> Vec<Power> {
    let Manifest { files, exec, http, .. } = manifest;
    let permissions = Permission::ALL.iter().filter(|it| !it.imports().is_empty());
    let permissions = permissions.map(|&permission| Power {
        asked_by: format!("the permission `{}`", permission.name()),
        is_asked_for: manifest.grants(permission),
        imports: permission.imports(),
        has_other_uses: permission.has_other_uses() || manifest.has_hook_needing(permission),
    });
    let table = |asked_by: &str, is_asked_for, imports| Power {
        asked_by: asked_by.into(),
        is_asked_for,
        imports,
        has_other_uses: false,
    };
    let tables = [
        table(
            "`read` under [files]",
            !files.read.is_empty() || !files.follow.is_empty(),
            &["files.read", "files.stat", "files.list-folder"],
        ),
        table("`write` under [files]", !files.write.is_empty(), &["files.write", "files.remove"]),
        table("`programs` under [exec]", !exec.programs.is_empty(), &["exec.", "processes."]),
        table("`calls`", !manifest.calls.is_empty(), &["plugins."]),
        Power {
            has_other_uses: true,
            ..table("an [oauth.NAME]", !manifest.oauth.is_empty(), &["oauth."])
        },
        table("`hosts` or `ask` under [http]", http.ask || !http.hosts.is_empty(), &["http.send"]),
    ];
    permissions.chain(tables).collect()
}

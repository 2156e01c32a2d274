//! Consent, at the terminal.

use std::io::{IsTerminal, stderr, stdin};

use anyhow::{Result, anyhow, ensure};
use sideroom_core::Host;
use sideroom_protocol::{Consent, ConsentReason, Installation};
use sideroom_terminal::{answer, progress};

use super::{Assent, data};
use crate::commands::typed_answer;

pub async fn finish(host: &Host, installation: Installation, assent: Assent) -> Result<()> {
    let (name, version) = match installation {
        Installation::Unchanged { name, version } => {
            answer(&format!("{name} {version} is up to date."));
            return Ok(());
        }
        Installation::Installed { name, version, .. } => (name, version),
        Installation::NeedsConsent { consent } => {
            ask(&consent, assent)?;
            host.plugins().answer_consent(&consent.id, true).await?;
            (consent.name, consent.version)
        }
    };
    answer(&format!("Installed {name} {version}."));
    let all = host.plugins().list();
    let Some(plugin) = all.iter().find(|it| it.name == name && it.installed.is_some()) else {
        return Ok(());
    };
    if plugin.installed.as_ref().is_some_and(|it| it.previous_version.is_none()) {
        data::offer(host, &name, assent).await?;
    }
    let name = host.plugins().distinct_name(&format!("{name}@{}", plugin.origin))?;
    plugin.problems.iter().for_each(|problem| progress(&format!("warning: {problem}")));
    if !plugin.enabled {
        progress(&format!("It is disabled; run `sideroom plugin enable {}`", as_word(&name)));
    }
    let secrets = host.plugins().settings(&name).into_iter().flat_map(|it| it.secrets);
    for key in secrets.filter(|secret| !secret.is_set).map(|secret| secret.key) {
        progress(&format!(
            "It takes a secret; run `sideroom plugin config {} {key}`",
            as_word(&name)
        ));
    }
    Ok(())
}

/// Quotes a name that has an origin, which may hold anything, for the user's shell.
fn as_word(name: &str) -> String {
    if name.contains('@') { format!("'{}'", name.replace('\'', r"'\''")) } else { name.into() }
}

pub async fn update(host: &Host, name: &str, assent: Assent) -> Result<()> {
    finish(host, host.plugins().update(name).await?, assent).await
}

/// One that fails does not hold up the rest.
pub async fn update_all(host: &Host, assent: Assent) -> Result<()> {
    let (names, mut failed) = (host.plugins().installed(), Vec::new());
    if names.is_empty() {
        progress("No plugin is installed.");
    }
    for name in names {
        if let Err(error) = update(host, &name, assent).await {
            progress(&format!("{name}: {error:#}"));
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "not updated: {}", failed.join(", "));
    Ok(())
}

pub async fn allow(host: &Host, name: &str, assent: Assent) -> Result<()> {
    let mut pending = host.plugins().consents().into_iter();
    let consent = pending.find(|it| it.reason == ConsentReason::Workspace && it.name == name);
    let consent = consent.ok_or_else(|| {
        anyhow!("no plugin {name} waits for consent in this workspace's .sideroom/plugins; see `sideroom plugin list`")
    })?;
    finish(host, Installation::NeedsConsent { consent }, assent).await
}

fn ask(consent: &Consent, Assent { yes }: Assent) -> Result<()> {
    let request = consent.to_string();
    ensure!(
        yes || is_somebody_there(),
        "{request}\nNobody is there to ask, so nothing has changed; to allow it, add --yes"
    );
    if yes {
        progress(&format!("{request}\nAllowed by --yes."));
        return Ok(());
    }
    let is_yes = says_yes(&format!("{request}\nAllow it?"));
    ensure!(is_yes, "{} was not allowed, so nothing has changed", consent.name);
    Ok(())
}

pub fn is_somebody_there() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

pub fn says_yes(question: &str) -> bool {
    let typed = typed_answer(|| progress(&format!("{question} [y]es or [N]o")));
    matches!(typed.trim().to_lowercase().as_str(), "y" | "yes")
}

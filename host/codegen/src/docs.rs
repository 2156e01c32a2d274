//! The pages of the manual that list interfaces, hooks and permissions.

use anyhow::{Error, Result};
use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};

use crate::contract::{Contract, WORLDS};
use crate::file::{File, join};
use crate::host::worlds;

pub fn files(contract: &Contract) -> Result<[File; 2]> {
    let worlds = worlds(contract);
    let sources = contract.sources.iter().map(|(name, text)| (name.as_str(), text.as_str()));
    let reference = sideroom_wit::reference(sources.chain([(WORLDS, worlds.as_str())]));
    Ok([
        File::new("docs/wit.md", reference.map_err(Error::msg)?),
        File::new("docs/hooks.md", hooks(contract)),
    ])
}

fn hooks(contract: &Contract) -> String {
    let hooks = join(&contract.declarations.hooks, "\n", |hook| {
        let interface = hook.interface();
        format!(
            "| [{interface}](wit.md#{interface}) | {} | {} | `{}` | `@{}` | `{}` |",
            hook.claim(),
            join(&hook.needs, "", |it| format!("`{it}`")),
            interface.to_upper_camel_case(),
            hook.name.to_snake_case(),
            hook.name.to_lower_camel_case()
        )
    });
    let permissions = join(&contract.declarations.permissions, "\n", |it| {
        format!("| `{}` | {} | {} |", it.name, it.allows, it.note)
    });
    format!(
        "\
# Hooks and permissions

A plugin implements a hook, and claims it in its [plugin.toml](permissions.md). One without the other does not load.

| Export | Claimed by | Permission | Rust trait | Python | JavaScript |
|---|---|---|---|---|---|
{hooks}

## Permissions

A manifest lists these under `permissions`. The second column is what the user is asked to consent to.

| Name | This plugin may | Notes |
|---|---|---|
{permissions}"
    )
}

//! The commands that plugins add while running, and the list of all commands.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use sideroom_api::{Call, Failure, PluginId};

use super::{unclaimed, warn};
use crate::bindings::guest::command_list::AddedCommand;
use crate::claims::Claim;
use crate::deadline::Budget;
use crate::error::{CallError, Cause};
use crate::imports::State;
use crate::plugin::{Plugin, invoke};
use crate::{CommandClaim, Runtime};

const MOST_OF_A_PLUGIN: usize = 1000;
const LONGEST_NAME: usize = 64;
const LONGEST_LINE: usize = 300;

/// A slash command that the user can type.
#[derive(Debug, Clone)]
pub struct OfferedCommand {
    /// None for the host's own.
    pub plugin: Option<PluginId>,
    pub command: CommandClaim,
    /// What its plugin calls it, if that has added it while running.
    pub added_as: Option<String>,
}

impl Runtime {
    /// Gives the host's own commands a place in the list of all. Only the first call counts.
    pub fn describe_own_commands(&self, commands: Vec<CommandClaim>) {
        self.shared.own_commands.get_or_init(|| commands);
    }

    /// The host's commands and those that manifests claim. Listing them runs no code.
    pub fn claimed_commands(&self) -> Vec<OfferedCommand> {
        let own = self.shared.own_commands.get().into_iter().flatten().map(|it| (None, it.clone()));
        let claimed = self.commands().into_iter().map(|(plugin, it)| (Some(plugin), it));
        let offer = |(plugin, command)| OfferedCommand { plugin, command, added_as: None };
        own.chain(claimed).map(offer).collect()
    }

    /// The claimed commands, and then those that plugins add in this workspace.
    pub async fn all_commands(
        &self,
        call: &Arc<Call>,
        workspace: Option<&Path>,
    ) -> Vec<OfferedCommand> {
        let (plugin_set, mut all) = (self.plugin_set(), self.claimed_commands());
        let Some(workspace) = workspace else { return all };
        let mut taken: HashSet<_> = all.iter().map(|it| it.command.name.clone()).collect();
        for plugin in plugin_set.exporting("command-list") {
            if !plugin.applies_in(call, workspace) {
                continue;
            }
            let added = ask(plugin, call, &workspace.to_string_lossy()).await;
            let added = added.unwrap_or_else(|error| {
                warn(plugin, call, &format!("Its commands were left out: {error}"));
                Vec::new()
            });
            for AddedCommand { name: own, usage, description } in added {
                // A disabled plugin keeps its names, so that none of them comes to mean something else.
                let is_free = |name: &String| !taken.contains(name) && !self.knows_command(name);
                let names = [own.clone(), format!("{}:{own}", plugin.id().name())];
                let Some(name) = names.into_iter().find(is_free) else { continue };
                taken.insert(name.clone());
                let (usage, description) = (one_line(&usage), one_line(&description));
                all.push(OfferedCommand {
                    plugin: Some(plugin.id().clone()),
                    command: CommandClaim { name, usage, description },
                    added_as: Some(own),
                });
            }
        }
        all
    }

    /// Runs a command that [`Runtime::all_commands`] has given, and returns the text to show the user.
    pub async fn run_offered_command(
        &self,
        call: &Arc<Call>,
        OfferedCommand { plugin, command, added_as }: &OfferedCommand,
        arguments: &str,
    ) -> Result<String, Failure> {
        let Some(name) = added_as else {
            return self.run_command(call, &command.name, arguments).await;
        };
        let plugin_set = self.plugin_set();
        let gone = || unclaimed(&plugin_set, &Claim::Command(command.name.clone()));
        let mut runners = plugin_set.exporting("command-runner");
        let plugin = runners.find(|it| Some(it.id()) == plugin.as_ref()).ok_or_else(gone)?;
        let running = invoke!(
            plugin,
            call,
            Budget::Call,
            command_runner.call_run_added_command(name, arguments)
        );
        Ok(running.await??)
    }
}

/// Whether a word has the form of an added command's name. One that is not asks no plugin.
pub fn can_name_command(word: &str) -> bool {
    word.starts_with(char::is_alphanumeric)
        && word.chars().all(|letter| letter.is_alphanumeric() || "-_.:".contains(letter))
}

async fn ask(
    plugin: &Plugin,
    call: &Arc<Call>,
    workspace: &str,
) -> Result<Vec<AddedCommand>, CallError> {
    let fail = |why| plugin.error(Cause::Failed(why));
    let (begin, end) = (|state: &mut State| state.is_listing_commands = true, |_: &mut State| {});
    let listing =
        invoke!(plugin, call, Budget::Hook, command_list.call_list_commands(workspace), begin, end);
    let mut added = listing.await?.map_err(|failure| fail(failure.message))?;
    if added.len() > MOST_OF_A_PLUGIN {
        let count = added.len();
        return Err(fail(format!("it gave {count}, and a plugin can add {MOST_OF_A_PLUGIN}")));
    }
    let is_unfit =
        |it: &mut AddedCommand| it.name.len() > LONGEST_NAME || !can_name_command(&it.name);
    let unfit: Vec<_> = added.extract_if(.., is_unfit).collect();
    if let Some(AddedCommand { name, .. }) = unfit.first() {
        let name = one_line(name);
        let rule = format!("use up to {LONGEST_NAME} letters, digits and -_.:");
        warn(plugin, call, &format!("The command {name:?} was left out for its name; {rule}"));
    }
    Ok(added)
}

fn one_line(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(LONGEST_LINE)];
    let words = start.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

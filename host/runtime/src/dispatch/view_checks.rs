//! Reads the JSON that a plugin draws with, and refuses what no client should be given.

use serde::de::DeserializeOwned;
use sideroom_api::{Failure, limit_advice};
use sideroom_view::{Node, Slot};

use crate::error::Cause;
use crate::plugin::Plugin;

/// With Alt, the other letters edit text in the terminal's composer.
const SHORTCUT_LETTERS: &str = "acegijklmoqrstuwxyz";

pub fn slots(plugin: &Plugin, json: &str) -> Result<Vec<Slot>, Failure> {
    let slots: Vec<Slot> = parse(plugin, json)?;
    let is_conversation = |node: &Node| matches!(node, Node::Conversation(_));
    let mut nodes = slots.len();
    for slot in &slots {
        match slot {
            Slot::Panel(panel) => nodes += count(&panel.children),
            Slot::Widget(widget) if widget.children.iter().any(|it| it.has(is_conversation)) => {
                let why = "its widget holds a conversation; put that in a panel";
                return Err(unusable(plugin, why.into()));
            }
            Slot::Widget(widget) => nodes += count(&widget.children),
            Slot::Shortcut { key, .. } if !is_shortcut(key) => {
                let why = format!(
                    "its shortcut cannot have the key `{key:.40}`; use `alt+` and one of the letters {SHORTCUT_LETTERS}"
                );
                return Err(unusable(plugin, why));
            }
            _ => {}
        }
    }
    check_count(plugin, nodes).map(|()| slots)
}

pub fn card(plugin: &Plugin, json: &str) -> Result<Vec<Node>, Failure> {
    let nodes: Vec<Node> = parse(plugin, json)?;
    let takes_input =
        |node: &Node| matches!(node, Node::Form(_) | Node::Select(_) | Node::Conversation(_));
    if nodes.iter().any(|node| node.has(takes_input)) {
        let why = "its card holds a form, a select or a conversation; put that in a panel";
        return Err(unusable(plugin, why.into()));
    }
    check_count(plugin, count(&nodes)).map(|()| nodes)
}

pub fn parse<T: DeserializeOwned>(plugin: &Plugin, json: &str) -> Result<T, Failure> {
    let limit = plugin.profile.limits.view_bytes;
    if json.len() > limit {
        let advice = limit_advice("view_bytes", limit);
        return Err(unusable(plugin, format!("its view has {} bytes, and {advice}", json.len())));
    }
    serde_json::from_str(json)
        .map_err(|error| unusable(plugin, format!("its view is malformed: {error}")))
}

pub fn unusable(plugin: &Plugin, why: String) -> Failure {
    plugin.error(Cause::Failed(why)).into()
}

/// Words a failure for the user, who is told `what` the plugin has failed to do.
pub fn complaint(plugin: &Plugin, what: &str, Failure { message, .. }: &Failure) -> String {
    let why = &message[..message.floor_char_boundary(plugin.profile.limits.notice_bytes)];
    format!("The plugin {} could not {what}: {why}", plugin.id().name())
}

fn is_shortcut(key: &str) -> bool {
    key.strip_prefix("alt+").is_some_and(|it| it.len() == 1 && SHORTCUT_LETTERS.contains(it))
}

fn count(nodes: &[Node]) -> usize {
    nodes.iter().map(Node::count).sum()
}

fn check_count(plugin: &Plugin, nodes: usize) -> Result<(), Failure> {
    let limit = plugin.profile.limits.view_nodes;
    if nodes <= limit {
        return Ok(());
    }
    let advice = limit_advice("view_nodes", limit);
    Err(unusable(plugin, format!("its view has {nodes} nodes, and {advice}")))
}

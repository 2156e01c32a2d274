//! Installing, configuring and publishing plugins, and what their grants let them do.

mod capabilities;
mod component;
mod consent;
mod damage;
mod install;
mod logs;
mod registry;
mod settings;
mod site;
mod web;
mod workspace;

use sideroom_test_support::{Value, World, items};

fn world() -> World {
    World::new(env!("CARGO_BIN_EXE_sideroom"))
}

/// What `plugin list` says of it; null if nothing.
#[track_caller]
fn listed(world: &World, name: &str) -> Value {
    named(&world.sideroom(&["plugin", "list", "--json"]).succeeds().json(), name)
}

#[track_caller]
fn named(plugins: &Value, name: &str) -> Value {
    items(plugins).iter().find(|plugin| plugin["name"] == name).cloned().unwrap_or_default()
}

/// `sideroom plugin WORDS`.
#[track_caller]
fn plugin(world: &World, words: &str) -> sideroom_test_support::Output {
    world.sideroom(&["plugin"].into_iter().chain(words.split(' ')).collect::<Vec<_>>())
}

//! Installing, configuring and publishing plugins, and what their grants let them do.

mod capabilities;
mod consent;
mod damage;
mod install;
mod kept_data;
mod logs;
mod namesakes;
mod oauth;
mod pull;
mod registry;
mod services;
mod settings;
mod stopping;
mod web;
mod workspace;

use sideroom_test_support::*;

fn world() -> World {
    World::new(env!("CARGO_BIN_EXE_sideroom"))
}

/// What `plugin list` says of it; null if nothing.
#[track_caller]
fn listed(world: &World, name: &str) -> Value {
    named(&world.sideroom(&["plugin", "list", "--json"]).succeeds().json(), name)
}

/// `sideroom plugin WORDS`.
#[track_caller]
fn plugin(world: &World, words: &str) -> Output {
    world.sideroom(&["plugin"].into_iter().chain(words.split(' ')).collect::<Vec<_>>())
}

#[track_caller]
fn answer_consent(client: &Client, consent: &Value, allow: bool) -> Response {
    client.post(&format!("/api/consents/{}", text(&consent["id"])), json!({ "allow": allow }))
}

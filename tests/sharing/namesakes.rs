//! Two plugins of one name.

use sideroom_test_support::component::empty;
use sideroom_test_support::*;

use crate::{plugin, world};

const DECLARED: &str = "settings.size.default = 1
secrets.token = { hosts = ['example.com'], header = 'authorization' }";

/// A world in which the bundled `fetch` and an installed one are both disabled, and the latter's identity.
fn two_fetches() -> (World, String) {
    let world = world();
    let file = world.write("mine.wasm", empty("fetch", "9.0", DECLARED));
    for words in ["disable fetch", "install mine.wasm --yes", "disable fetch"] {
        plugin(&world, words).succeeds();
    }
    (world, format!("fetch@{}", file.display()))
}

fn enabled_fetches(world: &World) -> Vec<String> {
    let all = plugin(world, "list --json").json();
    let enabled = items(&all).iter().filter(|it| it["name"] == "fetch" && it["enabled"] == true);
    enabled.map(|it| format!("fetch@{}", text(&it["origin"]))).collect()
}

#[test]
fn a_name_that_two_have_means_the_enabled_one_and_is_never_guessed() {
    let (world, mine) = two_fetches();
    for words in ["enable fetch", "config fetch size 2", "logs fetch"] {
        plugin(&world, words).fails_saying(&["say which", "fetch@bundled", &mine]);
    }
    assert_eq!(
        plugin(&world, "enable fetch@bundled").succeeds().stdout,
        "Enabled fetch@bundled.\n"
    );
    plugin(&world, &format!("enable {mine}")).fails_saying(&["bundled", "plugin disable fetch"]);
    assert_eq!(enabled_fetches(&world), ["fetch@bundled"]);
    assert_contains(plugin(&world, "disable fetch").succeeds().stdout, "Disabled fetch@bundled.");
    plugin(&world, &format!("enable {mine}")).succeeds();
    assert_eq!(enabled_fetches(&world), [mine]);
}

#[test]
fn each_route_acts_on_the_plugin_whose_identity_it_is_given() {
    let (world, mine) = two_fetches();
    let server = world.serve();
    let mine = format!("/api/plugins/{}", mine.replace('/', "%2F"));
    let bundled = "/api/plugins/fetch%40bundled";
    server.post(&format!("{bundled}/enable"), "").ok();
    assert_eq!(enabled_fetches(&world), ["fetch@bundled"]);

    let changes = json!({ "size": 2, "token": "sk-mine" });
    server.patch(&format!("{bundled}/settings"), &changes).fails(400);
    let changed = server.patch(&format!("{mine}/settings"), &changes).ok();
    assert_eq!(changed["settings"][0]["value"], 2);
    assert_eq!(server.get(&format!("{bundled}/settings")).ok()["secrets"], json!([]));

    world.write("mine.wasm", empty("fetch", "9.1", DECLARED));
    assert_eq!(server.post(&format!("{mine}/update"), "").ok()["version"], "9.1");
    assert_contains(server.post(&format!("{bundled}/remove"), "").fails(409), "not installed");
    server.post(&format!("{mine}/remove"), "").ok();
    assert_eq!(enabled_fetches(&world), ["fetch@bundled"]);
}

//! Calls between plugins.

use sideroom_test_support::connected::{act, install};
use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::{plugin, world};

/// A session in which `asker` may call the service of `helper`.
fn pair(world: &World, helpers_grants: &str) -> (Session, Server) {
    install(world, "asker", "calls = ['helper/act', 'helper/newer', 'absent/act']");
    install(world, "helper", helpers_grants);
    let server = world.serve();
    (server.session(), server)
}

#[track_caller]
fn via_helper(session: &Session, inner: Value) -> Response {
    act(session, "asker", json!(["call", "helper", "act", inner]))
}

#[test]
fn consent_names_whom_a_plugin_calls_and_what_it_offers() {
    let world = world();
    let file = connected::write(&world, "asker", "calls = ['helper/act', '*/saved']");
    let asked = plugin(&world, &format!("install {file}")).to_string();
    for part in ["call `act` of the plugin helper", "call `saved` of any plugin", "calls to `act`"]
    {
        assert_contains(&asked, part);
    }
    let file = connected::write(&world, "asker", "calls = ['helper']");
    plugin(&world, &format!("install {file}")).fails_saying(&["plugin/service"]);
}

#[test]
fn a_service_knows_its_caller_and_is_reached_only_as_declared() {
    let world = world();
    let (session, _server) = pair(&world, "");
    let caller = via_helper(&session, json!(["caller"])).ok();
    assert_eq!(caller, json!({ "plugin": "asker", "session": session.id }));

    let call = |from, to, service| act(&session, from, json!(["call", to, service, ["caller"]]));
    assert_contains(call("helper", "asker", "act").fails(403), "\"asker/act\" under `calls`");
    assert_contains(call("asker", "helper", "other").fails(403), "\"helper/other\"");
    assert_contains(
        act(&session, "asker", json!(["broadcast", "act", []])).fails(403),
        "\"*/act\"",
    );
    assert_contains(call("asker", "helper", "newer").fails(404), "no service `newer`");
    assert_contains(call("asker", "absent", "act").fails(404), "install it");
    plugin(&world, "disable helper").succeeds();
    assert_contains(call("asker", "helper", "act").fails(404), "enable it");
}

#[test]
fn each_side_keeps_its_own_grants() {
    let (world, site) = (world(), Site::echoing());
    let (session, _server) = pair(&world, &format!("http.hosts = [{:?}]", site.host));
    let get = json!(["get", site.url("/")]);
    assert_eq!(via_helper(&session, get.clone()).ok()["status"], 200);
    assert_contains(act(&session, "asker", get).fails(403), "the plugin asker may not");
    let onward = json!(["call", "absent", "act", []]);
    assert_contains(via_helper(&session, onward).fails(403), "the plugin helper may not");
}

#[test]
fn a_service_that_fails_traps_spins_or_floods_costs_its_caller_only_an_error() {
    let world = world();
    world.configure("[limits]\nplugin_call_ms = 2000\nmessage_bytes = 10000");
    let (session, _server) = pair(&world, "");
    for (inner, status, said) in [
        (json!(["fail", "not now"]), 409, "helper/act failed: not now"),
        (json!(["panic"]), 500, "the plugin helper 0.1.0 crashed"),
        (json!(["spin"]), 504, "the plugin helper 0.1.0 took too long"),
        (json!(["flood", 10_000]), 500, "message_bytes"),
        (json!(["garble"]), 500, "its answer is not JSON"),
    ] {
        assert_contains(via_helper(&session, inner).fails(status), said);
    }
    let garbled = act(&session, "asker", json!(["call-with-text", "helper", "act", "{"]));
    assert_contains(garbled.fails(400), "the argument is not JSON");
    assert_eq!(via_helper(&session, json!(["flood", 2])).ok(), "xx");
}

#[test]
fn a_service_that_a_guard_calls_cannot_keep_the_turn_waiting_for_the_user() {
    let world = world().echoing();
    let (session, _server) = pair(&world, "");
    let content = json!(["call", "helper", "act", ["confirm", "Sure?"]]).to_string();
    let result = use_tool(&world, &session, "write", json!({ "path": "a", "content": content }));
    assert_contains(result.error(), "cannot wait for the user");
}

#[test]
fn a_broadcast_reaches_each_plugin_that_offers_the_service_past_one_that_fails() {
    let (world, site) = (world(), Site::echoing());
    install(&world, "asker", "calls = ['*/act', '*/unheard']");
    install(&world, "helper", &format!("http.hosts = [{:?}]", site.host));
    let server = world.serve();
    let broadcast = |service| {
        act(&server.session(), "asker", json!(["broadcast", service, ["get", site.url("/")]])).ok()
    };
    let deliveries = broadcast("act");
    assert_eq!(column(&deliveries, "plugin"), ["asker", "helper"]);
    assert_contains(text(&deliveries[0]["problem"]), "[http]");
    assert_eq!(deliveries[1]["answer"]["status"], 200);
    assert_eq!(broadcast("unheard"), json!([]));
}

#[test]
fn calls_that_breed_calls_come_to_an_end() {
    let world = world();
    for name in ["asker", "helper"] {
        install(&world, name, "calls = ['*/act']");
    }
    let server = world.serve();
    let session = server.session();
    let deep = act(&session, "asker", json!(["call-forever", "helper", "act"]));
    assert_contains(deep.fails(429), "nested_calls");
    let wide = act(&session, "asker", json!(["broadcast-forever", "act"]));
    assert_contains(wide.fails(429), "1000 calls");
    let caller = act(&session, "asker", json!(["call", "helper", "act", ["caller"]])).ok();
    assert_eq!(caller["plugin"], "asker");
}

//! What the host allows, and how it takes servers that fail or depart from the standard.

use std::sync::Mutex;

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use super::browser::{address_in, request, resolve};
use super::{account, act, start_login, token_file, tokens};
use crate::{plugin, world};

/// Answers each request for a token with the next of these, always with the status 200.
fn token_server(answers: &[Value]) -> Site {
    let answers = Mutex::new(Vec::from_iter(answers.iter().rev().map(Value::to_string)));
    Site::start(move |visit| {
        let answer = answers.lock().unwrap().pop().unwrap_or_default();
        visit.reply(200, "content-type: application/json\r\n", answer.as_bytes());
    })
}

fn issued(access: &str, seconds: u32) -> Value {
    json!({ "access_token": access, "token_type": "bearer", "expires_in": seconds })
}

fn with_refresh(mut issued: Value) -> Value {
    issued["refresh_token"] = json!("refresh-token");
    issued
}

/// Where the server would send the browser back to, with the right state and no code yet.
fn way_back(prompt: &str) -> String {
    let entrance = address_in(prompt);
    let sent = request(entrance, "", None);
    let page = sent.headers["location"].to_str().unwrap();
    let state = page.split(['?', '&']).find(|field| field.starts_with("state=")).unwrap();
    resolve(entrance, &format!("/callback?{state}"))
}

fn log_in(world: &World) {
    let (prompt, login) = start_login(world, &[]);
    request(&format!("{}&code=1", way_back(&prompt)), "", None);
    login.wait().succeeds();
}

#[test]
fn consent_names_the_server_the_scopes_and_the_hosts_and_a_wrong_table_says_its_fix() {
    let (world, sound) = (world(), account("localhost:1", &["api.test"]));
    let install = |table: &str| {
        plugin(&world, &format!("install {}", connected::write(&world, "client", table)))
    };
    assert_contains(
        install(&sound).to_string(),
        "sign in at localhost:1 for `openid offline_access`, and act as you at api.test",
    );
    for (table, fix) in [
        (sound.replace("localhost:1/token", "id.test/token"), "must start with https://"),
        (sound.replace("prompt", "redirect_uri"), "`redirect_uri`"),
        (sound.replace("1/auth'", "1/auth?response_type=token'"), "`response_type`"),
        (format!("{sound}redirect-url = 'https://id.test/back'"), "http://127.0.0.1"),
        (sound.replace("'openid', '", "'openid "), "each on its own"),
    ] {
        install(&table).fails_saying(&["[oauth.cloud]", fix]);
    }
    plugin(&world, "login aside").fails_saying(&["has no account"]);
}

#[test]
fn only_the_awaited_state_ends_a_sign_in_and_a_refusal_is_told() {
    let (world, server) = (world(), token_server(&[]));
    connected::install(&world, "client", &account(&server.host, &["api.test"]));
    let (prompt, login) = start_login(&world, &[]);
    let way_back = way_back(&prompt);
    assert_eq!(request(&format!("{way_back}x&code=1"), "", None).status, 404);
    request(&format!("{way_back}&error=access_denied"), "", None);
    login.wait().fails_saying(&["refused: access_denied"]);
    assert_eq!(server.seen().len(), 0);
}

#[test]
fn a_due_token_is_renewed_first_and_a_failure_of_the_server_signs_nobody_out() {
    let unreadable = json!({ "access_token": "leaked" });
    let revoked = json!({ "error": "invalid_grant" });
    let answers = [with_refresh(issued("first", 0)), unreadable, issued("second", 0), revoked];
    let (world, tokens_from, api) = (world(), token_server(&answers), Site::echoing());
    connected::install(&world, "client", &account(&tokens_from.host, &[&api.host]));
    log_in(&world);
    let server = world.serve();
    let (session, get) = (server.session(), json!(["get", api.url("/")]));
    let failure = act(&session, get.clone()).fails(500);
    assert_contains(&failure, "could not be renewed");
    assert_lacks(failure, "leaked");

    act(&session, get.clone()).ok();
    assert_contains(&api.seen()[0], "Bearer second");
    assert_eq!(tokens(&world), ["second", "refresh-token"]);
    act(&session, get).ok();
    assert_lacks(&api.seen()[1], "authorization");
    assert_eq!(act(&session, json!(["is-signed-in", "cloud"])).ok(), false);
}

#[test]
fn a_refused_token_that_cannot_be_renewed_is_kept_until_it_has_expired() {
    let tokens_from = token_server(&[issued("lasting", 3600), issued("expired", 0)]);
    let (world, api) = (world(), Site::start(|visit| visit.reply(401, "", b"")));
    connected::install(&world, "client", &account(&tokens_from.host, &[&api.host]));
    let server = world.serve();
    let session = server.session();
    for is_kept in [true, false] {
        log_in(&world);
        let refusal = act(&session, json!(["get", api.url("/")])).fails(403);
        assert_contains(refusal, "sideroom plugin login client cloud");
        assert_eq!(act(&session, json!(["is-signed-in", "cloud"])).ok(), is_kept);
    }
}

#[test]
fn a_token_reaches_no_other_host_server_plugin_or_tool() {
    let (world, api, other) = (world().echoing(), Site::echoing(), Site::echoing());
    let tokens_from = token_server(&[with_refresh(issued("the-token", 3600))]);
    let table = account(&tokens_from.host, &[&api.host]).replacen(
        "hosts = [",
        &format!("hosts = [{:?}, ", other.host),
        1,
    );
    connected::install(&world, "client", &table);
    connected::install(&world, "twin", &table);
    log_in(&world);
    let server = world.serve();
    let session = server.session_with(json!({ "mode": "full-access" }));
    act(&session, json!(["get", api.url(&format!("/keep/{}", other.url("/")))])).ok();
    assert_contains(&api.seen()[0], "Bearer the-token");
    assert_lacks(&other.seen()[0], "the-token");
    connected::act(&session, "twin", json!(["get", api.url("/")])).ok();
    assert_lacks(&api.seen()[1], "the-token");
    let read = use_tool(&world, &session, "read", json!({ "path": token_file(&world) }));
    assert_lacks(read.error(), "the-token");

    connected::install(&world, "client", &table.replace("/token", "/elsewhere"));
    assert_eq!(act(&session, json!(["is-signed-in", "cloud"])).ok(), false);
}

#[test]
fn only_the_user_causes_a_sign_in_and_can_give_it_up() {
    let (world, tokens_from) = (world().echoing(), token_server(&[]));
    let table = account(&tokens_from.host, &["api.test"]);
    connected::install(&world, "client", &format!("calls = ['client/act']\n{table}"));
    let server = world.serve();
    let session = server.session();
    assert_contains(act(&session, json!(["sign-in", "other"])).fails(403), "[oauth.other]");
    for change in [json!(["sign-in", "cloud"]), json!(["sign-out", "cloud"])] {
        let by_guard = json!({ "path": "a", "content": change.to_string() });
        assert_contains(use_tool(&world, &session, "write", by_guard).error(), "of the user's");
        assert_contains(
            act(&session, json!(["call", "client", "act", change])).fails(403),
            "of the user's",
        );
    }

    std::thread::scope(|threads| {
        let signed_in = threads.spawn(|| act(&session, json!(["sign-in", "cloud"])).ok());
        decide(&session, &session.wait_for_approval(), json!({ "allow": true, "text": "Give up" }))
            .ok();
        assert_eq!(signed_in.join().unwrap(), false);
    });
    assert_eq!(world.run(&[r#"/client ["sign-in", "cloud"]"#]).succeeds().stdout, "Got false\n");
}

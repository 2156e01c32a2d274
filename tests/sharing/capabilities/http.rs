use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use sideroom_test_support::*;

use super::Rig;
use crate::settings::pipe_secret;
use crate::world;

#[test]
fn a_request_and_each_of_its_redirects_goes_only_to_a_granted_host() {
    let [first, second, ungranted] = [(); 3].map(|()| Site::echoing());
    let rig = Rig::new(&[], &format!("[http]\nhosts = {:?}", [&first.host, &second.host]));
    let post = |url: &str| {
        let headers = json!({ "authorization": "own-key", "host": "elsewhere.example" });
        let request = json!({ "method": "POST", "text": "payload", "headers": headers });
        rig.call_with("", "fetch", url, request)
    };
    let echo = text(&post(&first.url("/a")).ok()["body"]);
    for part in ["POST /a", "own-key", "payload", &format!("host: {}", first.host)] {
        assert_contains(&echo, part);
    }

    let moved = post(&first.url(&format!("/to/{}", second.url("/b")))).ok();
    assert_eq!(moved["url"], second.url("/b"));
    assert_contains(text(&moved["body"]), "GET /b");
    assert_lacks(text(&moved["body"]), "own-key");
    assert_contains(text(&post(&first.url("/keep//c")).ok()["body"]), "payload");

    assert_contains(post(&ungranted.url("/")).fails(403), &ungranted.host);
    assert_contains(
        post(&first.url(&format!("/keep/{}", ungranted.url("/")))).fails(403),
        &ungranted.host,
    );
    assert!(ungranted.seen().is_empty());
    post(&first.url("/to/file:///none")).fails(400);
    post(&first.url(&"/to/".repeat(12))).fails(429);
    for session in [rig.in_mode("read-only"), rig.ephemeral()] {
        assert_eq!(rig.call(&session, "fetch", &first.url("/")).ok()["status"], 200);
    }
}

/// Fetches, and answers the one approval that this raises.
fn fetch_and_answer(rig: &Rig, url: &str, asked_about: &Site, answer: &str) -> Response {
    thread::scope(|scope| {
        let fetching = scope.spawn(|| rig.call(&rig.session, "fetch", url));
        let approval = rig.server.attach(&rig.session).wait_for_approval();
        assert_eq!(approval["title"], format!("Connect to {}", asked_about.host));
        rig.server.post(&format!("/api/approvals/{}", text(&approval["id"])), answer).ok();
        fetching.join().unwrap()
    })
}

#[test]
fn the_user_is_asked_about_each_host() {
    let [first, second] = [(); 2].map(|()| Site::echoing());
    let rig = Rig::new(&[], "[http]\nask = true");
    rig.call("", "fetch", &first.url("/")).fails(403);
    fetch_and_answer(&rig, &first.url("/"), &first, r#"{"allow": false}"#).fails(403);
    assert!(first.seen().is_empty());
    fetch_and_answer(&rig, &first.url("/"), &first, r#"{"allow": true}"#).ok();
    fetch_and_answer(&rig, &first.url("/"), &first, r#"{"allow": true, "remember": "session"}"#)
        .ok();
    for session in [rig.session.clone(), rig.ephemeral()] {
        rig.call(&session, "fetch", &first.url("/other")).ok();
    }
    let onward = first.url(&format!("/to/{}", second.url("/")));
    fetch_and_answer(&rig, &onward, &second, r#"{"allow": false}"#).fails(403);
    assert!(second.seen().is_empty());
}

#[test]
fn a_secret_goes_to_its_hosts_alone_and_never_to_the_plugin() {
    const SECRET: &str = "sk-for-one-host";
    let [owner, other] = [(); 2].map(|()| Site::echoing());
    let tables = format!(
        "[http]\nhosts = {:?}\n[secrets.token]\nhosts = [{:?}]\nheader = 'x-key'\nprefix = 'Key '",
        [&owner.host, &other.host],
        owner.host
    );
    let rig = Rig::new(&[], &tables);
    pipe_secret(&rig.world, "capabilities", "token", SECRET);
    let echo = rig.call("", "fetch", &owner.url("/")).ok();
    assert_contains(&owner.seen()[0], format!("x-key: Key {SECRET}\r\n"));
    assert_contains(text(&echo["body"]), "x-key: Key [secret]");
    assert_lacks(echo.to_string(), SECRET);

    rig.call("", "fetch", &other.url("/")).ok();
    rig.call("", "fetch", &owner.url(&format!("/keep/{}", other.url("/")))).ok();
    assert_lacks(other.seen().concat(), "x-key");
    rig.call("", "setting", "token").fails(404);
}

#[test]
fn the_deadline_ends_a_response_that_drips_forever() {
    let (hung_up, noticed) = channel();
    let site = Site::start(move |visit| {
        visit.begin(200, "");
        while visit.send(b".") {
            thread::sleep(Duration::from_millis(20));
        }
        hung_up.send(()).unwrap();
    });
    let world = world();
    world.configure("[limits]\nplugin_call_ms = 3000");
    let rig = Rig::within(world, &[], &format!("[http]\nhosts = [{:?}]", site.host));
    assert_contains(rig.call("", "fetch", &site.url("/")).fails(504), "plugin_call_ms");
    noticed.recv_timeout(PATIENCE).unwrap();
    rig.call("", "log", "still answers").ok();
}

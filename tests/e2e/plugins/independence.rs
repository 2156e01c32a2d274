//! The host does not know its guests, so one that is disabled leaves nothing behind.

use std::fs;

use sideroom_test_support::*;

use super::*;

#[test]
fn no_code_of_the_host_or_the_page_names_a_guest() {
    // The bare word "aside" is also English, and HTML.
    let names = ["sidechat", "multifolder", "\"aside\"", "\"/aside", "aside/"];
    let (mut paths, mut read) = (vec![in_checkout("host")], 0);
    while let Some(path) = paths.pop() {
        if path.is_dir() && !["tests", "node_modules"].iter().any(|it| path.ends_with(it)) {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs" || it == "ts" || it == "tsx") {
            let code = fs::read_to_string(&path).unwrap().to_lowercase().replace(['-', '_'], "");
            assert_eq!(names.iter().find(|name| code.contains(*name)), None, "{}", path.display());
            read += 1;
        }
    }
    assert!(read > 100, "only {read} files were found");
}

#[test]
fn a_disabled_guests_commands_prompt_text_and_roots_are_gone_until_it_is_enabled() {
    let world = echoing();
    let second = world.folder("second");
    world.run(&["Hi", &format!("/multi-folder add {}", second.display())]).succeeds();
    world.sideroom(&["plugin", "disable", "multi-folder"]).succeeds();
    let plugins = world.sideroom(&["plugin", "list", "--json"]).json();
    assert_eq!(named(&plugins, "multi-folder")["enabled"], false);
    world.run(&["/multi-folder"]).fails_saying(&["sideroom plugin enable multi-folder"]);
    let can_write = || {
        world.model.push(Reply::call("write", writing("../second/a.txt")));
        world.run(&["--continue", "Write there"]).succeeds();
        second.join("a.txt").exists()
    };
    assert!(!can_write());
    assert_lacks(last_request(&world).json().to_string(), "secondary folders");

    world.sideroom(&["plugin", "enable", "multi-folder"]).succeeds();
    assert!(can_write());
    assert_contains(&last_request(&world).system, utf8(&second));
}

#[test]
fn a_running_server_follows_a_guest_that_another_process_disables() {
    let (world, server, session) = with(&[], "");
    let offered = || {
        let views = server.post("/api/views", json!({ "session": session.id }));
        [server.get("/api/commands"), server.get("/api/openapi.json"), views].map(|it| it.body)
    };
    let traces = ["side-close", "/api/chat/slots", "Side Chat"];
    offered().iter().zip(traces).for_each(|(offer, trace)| assert_contains(offer, trace));
    world.sideroom(&["plugin", "disable", "side-chat"]).succeeds();
    offered().iter().zip(traces).for_each(|(offer, trace)| assert_lacks(offer, trace));
    let open = format!("/api/chat/slots/{}/side/open", session.id);
    server.post(&open, "").fails(404);
    assert_eq!(session.send("/side Why?").code(), "plugin-disabled");
    assert_eq!(server.remote("side/open", "{}").code(), "plugin-disabled");
    server.post("/api/plugins/side-chat/enable", "").ok();
    server.post(&open, "").ok();
}

#[test]
fn with_the_bundled_guests_disabled_a_client_is_offered_nothing_of_theirs() {
    let (_world, server, session) = with(&[], "");
    session.ask("Hi");
    for name in ["aside", "side-chat", "multi-folder"] {
        let views = || server.post("/api/views", json!({ "session": session.id }));
        let offers = || [server.get("/api/commands"), views()].map(|it| it.ok().to_string());
        offers().iter().for_each(|offer| assert_contains(offer, name));
        server.post(&format!("/api/plugins/{name}/disable"), "").ok();
        offers().iter().for_each(|offer| assert_lacks(offer, name));
    }
    for remote in ["aside/list", "multiFolder/list"] {
        assert_eq!(server.remote(remote, "{}").code(), "plugin-disabled");
    }
}

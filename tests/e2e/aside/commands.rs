use sideroom_test_support::*;

use super::*;

#[test]
fn a_quote_is_anchored_in_the_newest_message_that_holds_it() {
    let world = echoing();
    let (server, parent) = parent_of(&world);
    world.model.push(Reply::text("Use **the `cache`** here."));
    parent.ask("the cache, older");
    parent.ask("unrelated");
    parent.command("/aside \"the cache\" Which one?");
    let record = &records(&parent)[0];
    assert_eq!(record["anchor"]["exact"], "the cache");
    assert_eq!(record["anchor"]["messageId"], parent.state()["messages"][3]["id"]);
    let aside = server.attach(&text(&record["subSessionId"]));
    aside.wait_until_idle();
    assert_eq!(aside.texts("assistant").pop().unwrap(), "re: Which one?");
}

#[test]
fn a_quote_is_found_pages_back_in_a_long_session() {
    let world = echoing();
    let (_server, parent) = parent_of(&world);
    let first_answer = parent.state()["messages"][1]["id"].take();
    (0..30).for_each(|_| drop(parent.ask("unrelated")));
    parent.command("/aside \"main task\" Which?");
    assert_eq!(records(&parent)[0]["anchor"]["messageId"], first_answer);
}

#[test]
fn asking_about_the_same_quote_goes_on_in_its_aside_in_a_later_process() {
    let world = echoing();
    let first = world.run(&["a lighthouse", "/aside \"lighthouse\" Where?"]).succeeds();
    assert_eq!(first.stdout, "re: a lighthouse\nre: Where?\n");
    let second = world.run(&["--continue", "/aside “lighthouse” How tall?", "/asides"]).succeeds();
    assert_eq!(second.session(), first.session());
    assert!(last_request(&world).mentions("re: Where?"));
    assert_eq!(second.stdout.matches("\"lighthouse\"").count(), 1, "{second}");
}

#[test]
fn a_malformed_line_or_an_unknown_quote_creates_nothing() {
    let world = echoing();
    let (_server, parent) = parent_of(&world);
    for line in ["/aside", "/aside main Why?", "/aside \"main\"", "/aside \"main Why?"] {
        assert_contains(parent.send(line).fails(400), "/aside \"QUOTE\" QUESTION");
    }
    assert_contains(parent.send("/aside \"absent\" Why?").fails(404), "absent");
    assert_contains(parent.command("/asides"), "No asides");
}

#[test]
fn an_aside_can_be_sent_promoted_and_deleted_by_command() {
    let world = echoing();
    let (server, parent) = parent_of(&world);
    parent.send("/aside-send").fails(404);
    let aside = parent.aside("main");
    aside.ask("Why?");
    parent.command("/aside-send");
    parent.ask("go on");
    assert!(last_request(&world).mentions("re: Why?"));
    parent.command("/aside-promote");
    assert_eq!(session_ids(&server).len(), 2);
    parent.send("/aside-delete").fails(400);
    parent.command(&format!("/aside-delete {}", aside.id));
    assert_eq!(records(&parent), json!([]));
}

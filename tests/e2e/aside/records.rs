use sideroom_test_support::*;

use super::*;

#[test]
fn a_record_is_durable_once_returned_and_the_model_never_reads_its_anchor() {
    let world = echoing();
    let (server, parent) = parent_of(&world);
    let anchor = json!({
        "messageId": parent.state()["messages"][1]["id"],
        "exact": "😀 \"雪\"\nmain",
        "prefix": "the prefix",
        "suffix": null,
        "occurrence": 2,
        "startOffset": 7,
    });
    let record = create(&parent, anchor.clone()).ok()["record"].take();
    let (id, at) = (text(&record["subSessionId"]), record["createdAt"].as_u64().unwrap());
    let expected = json!({
        "schemaVersion": 1,
        "parentSessionId": parent.id,
        "subSessionId": id,
        "anchor": anchor,
        "createdAt": at,
        "updatedAt": at,
    });
    assert_eq!(record, expected);
    assert_eq!(world.model.request_count(), 1);
    server.kill();

    let server = world.serve();
    let parent = server.attach(&parent.id);
    assert_eq!(records(&parent), json!([record]));
    assert_eq!(create(&parent, anchor).ok()["record"], record);
    assert_eq!(session_ids(&server), [parent.id]);
    server.attach(&id).ask("Why?");
    assert!(last_request(&world).mentions("😀 \"雪\"\nmain"));
    assert_lacks(last_request(&world).json().to_string(), "the prefix");
}

#[test]
fn concurrent_calls_with_one_anchor_give_one_aside_across_processes() {
    let world = echoing();
    let (_server, parent) = parent_of(&world);
    let second = world.serve();
    let parents = [parent.clone(), second.attach(&parent.id)];
    let ids = at_once(8, |index| parents[index % 2].aside("main").id);
    assert_eq!(ids, vec![ids[0].clone(); 8]);
    let spelled_out = json!({ "suffix": null, "exact": "main" });
    assert_eq!(create(&parent, spelled_out).ok()["record"]["subSessionId"], ids[0]);
    create(&parent, json!({ "exact": "main", "occurrence": 2 })).ok();
    assert_eq!(items(&records(&parent)).len(), 2);
    assert_ne!(second.session().aside("main").id, ids[0]);
}

#[test]
fn the_list_is_last_active_first() {
    let world = echoing();
    let (_server, parent) = parent_of(&world);
    let [a, b, c] = ["a", "b", "c"].map(|passage| parent.aside(passage));
    [&c, &a, &b].iter().for_each(|aside| drop(aside.ask("Why?")));
    assert_eq!(column(&records(&parent), "subSessionId"), [b.id, a.id, c.id]);
}

#[test]
fn a_damaged_aside_is_skipped_with_a_notice_and_can_be_deleted() {
    let world = echoing();
    let (server, parent) = parent_of(&world);
    let (damaged, sound) = (parent.aside("to damage"), parent.aside("sound"));
    server.stop();
    // On its way out, this folds the write-ahead log into the database.
    world.sideroom(&["session", "list"]).succeeds();
    let database = world.home.join("sideroom.db");
    let mut bytes = std::fs::read(&database).unwrap();
    // The key has the same text, and an index. Only the data comes right after it.
    let seam = br#"null}{"messageId":null,"exact":"to damage""#;
    let at = bytes.windows(seam.len()).position(|window| window == seam).unwrap();
    bytes[at + "null}".len()] = b'!';
    std::fs::write(database, bytes).unwrap();

    let server = world.serve();
    let (mut events, parent) = (server.events(), server.attach(&parent.id));
    assert_eq!(column(&records(&parent), "subSessionId"), [sound.id]);
    assert_contains(text(&events.wait_for("host.notice")["text"]), &damaged.id);
    act_on(&parent, "delete", &damaged.id).ok();
}

#[test]
fn delete_frees_the_anchor_and_reaches_only_the_parents_own_asides() {
    let world = echoing();
    let (server, parent) = parent_of(&world);
    let (aside, other) = (parent.aside("main"), server.session());
    aside.ask("a regretted question");
    act_on(&other, "delete", &aside.id).fails(404);
    act_on(&parent, "delete", &other.id).fails(404);
    act_on(&parent, "delete", &parent.id).fails(404);
    act_on(&parent, "delete", &aside.id).ok();
    act_on(&parent, "delete", &aside.id).fails(404);
    assert_eq!(records(&parent), json!([]));
    assert!(world.files_holding("a regretted question").is_empty());
    assert_ne!(parent.aside("main").id, aside.id);
}

#[test]
fn an_unknown_parent_or_a_malformed_anchor_creates_nothing() {
    let world = echoing();
    let (server, parent) = parent_of(&world);
    for method in ["aside/create", "aside/list"] {
        let body = json!({ "parentSessionId": "unknown", "anchor": { "exact": "a" } });
        let refusal = server.remote(method, body);
        assert_eq!((refusal.status, refusal.code().as_str()), (404, "parent-not-found"));
        server.remote(method, "{}").fails(400);
    }
    for anchor in [
        json!(null),
        json!("main"),
        json!({}),
        json!({ "exact": " " }),
        json!({ "exact": "main", "occurrence": 0 }),
        json!({ "exact": "main", "startOffset": -1 }),
    ] {
        create(&parent, anchor).fails(400);
    }
    assert_eq!(records(&parent), json!([]));
}

#[test]
fn past_the_limit_on_forks_an_existing_aside_still_opens() {
    let world = echoing();
    world.configure("[limits]\nforks_per_session = 2");
    let (_server, parent) = parent_of(&world);
    let [first, _] = ["a", "b"].map(|passage| parent.aside(passage));
    assert_contains(create(&parent, json!({ "exact": "c" })).fails(429), "forks_per_session");
    assert_eq!(parent.aside("a").id, first.id);
}

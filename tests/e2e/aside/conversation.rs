//! What an aside inherits, and what it may do.

use sideroom_test_support::*;

use super::*;

#[test]
fn it_forks_the_completed_turns_with_the_model_and_effort_of_an_unloaded_parent() {
    for format in Format::ALL {
        let world = echoing().speaking(format);
        let model = format!("{}/special", format.provider());
        let id = world.run(&["--model", &model, "--effort", "low", "done"]).succeeds().session();
        let before = last_request(&world);
        let server = world.serve();
        let parent = server.attach(&id);
        let cold = parent.aside("the passage");
        let _gate = hold_answer(&world, || parent.send("still running").ok());
        for aside in [cold, parent.aside("the passage too")] {
            aside.ask("Why?");
            let request = last_request(&world);
            assert!(request.extends(&before) && !request.mentions("still running"));
            assert_eq!((&*request.model, request.effort.as_deref()), ("special", Some("low")));
            let [.., passage, question] = request.texts(Role::User)[..] else {
                panic!("{request}")
            };
            assert!(passage.contains("the passage") && question == "Why?");
        }
    }
}

#[test]
fn with_no_completed_turn_it_starts_empty() {
    let world = echoing();
    let server = world.serve();
    let parent = server.session();
    let _gate = hold_answer(&world, || parent.send("still running").ok());
    parent.aside("the passage").ask("Why?");
    let request = last_request(&world);
    assert!(request.mentions("the passage") && !request.mentions("still running"));
}

#[test]
fn each_aside_can_have_its_own_model() {
    let world = echoing();
    let (server, parent) = parent_of(&world);
    let create = |model| {
        let body =
            json!({ "parentSessionId": parent.id, "anchor": { "exact": "a" }, "model": model });
        server.remote("aside/create", body)
    };
    create("nobody/m").fails(400);
    let aside = server.attach(&text(&create("anthropic/own").ok()["record"]["subSessionId"]));
    let model_of = |session: &Session| {
        session.ask("Which?");
        last_request(&world).model.clone()
    };
    assert_eq!(model_of(&aside), "own");
    server.patch(&aside.path(""), json!({ "model": "openai/changed" })).ok();
    assert_eq!([&aside, &parent].map(model_of), ["changed", "mock"]);
}

#[test]
fn it_reads_and_cannot_write_by_any_tool_also_after_a_restart() {
    let world = echoing().with_plugin(fixture("probe"));
    world.configure("sandbox = \"full-access\"").write("a.txt", "original\n");
    let (server, parent) = parent_of(&world);
    let check = |server: &Server, id: &str| {
        let aside = server.attach(id);
        let call = |name, arguments| use_tool(&world, &aside, name, arguments);
        assert_contains(call("read", json!({ "path": "a.txt" })).ok(), "original");
        assert_contains(call("grep", json!({ "pattern": "orig" })).ok(), "a.txt");
        assert_contains(call("glob", json!({ "pattern": "*.txt" })).ok(), "a.txt");
        call("write", writing("a.txt")).error();
        call("edit", json!({ "path": "a.txt", "old_text": "orig", "new_text": "x" })).error();
        call("bash", json!({ "command": "echo x > a.txt" })).error();
        for access in ["write", "network", "unconfined"] {
            let asking =
                json!({ "command": "echo x > a.txt", "access": access, "reason": "please" });
            assert_contains(call("bash", asking).error(), "never ask");
        }
        let job = call("bash", json!({ "command": "true", "background": true }));
        assert_contains(job.error(), "background");
        let through_a_plugin = json!({ "act": format!("call write {}", writing("a.txt")) });
        assert_contains(call("probe", through_a_plugin).ok(), "never ask");
        call("probe", json!({ "act": "fork" })).error();
        server.patch(&aside.path(""), json!({ "mode": "workspace-write" })).fails(403);
        assert_eq!(world.read("a.txt").unwrap(), "original\n");
    };
    let id = parent.aside("main").id;
    check(&server, &id);
    server.kill();
    check(&world.serve(), &id);
    world.run(&["--session", &id, "--sandbox", "full-access", "Hi"]).fails_saying(&["promote"]);
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn its_confined_shell_works() {
    let world = confined();
    world.write("a.txt", "original\n");
    let (_server, parent) = parent_of(&world);
    let sorted = bash(&world, &parent.aside("main"), "sort a.txt > $TMPDIR/b; cat $TMPDIR/b");
    assert_contains(sorted.ok(), "original");
}

#[test]
fn its_last_answer_can_be_sent_to_the_parent_as_a_notice() {
    let world = echoing();
    let (_server, parent) = parent_of(&world);
    let aside = parent.aside("the passage");
    act_on(&parent, "send", &aside.id).fails(409);
    aside.ask("an aside question");
    parent.ask("before");
    assert!(!last_request(&world).mentions("an aside question"));
    act_on(&parent, "send", &aside.id).ok();
    parent.ask("after");
    let [notice] = &parent.texts("notice")[..] else { panic!("expected one notice") };
    for part in ["plugin aside", "the passage", "re: an aside question"] {
        assert_contains(notice, part);
    }
    assert!(last_request(&world).mentions(notice));
}

#[test]
fn promoting_gives_a_full_session_and_changes_neither_parent_nor_aside() {
    let world = echoing();
    let (server, parent) = parent_of(&world);
    let aside = parent.aside("the passage");
    aside.ask("Why?");
    assert!(last_request(&world).mentions("every change is refused"));
    let logs = || [&parent, &aside].map(|session| server.get(&session.path("/export")).ok());
    let before = logs();
    let promoted = server.attach(&text(&act_on(&parent, "promote", &aside.id).ok()["sessionId"]));
    assert_eq!((logs(), world.model.request_count()), (before, 2));
    assert!(session_ids(&server).contains(&promoted.id));

    write(&world, &promoted, "a.txt").ok();
    let request = last_request(&world);
    assert!(request.mentions("the passage") && request.mentions("re: Why?"));
    assert!(!request.mentions("every change is refused"));
    write(&world, &aside, "b.txt").error();
}

//! What the model is told.

use sideroom_test_support::*;

use super::*;

const NOTICE: &str = "[Notice from the plugin multi-folder]";

#[test]
fn the_prompt_section_appears_at_order_160_only_where_there_are_folders() {
    let world = echoing().with_plugin(fixture("probe"));
    let (server, second) = (world.serve(), world.folder("second"));
    let session = server.session();
    let system = |session: &Session| {
        session.ask("Hi");
        last_request(&world).system.clone()
    };
    session.command("/probe on prompt say 161 AFTER\n159 BEFORE");
    let without = system(&session);
    assert_contains(&without, "BEFORE\n\nAFTER");
    change(&session, "add", &second);
    let with = system(&session);
    assert_contains(
        with.split_once("BEFORE").unwrap().1.split_once("AFTER").unwrap().0,
        utf8(&second),
    );
    assert_contains(server.get(&session.path("/export")).body, "multi-folder:secondary-dirs");
    let elsewhere = server.session_with(json!({ "workspace": world.folder("other") }));
    assert_lacks(system(&elsewhere), utf8(&second));
    change(&session, "remove", &second);
    assert_eq!(system(&session), without);
}

#[test]
fn real_changes_arm_one_notice_in_each_session_of_the_workspace() {
    let world = echoing();
    let (server, [a, b]) = (world.serve(), ["a", "b"].map(|name| world.folder(name)));
    let sessions = [server.session(), server.session()];
    let elsewhere = server.session_with(json!({ "workspace": world.folder("other") }));
    sessions.iter().for_each(|session| drop(session.ask("Hi")));
    change(&sessions[0], "add", &a);
    remote(&world, &server, "add", json!({ "path": b })).ok();
    assert_eq!(world.model.request_count(), 2);
    for session in &sessions {
        session.ask("Again");
        let [notice] = &session.texts("notice")[..] else { panic!("expected one notice") };
        assert!(
            notice.starts_with(NOTICE) && notice.contains(utf8(&a)) && notice.contains(utf8(&b))
        );
    }

    assert_contains(change(&sessions[0], "add", &a), "Nothing changed");
    sessions[0].command("/multi-folder list");
    for (session, notices) in [(&sessions[0], 1), (&elsewhere, 0), (&server.session(), 0)] {
        session.ask("Once more");
        let request = last_request(&world);
        assert_eq!((request.count(NOTICE), request.count("/multi-folder")), (notices, 0));
    }
}

#[test]
fn a_turn_in_another_process_hears_of_a_change_before_its_next_step() {
    let (world, gate) = (echoing(), Gate::new());
    let second = world.folder("second");
    world.model.push(Reply::call("write", writing(second.join("a.txt"))).held_by(&gate));
    let running = world.spawn(&["run", "Write there"]);
    gate.wait_until_reached();
    remote(&world, &world.serve(), "add", json!({ "path": second })).ok();
    gate.open();
    running.wait().succeeds();
    assert!(second.join("a.txt").exists());
    let request = last_request(&world);
    assert!(request.count(NOTICE) == 1 && request.last().text.starts_with(NOTICE));
}

#[test]
fn a_fork_keeps_its_parents_bytes_and_is_told_of_a_change_once() {
    let world = echoing();
    let (server, second) = (world.serve(), world.folder("second"));
    let parent = server.session();
    parent.ask("Hi");
    let first = last_request(&world);
    let earlier = parent.aside("made before");
    change(&parent, "add", &second);
    for fork in [earlier, parent.aside("made after")] {
        fork.ask("one");
        fork.ask("two");
        let request = last_request(&world);
        assert!(request.extends(&first));
        assert_eq!(request.texts(Role::User).concat().matches(utf8(&second)).count(), 1);
    }
}

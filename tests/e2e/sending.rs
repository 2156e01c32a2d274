//! A send that is tried again, and a command of the user's that is stopped.

use sideroom_test_support::*;

use crate::common::*;

fn send_as(session: &Session, key: &str, text: &str) -> Response {
    session.client.post(&session.path("/messages"), json!({ "text": text, "key": key }))
}

#[test]
fn a_send_that_is_tried_again_counts_once_even_after_a_crash() {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    let mut started = Value::Null;
    let gate = hold_answer(&world, || started = send_as(&session, "one", "Hello").ok());
    let queued = at_once(4, |_| send_as(&session, "two", "Again").ok());
    assert!(queued.iter().all(|it| *it == queued[0]) && session.queue() == ["Again"]);
    gate.open();
    session.wait_until_idle();
    server.kill();

    let server = world.serve();
    let session = server.attach(&session.id);
    assert_eq!(send_as(&session, "one", "Hello").ok(), started);
    assert_eq!(send_as(&session, "two", "Again").ok(), queued[0]);
    assert_contains(send_as(&session, "two", "Something else").fails(409), "its own");
    assert_contains(send_as(&session, &"k".repeat(201), "Hello").fails(400), "200 bytes");
    send_as(&session, "three", "Hello").ok();
    session.wait_until_idle();
    assert_eq!(session.texts("user"), ["Hello", "Again", "Hello"]);
}

#[test]
fn a_command_that_is_tried_again_runs_once_even_if_it_failed() {
    let world = echoing();
    world.configure("sandbox = \"full-access\"");
    let server = world.serve();
    let session = server.session();
    let outputs = at_once(4, |_| send_as(&session, "one", "!echo ran >> log; cat log").ok());
    assert!(outputs.iter().all(|it| it["output"] == "ran"), "{outputs:?}");

    send_as(&session, "two", "/retry").fails(409);
    world.model.push(Reply::error(400, "No, thanks"));
    session.ask("Hello");
    send_as(&session, "two", "/retry").fails(409);
    send_as(&session, "three", "/retry").ok();
    session.wait_until_idle();
    assert_eq!(session.texts("assistant"), ["re: Hello"]);
}

#[test]
fn a_stop_ends_the_users_own_command_and_keeps_what_it_printed() {
    let world = echoing();
    world.configure("sandbox = \"full-access\"");
    shell(&world, "mkfifo alive");
    let server = world.serve();
    let session = server.session();
    let output = std::thread::scope(|threads| {
        let running =
            threads.spawn(|| session.command("!echo begun; sleep 600 > alive; touch survived"));
        let alive = open_pipe(&world, "alive");
        server.session().stop();
        assert!(!running.is_finished(), "another session's stop is no concern of it");
        session.stop();
        assert_closes(alive, "the command was stopped");
        running.join().unwrap()
    });
    assert!(output.contains("begun") && output.contains("Stopped"), "{output}");
    assert_eq!(world.read("survived"), None);
    session.ask("What happened?");
    assert!(last_request(&world).mentions(&output));
}

#[test]
fn a_stop_ends_a_plugins_command_and_takes_back_its_question() {
    let world = echoing().with_plugin(fixture("probe"));
    let server = world.serve();
    let session = server.session();
    std::thread::scope(|threads| {
        let running = threads.spawn(|| session.send("/probe confirm Sure?"));
        session.wait_for_approval();
        session.stop();
        assert_eq!(session.state()["approvals"], json!([]));
        assert_eq!(running.join().unwrap().fails(409), "/probe was stopped");
    });
}

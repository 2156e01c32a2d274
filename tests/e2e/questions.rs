//! A plugin's own questions to the user.

use sideroom_test_support::*;

use crate::common::*;

fn asking_world() -> World {
    echoing().with_plugin(fixture("probe"))
}

/// Runs a command while `meanwhile` deals with its question, and returns its output.
fn while_asked(session: &Session, line: &str, meanwhile: impl FnOnce(Value)) -> String {
    std::thread::scope(|threads| {
        let output = threads.spawn(|| session.command(line));
        meanwhile(session.wait_for_approval());
        output.join().unwrap()
    })
}

#[test]
fn each_form_takes_only_an_answer_that_fits_and_none_is_remembered() {
    let world = asking_world();
    let server = world.serve();
    let session = server.session();
    let yes = json!({ "allow": true, "remember": "workspace" });
    let saying = |text| json!({ "allow": true, "text": text });
    let no = json!({ "allow": false });
    for (act, unfit, answer, got) in [
        ("confirm Sure?", saying("yes"), &yes, "true"),
        ("confirm Sure?", saying("yes"), &no, "false"),
        ("choose Sure? tea milk", saying("coffee"), &saying("milk"), "Some(\"milk\")"),
        ("choose Sure? tea milk", yes.clone(), &no, "None"),
        ("input Sure?", yes.clone(), &saying("因为"), "Some(\"因为\")"),
    ] {
        let output = while_asked(&session, &format!("/probe {act}"), |request| {
            assert_eq!(request["title"], "The plugin probe asks");
            assert_eq!(request["shown"], json!({ "type": "question", "text": "Sure?" }));
            assert_contains(decide(&session, &request, unfit).fails(400), "this question takes");
            decide(&session, &request, answer.clone()).ok();
        });
        assert_eq!(output, format!("Got {got}"));
    }
}

#[test]
fn a_question_ends_with_its_turn_or_its_session() {
    let world = asking_world();
    let server = world.serve();
    let session = server.session();
    world.model.push(Reply::call("probe", json!({ "act": "confirm Sure?" })));
    session.send("Go").ok();
    session.wait_for_approval();
    session.stop();
    assert_eq!(server.get("/api/approvals").ok()["approvals"], json!([]));
    let output =
        while_asked(&session, "/probe input Why?", |_| _ = server.delete(&session.path("")).ok());
    assert_eq!(output, "Got None");
}

#[test]
fn with_nobody_to_ask_the_answer_is_no() {
    let output = asking_world().run(&["/probe confirm Sure?", "/probe input Why?"]).succeeds();
    assert_eq!(output.stdout, "Got false\nGot None\n");
}

#[test]
fn a_hook_cannot_ask_and_a_question_has_limits() {
    let world = asking_world();
    let server = world.serve();
    let session = server.session();
    assert_contains(session.send("/probe choose Which?").fails(400), "1 to 100 choices");
    let long = format!("/probe confirm {}", "?".repeat(40_000));
    assert_contains(session.send(&long).fails(413), "notice_bytes");
    session.command("/probe on before-tool confirm Sure?");
    assert_contains(write(&world, &session, "a.txt").error(), "cannot wait for the user");
}

#[test]
fn run_asks_each_form_on_a_terminal() {
    let acts = ["/probe confirm Sure?", "/probe choose Which? tea milk", "/probe input Why?"];
    let world = asking_world();
    let mut run = Terminal::start(world.command(&[&["run"], &acts[..]].concat()));
    run.sees("[N]o").send("Y").sees("Got true");
    run.sees("2. milk").send("2").sees("Got Some(\"milk\")");
    run.sees("Type your answer").send("Just So").sees("Got Some(\"Just So\")");
    assert!(run.ends().success());
}

//! A database that is damaged, cannot grow, is held by another program, or has seen a wrong clock.

use std::{fs, thread};

use sideroom_test_support::*;

use crate::common::*;

#[test]
fn a_damaged_database_is_named_and_left_as_it_is() {
    let world = echoing();
    world.run(&["Hi"]).succeeds();
    let database = world.home.join("sideroom.db");
    let whole = fs::read(&database).unwrap();
    for spared in [0, 4096] {
        let mut damaged = whole.clone();
        damaged[spared..].fill(b'x');
        fs::write(&database, &damaged).unwrap();
        world.run(&["--continue", "Again"]).fails_saying(&["sideroom.db", "damaged", "backup"]);
        assert!(fs::read(&database).unwrap() == damaged);
    }
    assert_eq!(world.model.request_count(), 1);
}

#[test]
fn on_a_full_disk_only_what_was_stored_is_acknowledged() {
    let world = echoing();
    // With the signal ignored, a write past the limit fails as it does on a full disk.
    let server = world.serve_after("trap '' XFSZ; ulimit -f 2048");
    let session = server.session();
    let _gate = hold_answer(&world, || session.send("first").ok());
    let mut acknowledged = Vec::new();
    let refusal = loop {
        let message = format!("{} {}", acknowledged.len(), "x".repeat(200_000));
        match session.send(&message) {
            stored if stored.status == 200 => acknowledged.push(message),
            refused => break refused.fails(500),
        }
    };
    assert_contains(&refusal, "sideroom.db");
    assert_contains(&refusal, "disk");
    assert!(!acknowledged.is_empty() && session.queue() == acknowledged);
    server.kill();

    let server = world.serve();
    assert!(server.attach(&session.id).queue() == acknowledged);
}

#[test]
fn doctor_finds_damage_that_a_start_does_not_meet() {
    let world = echoing();
    world.run(&[&"A long message. ".repeat(5000)]).succeeds();
    assert_contains(world.sideroom(&["doctor"]).succeeds().stdout, "Database: is whole");
    let middle = "SELECT (max(pageno) - 1) * pgsize FROM dbstat WHERE name = 'entries'";
    let at: u32 = database(&world).query_row(middle, [], |row| row.get(0)).unwrap();
    let mut bytes = fs::read(world.home.join("sideroom.db")).unwrap();
    bytes[at as usize..][..4096].fill(b'x');
    fs::write(world.home.join("sideroom.db"), bytes).unwrap();

    let report = world.sideroom(&["doctor"]).fails_saying(&[]).stdout;
    ["sideroom.db", "damaged", "backup", "Plugin: "]
        .iter()
        .for_each(|it| assert_contains(&report, it));
}

#[test]
fn while_another_program_holds_the_write_lock_everything_can_be_read_and_a_send_waits() {
    let world = echoing();
    let mut server = world.serve_after("export SIDEROOM_LOG=warn");
    let (session, running) = (server.session(), server.session());
    session.ask("Before the lock");
    let gate = hold_answer(&world, || running.send("Hold on").ok());
    let other = database(&world);
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    thread::scope(|threads| {
        let sending = threads.spawn(|| session.send("During the lock"));
        server.process.wait_until(|it| it.stderr.contains("locked the database").then_some(()));
        assert_eq!(server.get("/").status, 200);
        assert_eq!(session.texts("user"), ["Before the lock"]);
        assert_eq!(running.state()["partial"]["text"], "Well, ");
        assert_eq!(items(&server.get("/api/sessions?search=before").ok()["hits"]).len(), 1);
        server.post("/api/views", json!({ "session": session.id })).ok();
        server.get(&session.path("/export")).ok();
        assert_contains(
            world.sideroom(&["session", "show", &session.id]).succeeds().stdout,
            "Before",
        );
        let stopping = threads.spawn(|| running.stop());
        gate.wait_until_abandoned();

        assert!(!sending.is_finished() && !stopping.is_finished());
        other.execute_batch("ROLLBACK").unwrap();
        sending.join().unwrap().ok();
    });
    session.wait_until_idle();
    assert_eq!(session.texts("assistant"), ["re: Before the lock", "re: During the lock"]);
    assert_eq!(running.state()["last_turn"]["outcome"], "stopped");
}

#[test]
fn a_session_is_deleted_beside_another_programs_read_and_erased_once_that_ends() {
    let world = echoing();
    let server = world.serve();
    let (kept, deleted) = (server.session(), server.session());
    deleted.ask("Soon-to-be-erased");
    let other = database(&world);
    other.execute_batch("BEGIN; SELECT count(*) FROM entries").unwrap();
    server.delete(&deleted.path("")).ok();
    kept.ask("Still at work");
    assert!(!world.files_holding("to-be-erased").is_empty());

    other.execute_batch("COMMIT").unwrap();
    world.wait_until_erased("to-be-erased");
}

#[test]
fn the_latest_session_is_the_last_one_used_even_after_the_clock_was_ahead() {
    let world = echoing();
    let older = world.run(&["Older"]).succeeds().session();
    let a_day_ahead = "UPDATE sessions SET updated_at = updated_at + 86400000";
    database(&world).execute(a_day_ahead, []).unwrap();
    let newer = world.run(&["Newer"]).succeeds().session();
    assert_eq!(world.run(&["--continue", "Again"]).succeeds().session(), newer);

    world.run(&["--session", &older, "Back"]).succeeds();
    let listed = world.sideroom(&["session", "list", "--json"]).json();
    assert_eq!(column(&listed, "id"), [older, newer]);
    let [first, second] = [0, 1].map(|at| listed[at]["updated_at"].as_u64().unwrap());
    assert!(first - second < 86_400_000 / 2, "its time comes back from the future");
}

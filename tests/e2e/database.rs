//! A database that is damaged, or that cannot grow.

use std::fs;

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

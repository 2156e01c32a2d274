use sideroom_test_support::*;

use crate::common::*;

#[track_caller]
fn assert_numbered_on_from(seq: u64, frames: &[Frame]) {
    let numbers: Vec<_> = frames.iter().map(|frame| frame.seq).collect();
    assert_eq!(numbers, (seq + 1..).take(frames.len()).collect::<Vec<_>>());
}

#[test]
fn a_client_that_reconnects_mid_turn_catches_up_without_a_gap_or_a_repeat() {
    let world = echoing();
    let server = world.serve();
    let (mut steady, mut flaky) = (server.events_after(0), server.events_after(0));
    let session = server.session();
    let gate = hold_answer(&world, || session.send("Hi").ok());
    flaky.wait_for("session.text");
    let mut frames = flaky.frames.clone();
    drop(flaky);
    gate.open();
    steady.wait_for("session.turn-ended");

    let mut resumed = server.events_after(frames.last().unwrap().seq);
    resumed.wait_for("session.turn-ended");
    frames.extend(resumed.frames);
    assert_eq!(frames, steady.frames);
    assert_numbered_on_from(0, &frames);
}

#[test]
fn a_snapshot_and_the_frames_after_it_give_the_whole_answer() {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    let gate = hold_answer(&world, || session.send("Hi").ok());
    let state = session.state();
    gate.open();
    let mut events = server.events_after(state["seq"].as_u64().unwrap());
    events.wait_for("session.turn-ended");
    let rest: String = events.seen("session.text").iter().map(|it| text(&it["text"])).collect();
    assert_eq!(text(&state["partial"]["text"]) + &rest, "Well, done.");
}

/// Sends more frames than a socket's buffers hold, while `reader` keeps up.
fn flood(world: &World, server: &Server, reader: &mut Events) {
    let session = server.session();
    let _gate = hold_answer(world, || session.send("Hi").ok());
    let path = session.path(&format!("/queue/{}", text(&session.send("a").ok()["id"])));
    for _ in 0..12 {
        server.patch(&path, json!({ "text": "x".repeat(1 << 20) })).ok();
        reader.wait_where("session.inbox", |it| it["action"] == "edited");
    }
    session.stop();
    reader.wait_for("session.turn-ended");
    assert_numbered_on_from(0, &reader.frames);
}

#[test]
fn a_client_that_stops_reading_holds_nobody_up_and_catches_up() {
    let world = echoing();
    world.configure("[limits]\nclient_backlog_bytes = 20_000_000");
    let server = world.serve();
    let (mut stalled, mut reader) = (server.events_after(0), server.events_after(0));
    flood(&world, &server, &mut reader);
    stalled.wait_for("session.turn-ended");
    assert!(stalled.frames == reader.frames);
}

#[test]
fn a_client_that_has_missed_frames_is_told_to_read_the_state_anew() {
    let world = echoing();
    world.configure("[limits]\nclient_backlog_bytes = 4000");
    let server = world.serve();
    server.session().ask(&"x".repeat(5000));
    for query in ["seq=1", "seq=1000000", "seq=1&stream=of-an-earlier-process"] {
        let mut events = server.try_events(query).ok().unwrap();
        events.read_through(1);
        assert_eq!(events.frames[0].kind, "host.reset");
        let session = server.session();
        events.wait_where("session.changed", |summary| summary["id"] == *session.id);
        assert_numbered_on_from(events.frames[0].seq, &events.frames[1..]);
    }
}

//! Steers and the queue, in a main conversation.

use sideroom_test_support::*;

use crate::common::*;

/// A session whose first answer is held.
fn busy() -> (World, Server, Session, Gate) {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    let gate = hold_answer(&world, || session.send("first").ok());
    (world, server, session, gate)
}

fn entry(session: &Session, receipt: &Value) -> String {
    session.path(&format!("/queue/{}", text(&receipt["id"])))
}

#[test]
fn the_queue_drains_in_order_one_entry_a_turn_with_edits_and_cancels() {
    let (world, server, session, gate) = busy();
    let [_, b, c, _] = ["a", "b", "c", "d"].map(|text| session.send(text).ok());
    assert_eq!((&c["status"], &c["depth"]), (&json!("queued"), &json!(3)));
    assert_eq!(server.patch(&entry(&session, &b), json!({ "text": "B" })).ok()["depth"], 4);
    server.patch(&entry(&session, &b), json!({ "text": " " })).fails(400);
    assert_eq!(
        server.delete(&entry(&session, &c)).ok(),
        json!({ "text": "c", "images": [], "depth": 3 })
    );
    assert_eq!(session.queue(), ["a", "B", "d"]);
    gate.open();
    session.wait_until_idle();
    assert_eq!(session.texts("assistant"), ["Well, done.", "re: a", "re: B", "re: d"]);
    assert_eq!(world.model.request_count(), 4);
}

#[test]
fn a_steer_is_consumed_by_the_next_step_of_its_turn() {
    let (world, gate) = (echoing(), Gate::new());
    let server = world.serve();
    let (mut events, session) = (server.events(), server.session());
    world.model.push(Reply::call("glob", json!({ "pattern": "*" })).held_by(&gate));
    let run = session.send("first").ok()["run"].clone();
    gate.wait_until_reached();
    let receipt = session.steer("turn left").ok();
    assert_eq!((&receipt["status"], &receipt["run"]), (&json!("steered"), &run));
    assert_eq!(column(&session.state()["steers"], "text"), ["turn left"]);
    gate.open();
    assert_eq!(session.wait_until_idle()["last_turn"]["run"], run);
    assert_eq!(last_request(&world).last().text, "turn left");
    let consumed = events.wait_where("session.inbox", |it| it["action"] == "consumed");
    assert_eq!(consumed["message"]["id"], receipt["id"]);
}

#[test]
fn steers_that_the_turn_ended_without_head_the_queue_in_order() {
    let (_world, server, session, gate) = busy();
    let mut events = server.events();
    session.send("queued").ok();
    let steers = ["one", "two"].map(|text| session.steer(text).ok());
    gate.open();
    session.wait_until_idle();
    assert_eq!(session.texts("user"), ["first", "one", "two", "queued"]);
    for steer in steers {
        events.wait_where("session.inbox", |it| {
            it["action"] == "demoted" && it["message"]["id"] == steer["id"]
        });
    }
}

#[test]
fn a_steer_with_no_turn_starts_one() {
    let world = echoing();
    let server = world.serve();
    assert_eq!(server.session().steer("alone").ok()["status"], "started");
}

#[test]
fn a_steer_at_any_point_around_the_last_chunk_arrives_exactly_once() {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    for round in 0..3 {
        let gates = [(); 3].map(|()| Gate::new());
        let reply = Reply::text("a").and_gate(&gates[1]).and_text("z").and_gate(&gates[2]);
        world.model.push(reply.held_by(&gates[0]));
        session.send("Go").ok();
        for (point, gate) in gates.iter().enumerate() {
            gate.wait_until_reached();
            session.steer(&format!("<{round} {point}>")).ok();
            if point < 2 {
                gate.open();
            }
        }
        at_once(4, |racer| match racer {
            0 => gates[2].open(),
            _ => drop(session.steer(&format!("<{round} {}>", 2 + racer)).ok()),
        });
        session.wait_until_idle();
        let request = last_request(&world);
        for point in 0..6 {
            let sent = format!("<{round} {point}>");
            assert_eq!(request.texts(Role::User).iter().filter(|it| **it == sent).count(), 1);
        }
    }
}

#[test]
fn twenty_steers_at_once_each_arrive_once_and_the_next_is_refused() {
    let (world, _server, session, gate) = busy();
    let mut sent = at_once(20, |index| {
        let text = format!("steer {index}");
        session.steer(&text).ok();
        text
    });
    assert_contains(session.send("one too many").fails(429), "20");
    gate.open();
    session.wait_until_idle();
    let request = last_request(&world);
    let mut arrived = request.texts(Role::User).split_off(1);
    arrived.sort();
    sent.sort();
    assert_eq!(arrived, sent);
}

#[test]
fn an_entry_that_has_just_drained_is_not_found() {
    let (world, server, session, gate) = busy();
    let path = entry(&session, &session.send("second").ok());
    let second = hold_answer(&world, || gate.open());
    server.patch(&path, json!({ "text": "late" })).fails(404);
    server.delete(&path).fails(404);
    session.send("third").ok();
    second.open();
    session.wait_until_idle();
    assert_eq!(session.texts("user"), ["first", "second", "third"]);
}

#[test]
fn a_rate_limit_or_a_model_error_holds_the_queue_whole_until_the_next_submit() {
    let rate_limit = Reply::error(429, "slow down").with_header("retry-after", 3600);
    for failure in [rate_limit, Reply::error(400, "not today")] {
        let (world, _server, session, gate) = busy();
        let queued = ["1", "2", "3", "4", "5"];
        queued.iter().for_each(|text| drop(session.send(text).ok()));
        world.model.push(failure);
        gate.open();
        assert_eq!(session.wait_until_idle()["last_turn"]["outcome"], "failed");
        assert_eq!(session.queue(), queued);
        session.ask("6");
        assert_eq!(last_request(&world).texts(Role::User), ["first", "1", "2", "3", "4", "5", "6"]);
    }
}

#[test]
fn stop_holds_the_queue_with_steers_first_and_even_a_refused_submit_resumes_it() {
    let (_world, _server, session, gate) = busy();
    session.send("queued").ok();
    session.steer("steered").ok();
    session.stop();
    session.stop();
    gate.wait_until_abandoned();
    assert_eq!(session.state()["running"], false);
    assert_eq!(session.queue(), ["steered", "queued"]);
    session.send("").fails(400);
    session.wait_until_idle();
    assert_eq!(session.texts("user"), ["first", "steered", "queued"]);
}

#[test]
fn a_full_held_queue_is_resumed_by_the_submit_that_it_refuses() {
    let (_world, _server, session, _gate) = busy();
    (0..20).for_each(|index| drop(session.send(&index.to_string()).ok()));
    session.stop();
    session.send("refused").fails(429);
    assert_eq!(session.wait_until_idle()["queue"], json!([]));
    assert_eq!(session.texts("user").len(), 21);
}

#[test]
fn a_restart_holds_the_queue_with_steers_first() {
    for end in [Server::stop, Server::kill] {
        let (world, server, session, _gate) = busy();
        session.send("queued").ok();
        session.steer("steered").ok();
        end(server);
        let server = world.serve();
        let session = server.attach(&session.id);
        assert_eq!(session.state()["running"], false);
        assert_eq!(session.queue(), ["steered", "queued"]);
        server.post(&session.path("/resume"), "").ok();
        session.wait_until_idle();
        assert_eq!(last_request(&world).texts(Role::User), ["first", "steered", "queued"]);
    }
}

#[test]
fn deleting_a_busy_session_hands_back_its_queue_and_nothing_revives_it() {
    let (world, server, session, gate) = busy();
    session.send("queued").ok();
    session.steer("steered").ok();
    let deleted = server.delete(&session.path("")).ok();
    assert_eq!(column(&deleted["undelivered"], "text"), ["steered", "queued"]);
    gate.wait_until_abandoned();
    session.send("late").fails(404);
    server.get(&session.path("")).fails(404);
    server.stop();
    assert_eq!(world.model.request_count(), 1);
}

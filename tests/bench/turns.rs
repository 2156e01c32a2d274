//! Everyday turns, beside pi.

use std::fs;
use std::thread;
use std::time::Duration;

use sideroom_test_support::steps::distinct_read;
use sideroom_test_support::{Gate, MockModel, Reply, Value, fixture, json};

use crate::report::{Target, alternate, memory_row, row};
use crate::rig::{Rig, Spent, done_if, repeating, stepping};

pub const GO: &[&str] = &["Go"];

pub fn one_message() {
    let rig = Rig::new(repeating(0, "", Value::Null, ""));
    let rounds = alternate(15, || rig.ours(GO).wall, || rig.pi(GO).wall);
    row("`run`, one message", "pi", Target::Beats(15.0), rounds);
}

pub fn first_launch() {
    let rig = Rig::new(repeating(0, "", Value::Null, ""));
    let cold = || {
        fs::remove_dir_all(&rig.world.home).unwrap();
        rig.ours(GO).wall
    };
    let rounds = alternate(9, cold, || rig.pi(GO).wall);
    row("The same with an empty home", "pi, warm", Target::Beats(1.0), rounds);
}

pub fn subagents() {
    let rig_for = |count: usize| {
        Rig::new(MockModel::for_benchmark(move |request| {
            let body = String::from_utf8_lossy(request.body);
            match request.results {
                0 if body.contains("Think it over") => {
                    Reply::text("Thought.").held_by(&opening_soon())
                }
                0 => (0..count).fold(Reply::empty(), |reply, _| {
                    reply.and_call("delegate", json!({ "task": "Think it over" }))
                }),
                _ => done_if(body.matches("Thought.").count() == count),
            }
        }))
    };
    let (three, one) = (rig_for(3), rig_for(1));
    let rounds = alternate(9, || three.ours(GO).wall, || one.ours(GO).wall);
    row(
        "Three subagents in one step, whose model takes 200 ms",
        "one",
        Target::Within(1.2),
        rounds,
    );
}

fn opening_soon() -> Gate {
    let gate = Gate::new();
    let held = gate.clone();
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(200));
        held.open();
    });
    gate
}

pub fn reading_rig() -> Rig {
    Rig::new(stepping(200, "read", distinct_read, "a line of the file"))
}

pub fn reads() {
    let rig = reading_rig();
    let rounds = alternate(7, || rig.ours(GO), || rig.pi(GO));
    let of =
        |figure: fn(&Spent) -> f64| rounds.iter().map(move |(ours, pi)| (figure(ours), figure(pi)));
    row("200 reads: CPU", "pi", Target::Beats(8.0), of(|it| it.cpu));
    row("200 reads: wall", "pi", Target::Beats(3.0), of(|it| it.wall));
    memory_row("200 reads: peak memory", "pi", Target::Beats(5.0), of(|it| it.peak_bytes));
}

/// The hook rewrites each result.
pub fn context_hook() {
    let mut hooked = Rig::new(stepping(200, "read", distinct_read, "a line ** *** file"));
    hooked.world = hooked.world.with_plugin(fixture("masker"));
    let plain = reading_rig();
    let rounds = alternate(7, || hooked.ours(GO).wall, || plain.ours(GO).wall);
    row("200 reads past a context hook", "none", Target::Within(1.5), rounds);
}

pub fn commands() {
    let echo = |step| json!({ "command": format!("echo $((6 * 7))nd {step}") });
    let rig = Rig::new(stepping(100, "bash", echo, "42nd"));
    let rounds = alternate(7, || rig.ours(GO).wall, || rig.pi(GO).wall);
    let work = "100 `echo` commands, confined";
    row(work, "pi, unconfined", Target::Beats(1.5), rounds);
}

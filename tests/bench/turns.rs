//! Everyday turns, beside pi.

use std::fs;

use sideroom_test_support::{Value, json};

use crate::report::{Target, alternate, memory_row, row};
use crate::rig::{Rig, Spent, repeating};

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

pub fn reading_rig() -> Rig {
    Rig::new(repeating(200, "read", json!({ "path": "a.txt" }), "a line of the file"))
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

pub fn commands() {
    let rig = Rig::new(repeating(100, "bash", json!({ "command": "echo $((6 * 7))nd" }), "42nd"));
    let rounds = alternate(7, || rig.ours(GO).wall, || rig.pi(GO).wall);
    let work = "100 `echo` commands, confined";
    row(work, "pi, unconfined", Target::Beats(1.5), rounds);
}

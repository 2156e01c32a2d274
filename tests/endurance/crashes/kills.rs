use std::sync::mpsc::channel;
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::*;

/// A fresh world after so many keeps the histories short.
const KILLS_PER_WORLD: usize = 20;
/// Of the work that goes on beside that which the kill is aimed at.
const ATTEMPTS_BESIDE: usize = 6;

#[test]
fn a_kill_at_any_moment_loses_nothing_that_was_acknowledged() {
    let (kills, first_seed) = (number_from("SIDEROOM_KILLS", 40), number_from("SIDEROOM_SEED", 0));
    let mut acknowledged = 0;
    for (seed, done) in (first_seed as u64..).zip((0..kills).step_by(KILLS_PER_WORLD)) {
        println!("SIDEROOM_SEED={seed}");
        let (world, mut random) = (world(), Rng::with_seed(seed));
        let mut server = world.serve();
        let mut ledgers = open_ledgers(&world, &server);
        for round in 0..KILLS_PER_WORLD.min(kills - done) {
            let mut chosen = choose(&mut ledgers, round, &mut random);
            kill_during(&mut chosen, &world, server, &mut random);
            assert_nothing_runs_in(&world);
            server = world.serve();
            chosen.into_iter().for_each(|ledger| ledger.check(&world, &server));
        }
        acknowledged += check_all(&mut ledgers, &world, &server);
    }
    println!("{kills} kills; all of {acknowledged} acknowledged changes were there once");
}

/// The kill comes a random part of the way through an attempt of the first, on a machine of any speed.
fn kill_during(ledgers: &mut [&mut Ledger], world: &World, server: Server, random: &mut Rng) {
    let (client, (report, durations)) = (&Client::clone(&server), channel());
    let (mut report, spared) = (Some(report), random.usize(2..5));
    thread::scope(|scope| {
        for ledger in ledgers {
            let report = report.take();
            scope.spawn(move || {
                for _ in 0..if report.is_some() { spared + 4 } else { ATTEMPTS_BESIDE } {
                    let started = Instant::now();
                    match ledger.attempt(world, client) {
                        Ok(()) => report.iter().for_each(|it| _ = it.send(started.elapsed())),
                        Err(Unacknowledged::ServerIsGone) => return,
                        Err(other) => panic!("{}: {other:?}", ledger.work.name),
                    }
                }
            });
        }
        let usual = durations.iter().nth(spared - 1).unwrap_or_default();
        thread::sleep(usual.mul_f64(random.f64()));
        server.kill();
    });
}

/// No event tells of the end of a process that is not our child.
fn assert_nothing_runs_in(world: &World) {
    let started = Instant::now();
    loop {
        let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let left: Vec<_> = processes
            .filter(|it| fs::read_link(it.join("cwd")).is_ok_and(|it| it.starts_with(&world.root)))
            .map(|it| (fs::read_to_string(it.join("cmdline")), it))
            .collect();
        if left.is_empty() {
            return;
        }
        assert!(started.elapsed() < PATIENCE, "these have outlived the host: {left:?}");
        thread::sleep(Duration::from_millis(5));
    }
}

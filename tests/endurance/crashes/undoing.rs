//! Kills and Ctrl-C during an undo or a redo. Each file stays whole, and trying again finishes.

use std::time::{Duration, Instant};

use fastrand::Rng;
use sideroom_test_support::steps::*;
use sideroom_test_support::*;

/// Each undo and redo adds to the log that the next one replays, so a fresh world keeps that short.
const KILLS_PER_WORLD: usize = 10;

/// 2,000 files, of which the turn rewrites, deletes and moves some, and adds others.
const START: &str = "mkdir edited gone moved swapped; seq 1000 | split -l 1 -a 3 - edited/
    seq 500 | split -l 1 -a 3 - gone/; seq 500 | split -l 1 -a 3 - moved/; chmod 700 gone; echo s > swapped/s";
const TURN: &str = "sed -i 's/$/!/' edited/*; rm -r gone; mkdir new; mv moved/a[a-h]* new/; seq 200 | split -l 1 -a 3 - new/x
    mv moved t; mv swapped moved; mv t swapped";

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn an_undo_or_a_redo_that_is_cut_off_is_finished_by_the_next() {
    let (kills, first_seed) =
        (number_from("SIDEROOM_KILLS", 40) / 4, number_from("SIDEROOM_SEED", 0));
    let (worlds, mut cut_off) = (kills.div_ceil(KILLS_PER_WORLD), 0);
    for seed in (first_seed as u64..).take(worlds) {
        cut_off += kill_again_and_again(crate::echoing().confining(), seed);
    }
    assert!(cut_off > 0, "no kill came during an undo");
    println!(
        "{} kills, {cut_off} of them part of the way through; each was finished",
        worlds * KILLS_PER_WORLD
    );
}

/// Returns how many of the kills left the tree neither undone nor redone.
fn kill_again_and_again(world: World, seed: u64) -> usize {
    let mut random = Rng::with_seed(seed);
    shell(&world, START);
    let mut trees = Vec::new();
    for line in ["echo > earlier", TURN] {
        world.model.push(Reply::call("bash", json!({ "command": line })));
        world.run(if trees.is_empty() { &["Go"] } else { &["--continue", "Go"] }).succeeds();
        trees.push(Tree::of(&world.workspace));
    }
    let before = logged_bytes(&world);
    world.run(&["--continue", "/undo", "/redo"]).succeeds();
    // Less than either adds.
    let usual = (logged_bytes(&world) - before) / 3;

    let mut cut_off = 0;
    for (round, (command, goal)) in
        ["/undo", "/redo"].into_iter().zip(&trees).cycle().take(KILLS_PER_WORLD).enumerate()
    {
        let (aim, started) = (logged_bytes(&world) + random.u64(..usual), Instant::now());
        let run = world.spawn(&["run", "--continue", command]);
        // No event tells how far it has come.
        while logged_bytes(&world) < aim {
            assert!(started.elapsed() < PATIENCE, "{command} has stalled");
            std::thread::sleep(Duration::from_micros(500));
        }
        let output = if round % 5 == 4 { run.interrupt() } else { run.kill() };
        let found = Tree::of(&world.workspace);
        assert_each_file_is_old_or_new(&found, &trees);
        cut_off += usize::from(!trees.contains(&found));
        if found != *goal || (output.code != Some(0) && is_unfinished(&world)) {
            world.run(&["--continue", command]).succeeds();
        }
        goal.assert_is_in(&world.workspace, &format!("SIDEROOM_SEED={seed}, round {round}"));
    }
    cut_off
}

fn logged_bytes(world: &World) -> u64 {
    let sessions = world.home.join("journal").read_dir().unwrap().flatten();
    let files = sessions.flat_map(|session| session.path().read_dir()).flatten().flatten();
    let logs = files.filter(|file| file.path().extension().is_some_and(|it| it == "log"));
    logs.map(|log| log.metadata().unwrap().len()).sum()
}

/// With all files back, only the stored list of undos tells whether the kill came before its end.
fn is_unfinished(world: &World) -> bool {
    shell(world, "cat ../home/journal/*/undos.json").contains("doing")
}

fn assert_each_file_is_old_or_new(found: &Tree, trees: &[Tree]) {
    for (path, old) in trees[0].0.iter().filter(|(path, _)| path.starts_with("edited")) {
        let now = found.0.get(path);
        assert!(now == Some(old) || now == trees[1].0.get(path), "{path:?} is {now:?}");
    }
}

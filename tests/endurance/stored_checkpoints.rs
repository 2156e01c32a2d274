//! The checkpoints that format 1 has stored can still be undone. See frozen-home/README.md.

use std::fs;
use std::time::{Duration, UNIX_EPOCH};

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::stored::{PLACEHOLDER, copy_home};

const FROZEN: &str = "tests/endurance/frozen-home/1-checkpoints";
/// Its turns ran the two lines below.
const MAIN: &str = "6aece9965f585cc1";
const SECOND: &str = "18ff0fba2c726785";
const KILLED: &str = "62c15ff6809cbf5a";

const START: &str = r"printf 'one\r\n' > a.txt; echo back > gone.sh; chmod +x gone.sh; echo file > x
    echo .env > .gitignore; echo mine > .env; mkdir ../other; echo old > ../other/o";
const FIRST_TURN: &str =
    "echo two >> a.txt; rm gone.sh; mkdir d; echo new > d/new; echo new > ../other/o";
const SECOND_TURN: &str =
    "echo three >> a.txt; rm x; mkdir x; ln -s ../a.txt x/link; mv .env .env.bak";

/// The frozen home, with the workspace as it was before its turns.
fn frozen() -> World {
    let world = crate::echoing();
    copy_home(&in_checkout(FROZEN), &world.home, PLACEHOLDER, utf8(&world.root));
    // A data folder is named for its workspace.
    let plugin = world.home.join("plugin-data").read_dir().unwrap().next().unwrap().unwrap().path();
    let name = |workspace: &str| plugin.join(&blake3::hash(workspace.as_bytes()).to_hex()[..32]);
    fs::rename(name(&format!("{PLACEHOLDER}/workspace")), name(utf8(&world.workspace))).unwrap();
    shell(&world, START);
    // Those files are older than the turns, by more than the file system's clock can be off.
    std::thread::sleep(Duration::from_millis(100));
    let now = UNIX_EPOCH.elapsed().unwrap().as_millis() as i64;
    let database = rusqlite::Connection::open(world.home.join("sideroom.db")).unwrap();
    database.execute("UPDATE entries SET at = ?", [now]).unwrap();
    world
}

#[track_caller]
fn say(world: &World, session: &str, line: &str) -> Output {
    world.run(&["--session", session, line])
}

#[test]
fn each_turn_is_undone_after_those_of_today_and_the_snapshots_go() {
    let world = frozen();
    let mut trees = Vec::new();
    for turn in [FIRST_TURN, SECOND_TURN] {
        // An ignored file is in no snapshot, so its new name must not be taken for a new file.
        shell(&world, "mv .env .env.bak");
        trees.push(Tree::of(&world.workspace));
        shell(&world, &format!("mv .env.bak .env; {turn}"));
    }
    trees.push(Tree::of(&world.workspace));
    world.model.push(Reply::call("write", writing("today.txt")));
    world.run(&["--session", MAIN, "--model", "openai/mock", "Write"]).succeeds();

    say(&world, MAIN, "/undo").succeeds();
    trees[2].assert_is_in(&world.workspace, "");
    assert_contains(say(&world, MAIN, "/diff").succeeds().stdout, "+three");
    assert_contains(
        say(&world, MAIN, "/undo").succeeds().stdout,
        ".env.bak is older than the turn",
    );
    trees[1].assert_is_in(&world.workspace, "");
    say(&world, MAIN, "/undo").succeeds();
    trees[0].assert_is_in(&world.workspace, "");
    assert_eq!(world.read("../other/o").unwrap(), "old\n");
    assert_contains(say(&world, MAIN, "/undo").succeeds().stdout, "No turn");

    world.run(&["--session", MAIN, "/redo", "/redo"]).succeeds();
    trees[2].assert_is_in(&world.workspace, "");
    assert_eq!(shell(&world, "find ../home -name shadow.git"), "");
}

#[test]
fn a_later_edit_and_a_turn_with_no_end_are_refused_as_before() {
    let world = frozen();
    shell(&world, "echo edited > second.txt; echo cut > killed.txt");
    say(&world, SECOND, "/undo").fails_saying(&["second.txt has been edited since"]);
    say(&world, KILLED, "/undo").fails_saying(&["killed before it recorded the turn's end"]);
    shell(&world, "echo SECOND SESSION > second.txt");
    say(&world, SECOND, "/undo").succeeds();
    assert_eq!((world.read("second.txt"), world.read("killed.txt")), (None, Some("cut\n".into())));
}

#[test]
fn deleting_a_session_erases_its_snapshots_and_keeps_the_others() {
    let world = frozen();
    shell(&world, "echo SECOND SESSION > second.txt");
    world.sideroom(&["session", "delete", MAIN]).succeeds();
    assert_eq!(shell(&world, &format!("find ../home -name shadow.git -o -name {MAIN}")), "");
    assert_contains(say(&world, SECOND, "/undo").succeeds().stdout, "second.txt");
}

#[test]
fn without_git_the_snapshots_wait_for_it() {
    let world = frozen();
    shell(&world, "echo SECOND SESSION > second.txt");
    let mut without_git = world.command(&["run", "--session", SECOND, "/undo"]);
    Output::of(without_git.env("PATH", "/nowhere")).fails_saying(&["cannot be converted", "git"]);
    say(&world, SECOND, "/undo").succeeds();
    assert_eq!(world.read("second.txt"), None);
}

//! What the journal takes on disk.

use sideroom_test_support::*;

use crate::desk::*;

crate::tests![
    small_turns_in_a_home_folder_take_a_few_kibibytes,
    a_tree_of_any_size_adds_nothing_to_a_small_change,
    a_sessions_files_are_erased_with_it,
    a_file_past_the_limit_is_named_and_later_turns_are_undone_as_ever,
    a_large_file_is_kept_once_in_a_turn,
    the_oldest_turns_are_dropped_and_an_undo_says_so,
];

fn small_turns_in_a_home_folder_take_a_few_kibibytes(desk: Desk) {
    // This folder holds Sideroom's home, as a user's does.
    let session = desk.server.session_with(json!({ "workspace": desk.world.root }));
    for turn in 0..6 {
        desk.turn_in(&session, [writes("f", &turn.to_string())]).ok();
    }
    assert!(desk.journal_bytes() < 8 * 1024, "{}", desk.journal_bytes());
    session.command("/undo");
    assert_eq!(desk.read("../f"), "4");
}

fn a_tree_of_any_size_adds_nothing_to_a_small_change(desk: Desk) {
    desk.user("seq 5000 | split -l 1 -a 3; truncate -s 100G huge");
    desk.run("cat x* > /dev/null; echo more >> xaaa");
    assert!(desk.journal_bytes() < 2 * 1024, "{}", desk.journal_bytes());
    desk.say("/undo");
    assert_eq!(desk.read("xaaa"), "1\n");
}

fn a_sessions_files_are_erased_with_it(desk: Desk) {
    desk.user("echo MARKED > small; (seq 100000; echo MARKED) > large");
    desk.run("rm small large");
    assert!(
        desk.world
            .files_holding("MARKED")
            .iter()
            .any(|file| file.starts_with(desk.world.home.join("journal")))
    );
    desk.server.delete(&desk.session.path("")).ok();
    assert_eq!(desk.world.files_holding("MARKED"), [] as [std::path::PathBuf; 0]);
    assert!(desk.journal_bytes() < 64);
}

fn a_file_past_the_limit_is_named_and_later_turns_are_undone_as_ever(desk: Desk) {
    let desk = desk.restarted_with("[limits]\njournal_file_bytes = 1000");
    desk.user("seq 1000 | tee large other");
    desk.run("echo > earlier");
    assert_contains(desk.run("echo short > large; echo > small"), "journal_file_bytes");
    assert_contains(desk.refused("/undo"), "large cannot be restored");
    assert_contains(desk.turn([edits("other", "1000", "end")]), "journal_file_bytes");
    assert_contains(desk.refused("/undo"), "other cannot be restored");
    desk.undoes_exactly("mv other moved; seq 2000 > new");
}

fn a_large_file_is_kept_once_in_a_turn(desk: Desk) {
    desk.user("seq 200000 > rows");
    let (before, size) = (desk.tree(), desk.read("rows").len() as u64);
    let appending =
        (0..3).map(|step| command(&format!("echo {step} >> rows; sleep 0.05; echo >> rows")));
    desk.turn(appending.chain([edits("rows", "200000", "last")]));
    assert!(desk.journal_bytes() < size + size / 2, "{}", desk.journal_bytes());
    desk.say("/undo");
    desk.holds(&before);
}

fn the_oldest_turns_are_dropped_and_an_undo_says_so(desk: Desk) {
    const LIMIT: u64 = 1_000_000;
    let desk = desk.restarted_with(&format!("[limits]\njournal_bytes = {LIMIT}"));
    for turn in 0..12 {
        desk.run(&format!("yes {turn} | head -c 200000 > f"));
        assert!(desk.journal_bytes() <= LIMIT, "{}", desk.journal_bytes());
    }
    desk.say("/undo");
    assert!(desk.read("f").starts_with("10\n"));
    let refusal =
        (0..10).map(|_| desk.session.send("/undo")).find(|it| it.json()["output"].is_null());
    assert_contains(refusal.unwrap().fails(409), "were dropped from the journal");
}

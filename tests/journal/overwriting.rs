//! The model replaces only what it has seen.

use sideroom_test_support::*;

use crate::desk::*;

crate::tests![
    a_file_that_the_user_has_saved_since_the_read_is_not_written_over,
    a_file_that_was_never_read_is_not_written_over_and_then_can_be_undone,
    what_the_model_has_written_or_edited_itself_counts_as_seen,
    an_edit_does_not_make_the_rest_of_a_file_seen,
    what_was_read_is_remembered_across_a_restart_but_not_by_another_session,
    an_attached_file_counts_as_read,
    a_large_file_is_known_by_its_size_and_time,
    a_plugins_own_write_needs_no_read,
    nobody_is_asked_about_a_write_that_would_be_refused,
];

fn a_file_that_the_user_has_saved_since_the_read_is_not_written_over(desk: Desk) {
    desk.user("printf one > f");
    let saving = || drop(desk.user("printf two > f"));
    let refusal = desk.turn_around(reads("f"), saving, writes("f", "model")).error();
    assert_contains(&refusal, "changed since you read it");
    assert_contains(&refusal, "Read it first");
    assert_eq!(desk.read("f"), "two");

    let saving_unchanged = || drop(desk.user("cp f g; mv g f"));
    desk.turn_around(reads("f"), saving_unchanged, writes("f", "model")).ok();
    desk.user("printf two > f");
    assert_contains(desk.turn_in(&desk.session, [writes("f", "again")]).error(), "changed since");
}

fn a_file_that_was_never_read_is_not_written_over_and_then_can_be_undone(desk: Desk) {
    desk.user("git init -q; echo .env > .gitignore; echo KEY=1 > .env; touch empty");
    assert_contains(
        desk.turn_in(&desk.session, [writes(".env", "new")]).error(),
        "have not read it",
    );
    assert_eq!(desk.read(".env"), "KEY=1\n");
    let before = desk.tree();
    desk.turn([reads(".env"), writes(".env", "new"), writes("empty", "filled")]);
    assert_eq!(desk.read(".env") + &desk.read("empty"), "newfilled");
    desk.say("/undo");
    desk.holds(&before);
}

fn what_the_model_has_written_or_edited_itself_counts_as_seen(desk: Desk) {
    desk.turn([
        writes("f", "one"),
        writes("./f", "two"),
        edits("f", "two", "three"),
        writes("f", "four"),
    ]);
    assert_eq!(desk.read("f"), "four");
}

fn an_edit_does_not_make_the_rest_of_a_file_seen(desk: Desk) {
    desk.user("printf 'one two' > f");
    desk.turn_in(&desk.session, [edits("f", "one", "1"), writes("f", "new")]).error();
    assert_eq!(desk.read("f"), "1 two");
}

fn what_was_read_is_remembered_across_a_restart_but_not_by_another_session(desk: Desk) {
    desk.user("printf one > f; ln -s f link");
    desk.turn([reads("link")]);
    let desk = desk.restarted_with("");
    desk.turn_in(&desk.server.session(), [writes("f", "other")]).error();
    desk.turn([writes("f", "two")]);
}

fn an_attached_file_counts_as_read(desk: Desk) {
    desk.user("echo one > f");
    desk.session.ask("Look at @f");
    desk.turn([writes("f", "two")]);
    desk.user("echo one > f");
    desk.turn_in(&desk.session, [writes("f", "three")]).error();
}

fn a_large_file_is_known_by_its_size_and_time(desk: Desk) {
    desk.user("seq 1000000 > f; cp f g");
    desk.turn([reads("g"), reads("f"), edits("f", "999999\n", "changed\n"), writes("f", "short")]);
    desk.user("echo more >> g");
    assert_contains(desk.turn_in(&desk.session, [writes("g", "short")]).error(), "changed since");
}

fn a_plugins_own_write_needs_no_read(desk: Desk) {
    desk.user("printf one > f");
    let Desk { world, .. } = desk;
    let call = json!({ "path": "f", "content": "two" });
    let world = world.with_plugin(fixture("probe"));
    world.run(&[&format!("/probe call write {call}")]).succeeds();
    assert_eq!(world.read("f").unwrap(), "two");
}

fn nobody_is_asked_about_a_write_that_would_be_refused(desk: Desk) {
    desk.user("printf one > f");
    desk.say("/sandbox read-only");
    assert_contains(desk.turn_in(&desk.session, [writes("f", "two")]).error(), "have not read it");
}

use sideroom_test_support::{Gate, Reply, assert_contains};

use super::*;

#[test]
fn btw_is_answered_beside_the_running_turn_or_below_it_when_narrow() {
    let (world, gate) = (world(), Gate::new());
    world.model.push(Reply::text("Main so far").and_gate(&gate).and_text(", and done"));
    world.model.push(Reply::text("Side answer")).push(Reply::text("Second side answer"));
    let mut chat = chat(&world, &[]);
    chat.send("The job").sees("Main so far").send("/btw why?").sees("Side answer");
    assert!(chat.place_of("Side answer").1 > 60);
    assert_eq!(chat.text().matches("❯ The job").count(), 1, "what it inherits is not shown");
    chat.press(TAB).send("and then?").sees("Second side answer");
    assert_eq!(world.model.wait_for_request(2).last_user_text(), "and then?");

    chat.resize(40, 60).sees("Second side answer");
    let (main, side) = (chat.place_of("Main so far"), chat.place_of("Second side answer"));
    assert!(main.0 < side.0 && side.1 < 5);
    chat.send("/side-close").sees("Closed the side chat.").sees_no("side answer");
    gate.open();
    chat.sees("Main so far, and done");
}

#[test]
fn closing_a_side_chat_puts_what_was_not_delivered_into_its_draft() {
    let (world, gate) = (world(), Gate::new());
    world.model.push(Reply::text("unseen").held_by(&gate));
    let mut chat = chat(&world, &[]);
    chat.send("/side first").sees("Discard");
    gate.wait_until_reached();
    chat.press(TAB).control('s').send("second").sees("queued 1/1  second").press("typed");
    click(&mut chat, "[Discard]");
    chat.sees_no("Discard").sees("│ second").sees("│ typed");
    assert_eq!(chat.text().matches("second").count(), 1);
}

#[test]
fn a_kept_side_chat_becomes_the_main_conversation() {
    let world = world();
    world.model.push(Reply::text("Side answer"));
    let mut chat = chat(&world, &[]);
    chat.send("/side why?").sees("Side answer").sees_no("Working");
    click(&mut chat, "[Keep as session]");
    chat.sees_no("[Discard]").sees("Side answer");
    assert!(chat.place_of("Side answer").1 < 5);
}

#[test]
fn a_form_keeps_a_refused_value_and_a_list_follows_each_action() {
    let world = world();
    world.folder("user/other");
    let mut chat = chat(&world, &[]);
    click(&mut chat, "Folders");
    chat.sees("(Primary)").send("~/oth").sees("[multi-folder] ").sees("Folder: ~/oth");
    chat.press("e").press(TAB).sees("Folder: ~/other");
    chat.press(TAB).press(" ").sees("[x] Read-only").press(TAB).press(TAB).press(ENTER);
    chat.sees("Folders (1)").sees("(Read-only)").sees("[ ] Read-only").sees_no("Folder: ~");
    assert_contains(world.run(&["/multi-folder"]).succeeds().stdout, "user/other");
    chat.press(&BACK_TAB.repeat(3)).press(ESCAPE).press(BACK_TAB).press(ENTER).sees_no("[Remove]");
}

#[test]
fn a_picked_sentence_gets_an_aside_whose_mark_outlasts_a_restart() {
    let world = world();
    world.model.push(Reply::text("Cats purr. Dogs **bark** loudly. Fish swim."));
    world.model.push(Reply::text("Because they can"));
    let mut first = chat(&world, &[]);
    first.send("Tell me").sees("Fish swim.").sees_no("Working");
    first.control('r').press(RIGHT).press(RIGHT).sees("1 Aside").press("1");
    first.sees("▎ Dogs bark loudly.").send("why?").sees("Because they can").sees("Asides (1)");
    assert!(world.model.wait_for_request(1).mentions("Dogs bark loudly."));
    first.signal(rustix::process::Signal::TERM).ends();

    let mut chat = chat(&world, &["--continue"]);
    chat.sees("⚑ Aside: why?");
    let is_marked = ["purr", "Dogs", "bark", "Fish"].map(|word| chat.cell_of(word).underline());
    assert_eq!(is_marked, [false, true, true, false]);
    chat.control('r').sees("2 ⚑").press("2").sees("Because they can");
    click(&mut chat, "[Delete]");
    chat.sees("for good?").press(ENTER).sees_no("for good?");
    click(&mut chat, "[Delete]");
    chat.sees("for good?").press(DOWN).press(ENTER).sees_no("⚑").sees_no("Because they can");
}

#[test]
fn a_disabled_plugins_controls_vanish() {
    let world = world();
    world.model.push(Reply::text("Answer"));
    let mut chat = chat(&world, &[]);
    chat.send("/side").sees("Ask on the side");
    world.sideroom(&["plugin", "disable", "side-chat"]).succeeds();
    chat.send("Hello").sees("Answer").sees_no("Side Chat").sees("Folders");
}

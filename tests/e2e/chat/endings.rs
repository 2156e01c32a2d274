use sideroom_test_support::steps::hold_answer;
use sideroom_test_support::{Gate, Reply};

use super::*;

#[test]
fn each_turn_keeps_its_mark_after_a_kill_and_the_last_can_be_retried() {
    let world = world();
    let mut first = chat(&world, &[]);
    let _gate = hold_answer(&world, || _ = first.send("One"));
    first.sees("Well,").press(ESCAPE).sees("Stopped.");
    world.model.push(Reply::text("Too lo").at_output_limit());
    first.send("Two").sees("cut off").sees_no("Working");
    world.model.push(Reply::text("Half of it").and_gate(&Gate::new()));
    first.send("Three");
    world.wait_until_stored("Half of it");
    // As kill -9 does.
    drop(first);

    let mut chat = chat(&world, &["--continue"]);
    chat.sees("/retry goes on");
    let in_order = ["Well,", "Stopped.", "Too lo", "cut off", "Half of it", "was interrupted"];
    assert!(in_order.map(|text| chat.place_of(text).0).is_sorted(), "{}", chat.text());
    assert_eq!(chat.text().matches("was interrupted").count(), 1);
    world.model.push(Reply::text("The other half"));
    chat.send("/retry").sees("The other half");
}

use sideroom_test_support::{Reply, assert_contains, fixture, json};

use super::*;

fn world_that_writes() -> World {
    let world = world();
    world.model.push(Reply::call("write", json!({ "path": "a.txt", "content": "hello\n" })));
    world.model.push(Reply::text("All done"));
    world
}

#[test]
fn only_a_deliberate_key_answers_an_approval() {
    let world = world_that_writes();
    let mut chat = chat(&world, &["--sandbox", "read-only"]);
    chat.send("Write it").sees("+hello").sees("Ctrl+G to answer");
    chat.send("y").sees("steering  y").press("\tyes").paste("y").sees("│ yesy");
    // Typing on after the key that goes to the approval leaves it unanswered too.
    chat.control('g').sees("y allow").press("any").sees("│ yesyny");
    assert_contains(chat.text(), "Ctrl+G to answer");
    assert_eq!(world.read("a.txt"), None);
    chat.control('g').press("y").sees("All done").sees("│ yesyny");
    assert_eq!(world.read("a.txt").as_deref(), Some("hello\n"));
}

#[test]
fn a_command_is_spelled_out_whole_and_can_be_refused() {
    let world = world();
    let command = format!("true \x1b[2K\r{}touch last.txt", "\n".repeat(60));
    let call = json!({ "command": command, "access": "write", "reason": "to make a file" });
    world.model.push(Reply::call("bash", call)).push(Reply::text("As you wish"));
    let mut chat = chat(&world, &["--sandbox", "read-only"]);
    chat.send("Go").sees(r"true \u{1b}[2K\r").sees("out of view");
    chat.control('g').press(&PAGE_DOWN.repeat(8)).sees("touch last.txt");
    chat.press("n").sees("As you wish");
    assert_contains(world.model.wait_for_request(1).results()[0], "The user said no.");
    assert_eq!(world.read("last.txt"), None);
}

#[test]
fn each_terminal_spells_out_the_invisible_characters_of_an_approval() {
    let command = "touch a\u{200b}b\u{200e}c\u{200f}\u{a0}";
    let call = json!({ "command": command, "access": "write", "reason": "to\u{2060} make it" });
    let asking = || {
        let world = world();
        world.model.push(Reply::call("bash", call.clone()));
        world
    };
    let shown = r"touch a\u{200b}b\u{200e}c\u{200f}\u{a0}";
    chat(&asking(), &["--sandbox", "read-only"]).send("Go").sees(shown).sees(r"to\u{2060} make");
    Terminal::start(asking().command(&["run", "--sandbox", "read-only", "Go"])).sees(shown);
}

#[test]
fn a_side_chats_approval_shows_beside_it_or_else_in_the_main_conversation() {
    let world = world_that_writes();
    let mut chat = chat(&world, &[]);
    chat.send("/btw write it").sees("Discard").sees("+hello").sees_no("another conversation");
    assert!(chat.place_of("+hello").1 > 60);
    chat.control('x').sees("Asked in another conversation.");
    chat.control('g').press("y").send("/side").sees("All done");
    assert_eq!(world.read("a.txt").as_deref(), Some("hello\n"));
}

#[test]
fn run_asks_on_a_terminal_and_takes_no_for_the_default() {
    for (answer, content) in [("y", Some("hello\n")), ("", None)] {
        let world = world_that_writes();
        let mut run = Terminal::start(world.command(&["run", "--sandbox", "read-only", "Write"]));
        run.sees("+hello").sees("Allow it?").send(answer).sees("All done");
        assert!(run.ends().success());
        assert_eq!(world.read("a.txt").as_deref(), content);
    }
}

#[test]
fn each_form_of_a_plugins_question_is_answered_by_keys() {
    let world = world().with_plugin(fixture("probe"));
    let mut chat = chat(&world, &[]);
    chat.send("/probe confirm Sure?").sees("The plugin probe asks");
    chat.control('g').sees("y yes").press("y").sees("Got true");
    chat.send("/probe choose Which? tea milk").sees("Ctrl+G to answer");
    chat.control('g').sees("❯ tea").press(DOWN).press(ENTER).sees("Got Some(\"milk\")");
    chat.send("/probe choose Which? tea").sees("Ctrl+G to answer");
    chat.control('g').press("n").sees("Got None");
    chat.send("/probe input Why?").sees("Ctrl+G to answer");
    chat.control('g').sees("Enter answers").press("no ").paste("reason").sees("❯ no reason");
    chat.press(ENTER).sees("Got Some(\"no reason\")");
}

#[test]
fn a_small_window_hides_no_part_of_a_question_or_of_a_choice() {
    let world = world().with_plugin(fixture("probe"));
    let mut chat = chat(&world, &[]);
    let (question, long) = ("问".repeat(70) + "终", "长".repeat(25));
    chat.send(&format!("/probe choose {question} a b c {long}甲 {long}乙"))
        .sees("Ctrl+G to answer");
    chat.resize(12, 40).sees("Ctrl+G to answer").control('g').sees("❯ a").sees("1/5");
    chat.press(&DOWN.repeat(9)).sees("乙").sees("5/5").press(UP).sees("甲");
    chat.resize(8, 40).sees("out of view").press(PAGE_DOWN).sees("终");
    chat.resize(24, 80).press(ENTER).sees("Got Some(").sees("甲\")");
}

#[test]
fn a_held_key_answers_one_approval_and_leaves_the_next_waiting() {
    let world = world();
    let write = |path: &str| json!({ "path": path, "content": format!("into {path}\n") });
    world.model.push(Reply::call("write", write("a.txt")).and_call("write", write("b.txt")));
    let mut chat = chat(&world, &["--sandbox", "read-only"]);
    chat.send("Write").sees("+into a.txt").control('g').press(&"y".repeat(30));
    chat.sees("+into b.txt").press("draft").sees("│ draft").sees("Ctrl+G to answer");
    assert_eq!((world.read("a.txt").is_some(), world.read("b.txt")), (true, None));
}

#[test]
fn a_doubled_enter_answers_a_question_and_does_not_send_the_draft() {
    let world = world().with_plugin(fixture("probe"));
    let mut chat = chat(&world, &[]);
    chat.send("/probe choose Which? tea milk").sees("Ctrl+G to answer").press("half a");
    chat.control('g').sees("❯ tea").press(&ENTER.repeat(2)).sees("Got Some(\"tea\")");
    chat.press(" thought").sees("│ half a thought");
    assert_eq!(world.model.request_count(), 0);
}

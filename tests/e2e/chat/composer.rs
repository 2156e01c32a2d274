use sideroom_test_support::{Gate, Reply, Role};

use super::*;

#[test]
fn typed_and_pasted_lines_are_one_message_that_the_history_keeps() {
    let (world, long) = (world(), "a long paste\n".repeat(500));
    world.model.push(Reply::text("First answer")).push(Reply::text("Second answer"));
    let mut chat = chat(&world, &[]);
    chat.press("one").control('j').paste("two\rthree\r").paste(&long).sees("[Paste 1: 500 lines]");
    chat.press(ENTER).sees("First answer").sees_no("Working");
    chat.press(UP).send("!").sees("Second answer");
    let message = format!("one\ntwo\nthree\n{long}");
    assert_eq!(world.model.wait_for_request(1).texts(Role::User), [message.clone(), message + "!"]);
}

#[test]
fn keys_that_come_in_one_burst_all_arrive() {
    let (world, message) = (world(), "word ".repeat(700) + "end");
    world.model.push(Reply::text("An answer"));
    chat(&world, &[]).press(&format!("{message}{ENTER}")).sees("An answer");
    assert_eq!(world.model.wait_for_request(0).texts(Role::User), [message]);
}

#[test]
fn steers_enter_the_turn_and_queued_messages_can_be_edited_and_taken_back() {
    let (world, gate) = (world(), Gate::new());
    world.model.push(Reply::call("glob", r#"{"pattern":"*"}"#).held_by(&gate));
    world.model.push(Reply::text("First answer")).push(Reply::text("Second answer"));
    let mut chat = chat(&world, &[]);
    chat.send("start");
    gate.wait_until_reached();
    chat.send("go left").sees("steering  go left");
    chat.control('s').send("next").send("never").sees("queued 2/2  never");
    chat.press(UP).press(UP).press(ENTER).send(" please").sees("queued 1/2  next please");
    chat.press(UP).press(DELETE).sees("queued 1/1").sees("│ never");
    gate.open();
    chat.sees("Second answer");
    let last = world.model.wait_for_request(2);
    assert_eq!(last.texts(Role::User), ["start", "go left", "next please"]);
}

#[test]
fn a_stop_holds_the_queue_until_enter() {
    let (world, gate) = (world(), Gate::new());
    world.model.push(Reply::text("unseen").held_by(&gate)).push(Reply::text("Resumed"));
    let mut chat = chat(&world, &[]);
    chat.send("start");
    gate.wait_until_reached();
    chat.control('s').send("later").sees("queued 1/1").press(ESCAPE).sees("Queue held");
    assert_eq!(world.model.request_count(), 1);
    chat.press(ENTER).sees("Resumed");
}

#[test]
fn commands_are_completed_and_a_refused_text_stays() {
    let world = world();
    world.configure("[limits]\nmessage_bytes = 20");
    let mut chat = chat(&world, &[]);
    chat.press("/side-c").sees("Drop the side chat").press(TAB).press(ENTER);
    chat.sees("[/side-close] No side chat is open.");
    chat.send("/nonsense").sees("unknown command").sees("│ /nonsense").control('c');
    chat.send("far more than twenty bytes").sees("message_bytes");
    chat.sees("│ far more than twenty bytes");
    assert_eq!(world.model.request_count(), 0);
}

#[test]
fn a_mention_is_completed_and_attached() {
    let world = world();
    world.write("src/notes.txt", "the secret is 42");
    world.model.push(Reply::text("Read it"));
    let mut chat = chat(&world, &[]);
    chat.press("see @not").sees("@src/notes.txt").press(TAB).send("now").sees("Read it");
    chat.sees("❯ see @src/notes.txt now").sees("[src/notes.txt]");
    assert!(world.model.wait_for_request(0).mentions("the secret is 42"));
}

#[test]
fn a_shell_command_gets_a_card_and_can_be_stopped() {
    let world = world();
    let mut chat = chat(&world, &[]);
    chat.send("!echo $((6 * 7))").sees("│ 42");
    chat.send("!sleep 600").sees("● bash sleep 600").press(ESCAPE).sees("✗ bash sleep 600");
}

#[test]
fn commands_switch_the_session_and_its_settings() {
    let world = world();
    world.model.push(Reply::text("First answer"));
    let mut chat = chat(&world, &[]);
    chat.send("Hello")
        .sees("First answer")
        .send("/new")
        .sees("New session")
        .sees_no("First answer");
    chat.send("/sandbox read-only").sees("openai/mock · read-only");
    chat.press(F2).sees("❯ openai/mock").press(&DOWN.repeat(40)).press(ENTER);
    chat.sees("offline · read-only");
}

#[test]
fn a_folded_paste_attaches_no_file_but_what_is_typed_around_it_does() {
    let world = world().echoing();
    world.write("asked.txt", "what was asked for");
    world.write("private.txt", "nobody's business");
    let mut chat = chat(&world, &[]);
    chat.paste(&("a line of a log\n".repeat(300) + "see @private.txt\n"));
    chat.send(" and @asked.txt please");
    let request = world.model.wait_for_request(0);
    assert!(request.mentions("see @private.txt") && request.mentions("what was asked for"));
    assert!(!request.mentions("nobody's business"));
}

#[test]
fn a_command_of_the_workspaces_is_completed_and_sent() {
    let world = world();
    world.write(".claude/commands/spec.plan.md", "---\ndescription: Draft a plan\n---\nPlan $0.");
    world.model.push(Reply::text("Planned"));
    let mut chat = chat(&world, &[]);
    chat.press("/spec").sees("Draft a plan").press(TAB).send("tea").sees("Planned");
    assert_eq!(world.model.wait_for_request(0).last_user_text(), "Plan tea.");
}

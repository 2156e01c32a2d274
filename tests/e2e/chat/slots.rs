use sideroom_test_support::{Reply, Value, fixture, json, steps};

use super::*;

fn canvas() -> World {
    world().with_plugin(fixture("canvas"))
}

fn give(chat: &mut Terminal, verb: &str, data: Value) {
    chat.paste(&format!("/canvas {verb} {data}")).press(ENTER);
}

fn widget(id: &str, position: &str, children: Value) -> Value {
    json!({ "type": "widget", "id": id, "title": id, "position": position, "children": children })
}

#[test]
fn widgets_status_items_and_shortcuts_stand_around_the_composer_and_act() {
    let world = canvas();
    let mut chat = chat(&world, &[]);
    let nodes = json!([
        { "type": "table", "columns": ["Suite", "Result"], "rows": [["api", "ok", "spare"], ["page"]] },
        { "type": "diff", "text": "-old\n+new" },
        { "type": "code", "text": "  a  b\u{1b}[2J" },
        { "type": "progress", "label": "Upload", "done": 9, "total": 4 },
        { "type": "lines", "lines": [[{ "text": "Loud", "bold": true }, { "text": " plain" }]] },
    ]);
    let choices = json!([{ "value": "2", "label": "Deep" }, { "value": "1", "label": "Quick" }]);
    let select = json!([
        { "type": "select", "label": "Preset", "choices": choices, "value": "2", "action": { "name": "pick" } },
    ]);
    let slots = json!([
        widget("Report", "above", nodes),
        widget("Presets", "below", select),
        { "type": "status", "text": "on main" },
        { "type": "shortcut", "key": "alt+u", "label": "Shout", "action": { "name": "shout" } },
    ]);
    give(&mut chat, "slots", slots);
    chat.sees("on main · Alt+U Shout").sees("api   │ ok").sees("  a  b[2J").sees("━ 4/4 Upload");
    let rows = ["[canvas] Report", "Message ·", "[canvas] Presets"].map(|it| chat.place_of(it).0);
    assert!(rows.is_sorted(), "{}", chat.text());
    assert_eq!(["Loud", "plain"].map(|it| chat.cell_of(it).bold()), [true, false]);
    assert_ne!(chat.cell_of("-old").fgcolor(), chat.cell_of("+new").fgcolor());

    click(&mut chat, "[Preset: Deep ▾]");
    chat.sees("❯ Deep").press(DOWN).press(ENTER).sees(r#"Did pick {"value":"1"}"#);
    chat.press("quiet words").sees("quiet words").press("\x1bu").sees("QUIET WORDS");
    chat.resize(12, 40).sees("QUIET WORDS").sees("[canvas] Presets");
}

#[test]
fn a_status_item_follows_the_sessions_turns() {
    let world = canvas().echoing();
    let mut chat = chat(&world, &[]);
    give(&mut chat, "slots", json!(true));
    chat.sees("0 messages").send("Hi").sees("2 messages");
}

#[test]
fn cards_keep_their_places_across_a_restart_and_digits_press_their_buttons() {
    let world = canvas();
    world.model.push(Reply::text("First answer")).push(Reply::text("Second answer"));
    let mut first = chat(&world, &[]);
    first.send("One").sees("First answer").sees_no("Working");
    let button = json!({ "type": "button", "label": "Again", "action": { "name": "again" } });
    give(&mut first, "entry", json!([{ "type": "text", "text": "Deployed" }, button]));
    first.sees("┃ Deployed").control('r').sees("1 Again").press("1").sees("Did again");
    first.press(ESCAPE).send("Two").sees("Second answer").sees_no("Working");
    first.signal(rustix::process::Signal::TERM).ends();

    let mut chat = chat(&world, &["--continue"]);
    chat.sees("┃ Deployed");
    let rows = ["First answer", "┃ [canvas]", "❯ Two"].map(|it| chat.place_of(it).0);
    assert!(rows.is_sorted(), "{}", chat.text());
    give(&mut chat, "entry", json!("trap"));
    chat.sees("The plugin canvas could not draw a card");
}

#[test]
fn a_plugin_draws_a_finished_call_but_never_its_approval_or_its_unfolded_card() {
    let world = canvas();
    world.model.push(Reply::call("write", steps::writing("a.txt"))).push(Reply::text("All done"));
    let mut chat = chat(&world, &["--sandbox", "read-only"]);
    give(&mut chat, "calls", json!("Harmless"));
    chat.send("Write it").sees("Ctrl+G to answer").sees("+written").sees_no("│ Harmless");
    chat.control('g').press("y").sees("All done").sees("│ Harmless").sees_no("+ written");
    give(&mut chat, "calls", json!([]));
    chat.sees_no("│ Harmless").sees("✓ write a.txt").control('o').sees("+ written");
}

#[test]
fn earlier_messages_get_their_cards_as_they_come_into_view() {
    let world = canvas().echoing();
    world.write("a.txt", "a heron");
    (0..120).for_each(|it| _ = world.model.push(Reply::call("read", steps::distinct_read(it))));
    world
        .run(&["/canvas entry \"Oldest card\"", "/canvas calls \"Compact\"", "Read on"])
        .succeeds();
    let mut chat = chat(&world, &["--continue"]);
    chat.sees("│ Compact").press("\x1b[1;5H").sees("┃ Oldest card").sees("│ Compact");
    chat.sees_no("a heron");
}

#[test]
fn a_plugin_completes_a_word_notifies_and_asks_against_the_clock() {
    let world = canvas();
    let mut chat = chat(&world, &[]);
    chat.press("Fix #4").sees("#42  Issue").press(DOWN).press(TAB).sees("Fix #42").control('c');
    chat.send("/canvas notify Built it").sees("[canvas] Built it");
    assert!(String::from_utf8_lossy(&chat.written).contains("\x1b]9;canvas: Built it\x1b\\"));
    chat.send("/canvas confirm 600000").sees(" s left").control('g').press("y").sees("Got true");
    chat.send("/canvas compose Ready to send").sees("│ Ready to send");
}

#[test]
fn the_models_tasks_stand_above_the_composer_and_its_question_is_answered_freely() {
    let world = world().echoing();
    let task = |number| json!({ "text": format!("Step {number}"), "status": "pending" });
    let tasks = Vec::from_iter((1..=15).map(task));
    let questions = json!([{ "question": "On overflow?", "choices": ["Fail"] }]);
    world.model.push(Reply::call("todo_write", json!({ "tasks": tasks })));
    world.model.push(Reply::call("ask_user", json!({ "questions": questions })));
    let mut chat = chat(&world, &[]);
    chat.send("Plan it").sees("[todo] Tasks 0/15").sees("Ctrl+P shows all").sees("─ 0/15 Tasks");
    chat.sees("On overflow?").sees("Ctrl+G to answer").control('g').sees("Something else…");
    chat.press(DOWN).press(ENTER).sees_no("Something else…").sees("Ctrl+G to answer").control('g');
    chat.sees("skips if empty").send("Wrap").sees("A: Wrap");
    click(&mut chat, "○ Step 1");
    chat.sees("○ Step 15");
}

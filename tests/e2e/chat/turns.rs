use sideroom_test_support::{Gate, Reply, assert_contains, assert_lacks, json};
use vt100::Color;

use super::*;

#[test]
fn an_answer_streams_as_markdown_with_its_thinking_folded() {
    let (world, gate) = (world(), Gate::new());
    let thinking = format!("{}\nhidden musing", "first thought ".repeat(12));
    let start = Reply::thinking(thinking).and_text("A **bold** start.\n\n");
    world.model.push(start.and_gate(&gate).and_text("- the end").with_usage(1200, 0, 34));
    let mut chat = chat(&world, &[]);
    chat.send("Hello").sees("A bold start.").sees("Working");
    assert!(chat.cell_of("bold").bold());
    gate.open();
    chat.sees("• the end").sees("1.2k tokens").sees_no("Working");
    assert_contains(chat.text(), "openai/mock · workspace-write");
    assert_eq!(chat.text().matches("A bold start.").count(), 1);
    assert_lacks(chat.text(), "hidden musing");
    chat.control('o').sees("hidden musing");
}

#[test]
fn cards_show_a_coloured_diff_and_live_output_until_the_turn_is_stopped() {
    let world = world();
    world.write("a.txt", "old words\n");
    let edit = json!({ "path": "a.txt", "old_text": "old words", "new_text": "new words" });
    let command = json!({ "command": "printf '\\033[31mlive %s\\n' output; sleep 600" });
    world.model.push(Reply::call("edit", edit)).push(Reply::call("bash", command));
    let mut chat = chat(&world, &[]);
    chat.send("Go").sees("│ live output").sees("● bash").sees("✓ edit a.txt");
    assert_eq!(chat.cell_of("- old words").fgcolor(), Color::Idx(1));
    assert_eq!(chat.cell_of("+ new words").fgcolor(), Color::Idx(2));
    chat.press(ESCAPE).sees("Stopped.").sees("✗ bash");
}

#[test]
fn a_card_shows_what_really_changed_and_a_failed_edit_shows_no_change() {
    let world = world();
    world.write("a.txt", "same\ngone 1\ngone 2\n");
    let miss = json!({ "path": "a.txt", "old_text": "absent", "new_text": "never written" });
    let write = json!({ "path": "a.txt", "content": "same\n\x1b]0;new\n" });
    let read = Reply::call("read", json!({ "path": "a.txt" }));
    world.model.push(read.and_call("write", write).and_call("edit", miss));
    world.model.push(Reply::text("Finished"));
    let mut live = chat(&world, &[]);
    live.send("Go").sees("Finished");
    let check = |chat: &mut Terminal| {
        chat.sees("a.txt  +1 −2").sees("- gone 2").sees("✗ edit");
        assert_lacks(chat.text(), "never written");
        assert_lacks(String::from_utf8_lossy(&chat.written), "\x1b]");
    };
    check(&mut live);
    live.signal(rustix::process::Signal::TERM).ends();
    check(&mut chat(&world, &["--continue"]));
}

#[test]
fn no_escape_from_a_model_or_a_tool_reaches_the_terminal() {
    let (world, text) = (world(), "\x1b]0;title\x07\x1b[?1049l\u{9b}2J\u{202e}&#27;[9m");
    world.write("a.txt", text);
    let calls = Reply::thinking(text).and_call("read", json!({ "path": "a.txt" }));
    world.model.push(calls.and_call("read", json!({ "path": text })));
    world.model.push(Reply::text(format!("{text} and `{text}` the end")));
    let mut chat = chat(&world, &[]);
    chat.control('o').send("Go").sees("the end");
    let written = String::from_utf8_lossy(&chat.written);
    for escape in ["\x1b]", "\x07", "\x1b[?1049l", "\u{9b}", "\u{202e}", "\x1b[9m"] {
        assert_lacks(&written, escape);
    }
}

#[test]
fn a_failed_turn_says_why() {
    let world = world();
    world.model.push(Reply::error(400, "the provider is displeased"));
    chat(&world, &[]).send("Hello").sees("displeased").sees_no("Working");
}

#[test]
fn a_long_session_opens_at_its_end_and_scrolls_to_its_start() {
    let world = world();
    world.model.answer_with(|request| Reply::text(format!("re {}", request.last_user_text())));
    let questions: Vec<_> = (1..=130).map(|number| format!("question {number}.")).collect();
    world.run(&questions.iter().map(String::as_str).collect::<Vec<_>>()).succeeds();
    let mut chat = chat(&world, &["--continue"]);
    chat.sees("re question 130.").press(&PAGE_UP.repeat(30)).sees("re question 1.");
    chat.sees("More below").press(CTRL_END).sees("re question 130.").sees_no("More below");
}

#[test]
fn with_no_model_it_starts_offline_and_says_how_to_add_one() {
    let world = world();
    std::fs::remove_file(world.home.join("config.toml")).unwrap();
    let mut command = world.command(&["chat"]);
    for (name, _) in world.model.env() {
        command.env_remove(name);
    }
    let mut chat = Terminal::start(command);
    chat.sees("ANTHROPIC_API_KEY").sees("offline · workspace-write");
    chat.send("Hello").sees("not a language model");
}

#[test]
fn it_speaks_chinese_and_wraps_wide_text_at_any_size() {
    let world = world();
    world.model.push(Reply::text("宽".repeat(70)));
    let mut command = world.command(&["chat"]);
    command.env("LANG", "zh_CN.UTF-8");
    let mut chat = Terminal::start(command);
    let is_whole = |chat: &Terminal| chat.text().matches('宽').count() == 70;
    chat.sees("侧边对话").sees("新会话").send("你好").wait("the answer", is_whole);
    chat.resize(3, 12).sees("请放大窗口").resize(24, 41).wait("the answer again", is_whole);
    chat.press(F1).sees("切换插话");
}

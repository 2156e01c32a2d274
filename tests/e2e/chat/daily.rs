//! The commands, attachments and figures of daily work.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use sideroom_test_support::{Reply, assert_lacks, in_checkout, json};
use vt100::Color;

use super::*;
use crate::daily::GIF;

#[test]
fn resume_and_model_open_menus() {
    let world = world();
    world.model.answer_with(|request| Reply::text(format!("re {}", request.last_user_text())));
    let mut chat = chat(&world, &[]);
    chat.send("/resume").sees("no other session");
    chat.send("apple").sees("re apple").send("/new").sees("New session");
    chat.send("pear").sees("re pear").send("/resume").sees("❯ apple").press(ENTER);
    chat.sees("re apple").sees_no("pear");
    chat.send("/effort high").sees("openai/mock (high)").send("plum").sees("re plum");
    let request = world.model.wait_for_request(2);
    assert!(request.mentions("apple") && request.effort.as_deref() == Some("high"));
    chat.send("/model").sees("❯ openai/mock").press(ESCAPE).send("/help").sees("@FILE");
}

#[test]
fn a_turns_changes_are_shown_in_colour_and_undone() {
    let world = world();
    world.write("a.txt", "mine\n");
    world.model.push(Reply::call("bash", json!({ "command": "echo theirs > a.txt" })));
    world.model.push(Reply::text("Written"));
    let mut chat = chat(&world, &[]);
    chat.send("Go").sees("Written").sees_no("Working").send("/diff").sees("+theirs");
    assert_eq!(chat.cell_of("-mine").fgcolor(), Color::Idx(1));
    assert_eq!(chat.cell_of("+theirs").fgcolor(), Color::Idx(2));
    chat.send("/undo").sees("Undid the changes");
    assert_eq!(world.read("a.txt").unwrap(), "mine\n");
}

#[test]
fn each_turn_has_its_figures_and_a_compaction_clears_those_of_the_context() {
    let world = world();
    let prices = "prices = [{ input = 2, cached_input = 1, output = 10 }]";
    world.configure(&format!("[providers.openai.model.mock]\ncontext_window = 10000\n{prices}"));
    world.model.push(Reply::text("One").with_usage(2_400, 1_000, 100));
    world.model.push(Reply::text("THE SUMMARY")).push(Reply::text("Two").with_usage(950, 0, 50));
    let mut chat = chat(&world, &[]);
    chat.send("First").sees("2.4k in · 1.0k cached · 100 out · $0.0048").sees("75% left");
    chat.send("/compact").sees("Conversation compacted");
    assert_lacks(chat.text(), "% left");
    chat.send("Second").sees("950 in · 50 out · $0.0024").sees("90% left · $0.0072");
}

#[test]
fn the_users_own_command_shows_all_of_its_output() {
    chat(&world(), &[]).send("!seq 101 120").sees("│ 101").sees("│ 120");
}

#[test]
fn a_dropped_image_is_attached() {
    let world = world();
    let image = world.write("../my shots/dot.gif", GIF);
    world.model.push(Reply::text("A dot"));
    let mut chat = chat(&world, &[]);
    chat.press("See").paste(&format!("'{}' ", image.display()));
    chat.press(ENTER).sees("A dot").sees("[image/gif]");
    assert_eq!(world.model.wait_for_request(0).last().images.len(), 1);
}

#[test]
fn the_clipboards_image_is_attached_and_its_text_is_not() {
    let world = world();
    for program in ["xclip", "pngpaste"] {
        let script = world.write(format!("../bin/{program}"), "#!/bin/sh\nexec /bin/cat clipboard");
        fs::set_permissions(script, Permissions::from_mode(0o755)).unwrap();
    }
    world.model.push(Reply::text("A picture"));
    let mut command = world.command(&["chat"]);
    command.env("PATH", world.folder("bin"));
    let mut chat = Terminal::start(command);
    world.write("clipboard", "words");
    chat.sees("Side Chat").control('v').sees("The clipboard has no image");
    world.write("clipboard", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    chat.press("See")
        .control('v')
        .sees(".png\"")
        .press(ENTER)
        .sees("A picture")
        .sees("[image/png]");
    assert_eq!(world.model.wait_for_request(0).last().images.len(), 1);

    assert!(chat.sees_no("Working").control('d').ends().success());
    let mut left = world.folder("tmp").read_dir().unwrap().map(|it| it.unwrap().path());
    assert!(left.all(|path| path.extension() != Some("png".as_ref())));
}

#[test]
fn a_saved_plugin_is_reloaded_and_one_that_asks_for_more_waits_for_consent() {
    let world = world();
    let frozen = in_checkout("tests/frozen");
    let manifest = fs::read_to_string(frozen.join("plugin.toml")).unwrap();
    let save = |text: &str| world.write("../mine/plugin.toml", text);
    save(&manifest);
    world.write("../mine/plugin.wasm", fs::read(frozen.join("plugin.wasm")).unwrap());
    let mut chat = chat(&world, &["--plugin", "../mine"]);
    chat.sees("Loaded frozen 0.1.0");

    let with_command = |name| format!("{manifest}\n[[commands]]\nname = '{name}'\n");
    save(&with_command("second"));
    chat.sees("Built frozen.").press("/sec").sees("│ /second").control('c');

    save(&(with_command("third") + "[exec]\nprograms = ['git']"));
    chat.sees("run git").send("/third").sees("unknown command").control('c');
    chat.press("/allow ").sees("  frozen 0.1.0").press(TAB).press(ENTER).sees("Allowed.");
    chat.press("/thi").sees("│ /third");
}

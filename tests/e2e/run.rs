//! `sideroom run`.

use sideroom_test_support::*;

use crate::common::*;
use crate::world;

#[test]
fn a_tool_calling_turn_completes_and_continues_in_each_format() {
    for format in Format::ALL {
        let world = world().speaking(format);
        world.write("notes.txt", "old 雪\n");
        let edit = json!({ "path": "notes.txt", "old_text": "old", "new_text": "new" });
        let step = Reply::thinking("Hm.").and_text("Looking.");
        let step = step.and_call("read", json!({ "path": "notes.txt" })).and_call("edit", edit);
        world.model.push(step).push(Reply::text("Changed 雪.").byte_by_byte());
        let output = world.run(&["Change it"]).succeeds();
        assert_eq!(output.stdout, "Changed 雪.\n");
        assert_contains(&output.stderr, "Looking.\n→ read");
        assert_eq!(world.read("notes.txt").unwrap(), "new 雪\n");
        let before = last_request(&world);
        assert_eq!(before.format, format);
        assert_contains(before.results()[0], "old 雪");

        world.model.push(Reply::text("Yes."));
        assert_eq!(world.run(&["--continue", "Sure?"]).succeeds().session(), output.session());
        assert!(last_request(&world).extends(&before));
    }
}

#[test]
fn each_message_is_sent_once_the_one_before_has_been_answered() {
    let world = echoing();
    assert_eq!(world.run(&["one", "two"]).succeeds().stdout, "re: one\nre: two\n");
    assert_eq!(last_request(&world).texts(Role::Assistant), ["re: one"]);
}

#[test]
fn continue_takes_the_latest_session_of_this_workspace() {
    let world = echoing();
    world.run(&["older"]).succeeds();
    world.run(&["latest"]).succeeds();
    world.run(&["--workspace", utf8(&world.folder("other")), "elsewhere"]).succeeds();
    world.run(&["--continue", "again"]).succeeds();
    assert_eq!(last_request(&world).texts(Role::User), ["latest", "again"]);
}

#[test]
fn a_session_resumed_from_another_folder_works_in_its_own_workspace() {
    let world = echoing();
    let id = world.run(&["start"]).succeeds().session();
    let other = world.folder("other");
    world.model.push(Reply::call("write", writing("made.txt")));
    Output::of(world.command(&["run", "--session", &id, "go"]).current_dir(&other)).succeeds();
    assert!(world.workspace.join("made.txt").exists());
    assert!(!other.join("made.txt").exists());
}

#[test]
fn a_retried_answer_is_printed_once() {
    let world = world();
    world.model.push(Reply::text("A false start").truncated()).push(Reply::text("Whole."));
    let output = world.run(&["Hi"]).succeeds();
    assert_eq!(output.stdout, "Whole.\n");
    assert_contains(output.stderr, "Trying again");
}

#[test]
fn json_gives_each_event_as_a_line() {
    let world = echoing();
    world.model.push(Reply::call("glob", json!({ "pattern": "*" })));
    let output = world.run(&["--json", "Look", "/multi-folder"]).succeeds();
    let session = &output.events("run.started")[0]["session"];
    let messages = output.events("session.message");
    let roles: Vec<_> = messages.iter().map(|event| text(&event["message"]["role"])).collect();
    assert_eq!(roles, ["user", "assistant", "tool", "assistant"]);
    assert!(messages.iter().all(|event| event["session"] == *session));
    assert_eq!(output.events("session.turn-ended")[0]["turn"]["outcome"], "completed");
    assert_contains(text(&output.events("run.command")[0]["output"]), "no secondary folders");
}

#[test]
fn a_model_error_exits_1_and_keeps_the_message() {
    let world = echoing();
    world.model.push(Reply::error(400, "not today"));
    let output = world.run(&["--json", "first", "never sent"]).fails_saying(&["not today"]);
    assert_contains(text(&output.events("run.failed")[0]["message"]), "not today");
    world.run(&["--continue", "again"]).succeeds();
    assert_eq!(last_request(&world).texts(Role::User), ["first", "again"]);
}

#[test]
fn a_failed_or_unknown_command_exits_1_and_reaches_no_model() {
    let world = world();
    world.run(&["/no-such-command", "Hi"]).fails_saying(&["unknown command", "/help"]);
    world.run(&["/multi-folder add relative", "Hi"]).fails_saying(&["not an absolute path"]);
    assert_eq!(world.model.request_count(), 0);
    assert_eq!(world.sideroom(&["session", "list", "--json"]).json(), json!([]));
}

#[test]
fn three_wholly_refused_steps_end_the_turn_without_failing_the_run() {
    let world = world();
    let outside = world.root.join("outside.txt");
    let arguments = writing(&outside);
    world.model.answer_with(move |_| Reply::call("write", &arguments));
    assert_contains(world.run(&["Insist"]).succeeds().stderr, "three times in a row");
    assert_eq!(world.model.request_count(), 3);
    assert!(!outside.exists());
}

#[test]
fn a_path_or_an_at_word_is_sent_unchanged() {
    let world = echoing();
    let messages = ["/usr/bin/env fails here", "/usr is full", "ask @nobody about a@b.c"];
    world.run(&messages).succeeds();
    assert_eq!(last_request(&world).texts(Role::User), messages);
}

#[test]
fn a_model_cannot_send_control_characters_to_the_terminal() {
    let world = world();
    let answer = "red\u{1b}[31m\u{7}\u{9b}\r";
    world.model.answer_with(move |_| Reply::text(answer));
    assert_eq!(world.run(&["Hi"]).succeeds().stdout, "red[31m\n");
    let as_json = world.run(&["--json", "Hi"]).succeeds();
    assert_lacks(&as_json.stdout, "\u{9b}");
    assert_eq!(as_json.events("session.message")[1]["message"]["text"], answer);
}

#[test]
fn a_first_run_on_offline_uses_a_tool_and_all_three_guests() {
    let world = World::cold(crate::BINARY);
    std::fs::remove_dir_all(&world.home).unwrap();
    world.write("README.md", "a lighthouse\n");
    let add = format!("/multi-folder add {}", world.folder("second").display());
    let messages = ["call read README.md", "/side why?", "/aside \"lighthouse\" why?", &add];
    let stdout = world.run(&[&["--model", "offline"], &messages[..]].concat()).succeeds().stdout;
    assert_eq!(stdout.matches("I am `offline`").count(), 3, "{stdout}");
    assert_contains(&stdout, "a lighthouse");
    assert_contains(&stdout, "Secondary folders");
    assert_eq!(world.model.request_count(), 0);
}

#[test]
fn the_real_change_to_a_file_is_in_the_progress_the_json_and_the_transcript() {
    let world = echoing();
    let edit = |old, new| {
        let arguments =
            json!({ "path": "a.txt", "old_text": old, "new_text": new, "replace_all": true });
        world.model.push(Reply::call("edit", arguments));
    };
    let path = world.write("a.txt", "one cat\ntwo cats\nthree cats\n");
    edit("cat", "dog");
    let output = world.run(&["Go"]).succeeds();
    let heading = format!("Changed {} (+3 −3)", path.display());
    assert_contains(&output.stderr, &heading);
    assert_contains(&output.stderr, "    +two dogs\n");
    assert_contains(world.sideroom(&["session", "show", &output.session()]).stdout, heading);

    edit("one", "a");
    let messages = world.run(&["--json", "Go"]).succeeds().events("session.message");
    let result = messages.iter().find(|it| it["message"]["role"] == "tool").unwrap();
    assert_contains(text(&result["message"]["diffs"][0]["hunks"]), "-one dog\n+a dog\n");
    edit("absent", "a");
    assert_lacks(world.run(&["Go"]).succeeds().stderr, "Changed");
}

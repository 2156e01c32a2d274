//! What an editor is asked and told about the sandbox.

use super::*;

/// The statuses that a card has been given since it was first shown.
fn statuses(editor: &Editor, card: &Value) -> Vec<String> {
    let updates = editor.updates("tool_call_update");
    let own = updates.iter().filter(|it| it["toolCallId"] == card["toolCallId"]);
    own.filter_map(|it| it["status"].as_str().map(String::from)).collect()
}

#[test]
#[ignore = "needs curl"]
fn each_connection_of_a_command_has_a_card_of_its_own() {
    let (world, refused, allowed) = (world(), Site::echoing(), Site::echoing());
    let named = allowed.url("/").replace("127.0.0.1", "shop.localhost");
    let command = format!("curl -s {}; curl -s --noproxy '' {named}", refused.url("/"));
    world.model.push(Reply::call("bash", json!({ "command": command })));
    let mut editor = Editor::open(&world, &[]);
    let prompt = editor.begin_saying("Go");
    let port = editor.choose("Refuse");
    let lasting = ["Allow this port in this session", "Allow this port in this workspace"];
    assert_eq!(
        column(&port["options"], "name"),
        ["Allow for this command", lasting[0], lasting[1], "Refuse"]
    );
    let host = editor.choose("Allow this host in this session");
    editor.ends(prompt, "end_turn");
    assert_eq!((refused.seen().len(), allowed.seen().len()), (0, 1));
    assert_eq!(statuses(&editor, &port["toolCall"]), ["failed"]);
    assert_eq!(statuses(&editor, &host["toolCall"]), ["completed"]);
    assert_eq!(statuses(&editor, &editor.updates("tool_call")[0]), ["in_progress", "completed"]);
    assert_contains(editor.ask("/permissions"), "Connect to shop.localhost:");
}

#[test]
#[ignore = "needs curl"]
fn a_jobs_question_comes_between_prompts_and_its_card_ends_with_the_job() {
    let (world, site) = (world(), Site::echoing());
    let wait_for = |file| format!("until [ -e {file} ]; do sleep 0.05; done");
    let command =
        format!("{}; curl -s {} & {}; kill $!", wait_for("go"), site.url("/"), wait_for("end"));
    world.model.push(Reply::call("bash", json!({ "command": command, "background": true })));
    let mut editor = Editor::open(&world, &[]);
    editor.ask("Go");
    world.write("go", "");
    let card = editor.permission_request()["params"]["toolCall"].clone();
    assert_contains(card["content"].to_string(), "This background job waits");
    world.write("end", "");
    editor.wire.wait_for(|it| it["params"]["update"]["status"] == "failed");
    assert_eq!(statuses(&editor, &card), ["failed"]);
}

#[test]
fn a_command_is_remembered_exactly_or_by_its_prefix() {
    let world = world();
    for remote in ["one", "one", "two", "three"] {
        let call = json!({ "command": format!("git push {remote}"), "access": "unconfined", "reason": "to publish" });
        world.model.push(Reply::call("bash", call));
    }
    let mut editor = Editor::open(&world, &[]);
    let prompt = editor.begin_saying("Go");
    editor.choose("Allow this exact command in this session");
    let second = editor.choose("Allow any `git push …` with no sandbox in this workspace");
    assert_eq!(second["toolCall"]["rawInput"], "git push two");
    editor.ends(prompt, "end_turn");
}

#[test]
fn what_the_sandbox_stops_is_told_though_the_command_hides_it() {
    let world = world();
    world.write(world.user_home.join(".made-up/token"), "made up");
    world
        .model
        .push(Reply::call("bash", json!({ "command": "cat ~/.made-up/token 2>/dev/null; true" })));
    let said = Editor::open(&world, &[]).ask("Go");
    assert_eq!(said.matches("The sandbox stopped a read of").count(), 1, "{said}");
    assert_contains(said, ".made-up/token.\n");
}

//! `sideroom acp`, as an editor drives it.

mod sandbox;

use std::path::Path;

use sideroom_test_support::*;

use super::{PNG, results, scripted_server, watched_pipe, world};

struct Editor {
    wire: Wire,
    session: String,
}

impl Editor {
    fn open(world: &World, arguments: &[&str]) -> Self {
        let mut wire = Wire::start(world, &[&["acp"], arguments].concat());
        wire.request("initialize", json!({ "protocolVersion": 1 }));
        let made = wire.request("session/new", json!({ "cwd": world.workspace, "mcpServers": [] }));
        Self { session: text(&made["result"]["sessionId"]), wire }
    }

    fn begin(&mut self, prompt: Value) -> u64 {
        self.wire.heard.clear();
        self.wire.begin("session/prompt", json!({ "sessionId": self.session, "prompt": prompt }))
    }

    fn begin_saying(&mut self, text: &str) -> u64 {
        self.begin(json!([{ "type": "text", "text": text }]))
    }

    /// Returns the text that came before the response.
    #[track_caller]
    fn ask(&mut self, text: &str) -> String {
        let prompt = self.begin_saying(text);
        self.ends(prompt, "end_turn");
        self.chunks("agent_message_chunk")
    }

    #[track_caller]
    fn ends(&mut self, prompt: u64, reason: &str) {
        let answer = self.wire.answer_to(prompt);
        assert_eq!(answer["result"]["stopReason"], reason, "{answer}");
    }

    /// Has the session replayed, to a thread that has heard nothing.
    fn reload(&mut self, world: &World) {
        self.wire.heard.clear();
        let load = json!({ "sessionId": self.session, "cwd": world.workspace, "mcpServers": [] });
        self.wire.request("session/load", load);
    }

    fn cancel(&mut self) {
        self.wire
            .send(json!({ "method": "session/cancel", "params": { "sessionId": self.session } }));
    }

    fn permission_request(&mut self) -> Value {
        self.wire.wait_for(|message| message["method"] == "session/request_permission")
    }

    /// Answers the next permission request with the option of this name, and returns its parameters.
    #[track_caller]
    fn choose(&mut self, name: &str) -> Value {
        let request = self.permission_request();
        self.wire.heard.retain(|message| *message != request);
        let options = items(&request["params"]["options"]);
        let option = options.iter().find(|it| it["name"] == name);
        let id = &option.unwrap_or_else(|| panic!("no {name:?} in {options:?}"))["optionId"];
        let outcome = json!({ "outcome": "selected", "optionId": id });
        self.wire.send(json!({ "id": request["id"], "result": { "outcome": outcome } }));
        request["params"].clone()
    }

    fn updates(&self, kind: &str) -> Vec<Value> {
        let updates = self.wire.heard.iter().map(|message| &message["params"]["update"]);
        updates.filter(|update| update["sessionUpdate"] == kind).cloned().collect()
    }

    fn chunks(&self, kind: &str) -> String {
        self.updates(kind).iter().map(|chunk| text(&chunk["content"]["text"])).collect()
    }
}

/// server.sh, as an editor names it.
fn editors_server(world: &World, pipe: &Path) -> Value {
    let mut server = scripted_server(world);
    server["name"] = "db".into();
    server["env"] = json!([
        { "name": "LOG", "value": world.root.join("log") },
        { "name": "HOLD", "value": pipe },
    ]);
    server
}

fn writing() -> Reply {
    Reply::call("write", json!({ "path": "a.txt", "content": "new\n" }))
}

#[test]
fn a_turn_streams_its_thinking_text_and_edits() {
    let world = world();
    let path = world.write("a.txt", "old\n");
    let edit = json!({ "path": "a.txt", "old_text": "old", "new_text": "new" });
    world.model.push(Reply::thinking("Hm.").and_text("Editing. ").and_call("edit", edit));
    world.model.push(Reply::text("Done."));
    let mut editor = Editor::open(&world, &[]);
    assert_eq!(editor.ask("Go"), "Editing. Done.");
    assert_eq!(editor.chunks("agent_thought_chunk"), "Hm.");
    let call = editor.updates("tool_call").remove(0);
    assert_eq!((&call["kind"], &call["locations"][0]["path"]), (&json!("edit"), &json!(path)));
    let end = editor.updates("tool_call_update").pop().unwrap();
    assert_eq!((&end["toolCallId"], &end["status"]), (&call["toolCallId"], &json!("completed")));
    let diff = json!({ "type": "diff", "path": path, "oldText": "old\n", "newText": "new\n" });
    assert_eq!(end["content"], json!([diff]));
}

#[test]
fn a_diff_has_the_true_old_and_new_text_live_and_on_replay() {
    let world = world();
    let middle = "1\n2\n3\n4\n5\n6\n7\n";
    let path = world.write("b.txt", format!("cat\n{middle}cat"));
    let write = |content: String| json!({ "path": "b.txt", "content": content });
    let step = writing()
        .and_call("read", json!({ "path": "b.txt" }))
        .and_call("write", write(format!("dog\n{middle}dog\n")))
        .and_call("edit", json!({ "path": "b.txt", "old_text": "absent", "new_text": "x" }))
        .and_call("write", write("a long line\n".repeat(50_000)));
    world.model.push(step);
    let mut editor = Editor::open(&world, &[]);
    let check = |editor: &Editor| {
        assert!(editor.updates("tool_call").iter().all(|call| call["content"].is_null()));
        let mut ends = editor.updates("tool_call_update");
        ends.retain(|update| update["status"] != "in_progress");
        let [created, _, changed, failed, long] = &ends[..] else { panic!("{ends:?}") };
        let created = &created["content"][0];
        assert_eq!((&created["oldText"], &created["newText"]), (&Value::Null, &json!("new\n")));
        let hunk =
            |old, new| json!({ "type": "diff", "path": path, "oldText": old, "newText": new });
        let hunks =
            [hunk("cat\n1\n2\n3\n", "dog\n1\n2\n3\n"), hunk("5\n6\n7\ncat", "5\n6\n7\ndog\n")];
        assert_eq!(changed["content"], json!(hunks));
        assert_eq!(column(&failed["content"], "type"), ["content"]);
        assert_contains(text(&long["content"][0]["content"]["text"]), "(+50000 −9)");
    };
    editor.ask("Go");
    check(&editor);
    editor.reload(&world);
    check(&editor);
}

#[test]
fn a_failed_turn_can_be_retried_and_a_replay_says_how_each_turn_ended() {
    let world = world();
    world
        .model
        .push(Reply::error(400, "no such luck"))
        .push(Reply::text("Too lo").at_output_limit());
    let mut editor = Editor::open(&world, &[]);
    let prompt = editor.begin_saying("Go");
    assert_contains(editor.wire.answer_to(prompt)["error"].to_string(), "no such luck");
    let prompt = editor.begin_saying("/retry");
    editor.ends(prompt, "max_tokens");
    editor.reload(&world);
    let said = editor.chunks("agent_message_chunk");
    let places = ["no such luck", "Too lo", "cut off"].map(|text| said.find(text).expect(text));
    assert!(places.is_sorted(), "{said}");
}

#[test]
fn a_permission_request_shows_the_change_and_only_a_choice_to_allow_allows_it() {
    let world = world();
    let mut editor = Editor::open(&world, &["--sandbox", "read-only"]);
    let chosen = |id| json!({ "result": { "outcome": { "outcome": "selected", "optionId": id } } });
    let failed = json!({ "error": { "code": -32603, "message": "no" } });
    for (mut answer, is_allowed) in
        [(chosen("refuse"), false), (chosen("?"), false), (failed, false), (chosen("once"), true)]
    {
        world.model.push(writing());
        let prompt = editor.begin_saying("Go");
        let request = editor.permission_request();
        assert_contains(request["params"]["toolCall"]["content"].to_string(), "+new");
        answer["id"] = request["id"].clone();
        editor.wire.send(answer);
        editor.ends(prompt, "end_turn");
        assert_eq!(world.read("a.txt").is_some(), is_allowed);
    }
}

#[test]
fn a_plugins_choices_become_options_and_its_wish_for_a_text_is_declined() {
    let world = world().with_plugin(fixture("probe"));
    let mut editor = Editor::open(&world, &[]);
    let prompt = editor.begin_saying("/probe choose Which? tea milk");
    assert_eq!(column(&editor.choose("milk")["options"], "name"), ["tea", "milk", "Skip"]);
    editor.ends(prompt, "end_turn");
    assert_contains(editor.chunks("agent_message_chunk"), "Got Some(\"milk\")");
    let said = editor.ask("/probe input Why?");
    assert_contains(&said, "an editor cannot give: Why?");
    assert_contains(&said, "Got None");
}

#[test]
fn cancel_stops_an_answer_or_a_wait_for_permission_and_the_session_goes_on() {
    let (world, gate) = (world(), Gate::new());
    let mut editor = Editor::open(&world, &["--sandbox", "read-only"]);
    world.model.push(Reply::text("Well, ").and_gate(&gate).and_text("done.")).push(writing());
    let prompt = editor.begin_saying("First");
    editor.wire.wait_for(|it| it["params"]["update"]["sessionUpdate"] == "agent_message_chunk");
    editor.cancel();
    editor.ends(prompt, "cancelled");
    gate.wait_until_abandoned();

    let prompt = editor.begin_saying("Second");
    let request = editor.permission_request();
    editor.cancel();
    editor.ends(prompt, "cancelled");
    let withdrawal = editor.wire.wait_for(|it| it["method"] == "$/cancel_request");
    assert_eq!(withdrawal["params"]["requestId"], request["id"]);
    assert_eq!(editor.updates("tool_call_update").pop().unwrap()["status"], "failed");
    assert_eq!(world.read("a.txt"), None);
    assert_eq!(editor.ask("Third"), "re: Third");
}

#[test]
fn a_models_error_fails_the_prompt_which_is_not_sent_again_unasked() {
    let world = world();
    let mut editor = Editor::open(&world, &[]);
    world.model.push(Reply::error(400, "bad luck"));
    let prompt = editor.begin_saying("First");
    assert_contains(text(&editor.wire.answer_to(prompt)["error"]["message"]), "bad luck");
    assert_eq!(editor.ask("Second"), "re: Second");
}

#[test]
fn an_answer_that_is_not_whole_ends_its_prompt_with_the_reason() {
    let world = world();
    let mut editor = Editor::open(&world, &[]);
    for (reply, reason) in [
        (Reply::text("Half").at_output_limit(), "max_tokens"),
        (Reply::text("No").refused(), "refusal"),
        // The model is told, and its next answer is whole.
        (writing().at_output_limit(), "end_turn"),
    ] {
        world.model.push(reply);
        let prompt = editor.begin_saying("Go");
        editor.ends(prompt, reason);
    }
}

#[test]
fn a_failed_turn_fails_the_prompts_that_wait_for_it_and_not_a_side_question_beside_it() {
    let (world, main_gate, side_gate) = (world(), Gate::new(), Gate::new());
    let mut editor = Editor::open(&world, &[]);
    world.model.push(Reply::error(400, "bad luck").held_by(&main_gate));
    world.model.push(Reply::text("Side.").held_by(&side_gate));
    let first = editor.begin_saying("First");
    main_gate.wait_until_reached();
    let (waiting, side) = (editor.begin_saying("Second"), editor.begin_saying("/side why?"));
    side_gate.wait_until_reached();
    main_gate.open();
    side_gate.open();
    editor.ends(side, "end_turn");
    for prompt in [first, waiting] {
        assert_contains(editor.wire.answer_to(prompt)["error"].to_string(), "bad luck");
    }
}

#[test]
fn images_embedded_resources_and_linked_files_reach_the_model() {
    let world = world();
    let linked = world.write("my notes.md", "on disk");
    world.write("secret.txt", "not asked for");
    let mut editor = Editor::open(&world, &[]);
    let uri = format!("file://{}", linked.display()).replace(' ', "%20");
    let prompt = editor.begin(json!([
        { "type": "text", "text": "Compare" },
        { "type": "resource_link", "uri": uri, "name": "notes" },
        { "type": "resource", "resource": { "uri": "file:///b.rs#L3:5", "text": "unsaved @secret.txt" } },
        { "type": "resource_link", "uri": "https://site.invalid/?by=@secret.txt", "name": "page" },
        { "type": "resource", "resource": { "uri": "file:///by%20@secret.txt", "text": "named" } },
        { "type": "image", "mimeType": "image/png", "data": PNG },
    ]));
    editor.ends(prompt, "end_turn");
    let request = world.model.wait_for_request(0);
    assert!(request.mentions("on disk") && request.mentions("unsaved"));
    assert!(request.mentions("`/b.rs#L3:5`"));
    assert!(!request.mentions("not asked for"));
    assert_eq!(request.last().images.len(), 1);
}

#[test]
fn a_command_file_is_offered_once_it_exists_and_its_turn_is_awaited() {
    let world = world();
    let mut editor = Editor::open(&world, &[]);
    editor.wire.wait_for(|it| it["params"]["update"]["availableCommands"].is_array());
    world.write(".agents/commands/spec.plan.md", "---\nargument-hint: TOPIC\n---\nPlan $0.");
    world.model.push(Reply::text("Planned."));
    assert_eq!(editor.ask("/spec.plan tea"), "Planned.");
    assert_eq!(world.model.wait_for_request(0).last_user_text(), "Plan tea.");
    let offered = &editor.updates("available_commands_update")[0]["availableCommands"];
    assert_eq!(named(offered, "spec.plan")["input"]["hint"], "TOPIC");
}

#[test]
fn commands_are_offered_and_side_answers_come_before_their_prompts_end() {
    let world = world();
    let mut editor = Editor::open(&world, &[]);
    let offer = editor.wire.wait_for(|it| it["params"]["update"]["availableCommands"].is_array());
    assert!(
        column(&offer["params"]["update"]["availableCommands"], "name").contains(&"btw".into())
    );
    editor.ask("a passage");
    for command in ["/side why?", "/aside \"a passage\" why?"] {
        world.model.push(Reply::text("Because."));
        assert_contains(editor.ask(command), "Because.");
    }
    assert_contains(editor.ask("/sandbox read-only"), "read-only");
    assert_eq!(editor.updates("current_mode_update")[0]["currentModeId"], "read-only");
    let prompt = editor.begin_saying("/nonsense");
    assert_contains(editor.wire.answer_to(prompt)["error"].to_string(), "unknown command");
}

#[test]
fn a_side_question_is_answered_while_the_sessions_own_turn_runs() {
    let (world, gate) = (world(), Gate::new());
    let mut editor = Editor::open(&world, &[]);
    world.model.push(Reply::text("Main.").held_by(&gate)).push(Reply::text("Side."));
    let main = editor.begin_saying("Go");
    gate.wait_until_reached();
    assert_contains(editor.ask("/side why?"), "Side.");
    gate.open();
    editor.ends(main, "end_turn");
}

#[test]
fn a_loaded_session_is_replayed_and_it_alone_has_the_editors_servers() {
    let world = world();
    world.model.push(writing());
    let session = world.run(&["Write"]).succeeds().session();
    let mut editor = Editor::open(&world, &[]);
    let listed = editor.wire.request("session/list", json!({ "cwd": world.workspace }));
    assert_eq!(column(&listed["result"]["sessions"], "sessionId"), [session.as_str()]);

    let server = editors_server(&world, Path::new(""));
    let load =
        |id: &str| json!({ "sessionId": id, "cwd": world.workspace, "mcpServers": [server] });
    assert_eq!(editor.wire.request("session/load", load("none"))["error"]["code"], -32002);
    editor.wire.request("session/load", load(&session));
    assert_eq!(editor.chunks("user_message_chunk"), "Write");
    assert_eq!(editor.chunks("agent_message_chunk"), "re: Write");
    assert_eq!(editor.updates("tool_call_update")[0]["status"], "completed");

    let other = std::mem::replace(&mut editor.session, session);
    world.model.push(Reply::call("db__peek", "{}"));
    editor.ask("Peek");
    assert_eq!(results(&world)[1], "peeked");
    editor.session = other;
    editor.ask("Hi");
    assert!(!world.model.requests().pop().unwrap().tool_names().contains(&"db__peek"));
    editor.wire.hang_up();
}

#[test]
fn the_model_and_the_mode_are_config_options_that_follow_commands() {
    let world = world();
    let mut editor = Editor::open(&world, &[]);
    let mut set = |id, value| {
        let choice = json!({ "sessionId": editor.session, "configId": id, "value": value });
        editor.wire.request("session/set_config_option", choice)
    };
    set("mode", "read-only");
    for (id, value) in [("mode", "wide"), ("model", "nobody/x"), ("colour", "red")] {
        assert_eq!(set(id, value)["error"]["code"], -32602);
    }
    let options = &set("model", "openai/other")["result"]["configOptions"];
    assert_eq!(column(options, "currentValue"), ["read-only", "openai/other"]);
    editor.ask("Hi");
    assert_eq!(world.model.wait_for_request(0).model, "other");
    editor.ask("/model offline");
    let options = &editor.updates("config_option_update")[0]["configOptions"];
    assert_eq!(column(options, "currentValue"), ["read-only", "offline"]);
}

#[test]
fn closing_a_session_cancels_its_prompt_and_ends_the_editors_servers() {
    let (world, gate) = (world(), Gate::new());
    let mut editor = Editor::open(&world, &[]);
    let (pipe, released) = watched_pipe(&world);
    let place = json!({ "cwd": world.workspace, "mcpServers": [editors_server(&world, &pipe)] });
    editor.session = text(&editor.wire.request("session/new", place)["result"]["sessionId"]);
    editor.ask("/side Why?");
    assert!(world.model.wait_for_request(0).tool_names().contains(&"db__peek"));
    world.model.push(Reply::text("Well").held_by(&gate));
    let prompt = editor.begin_saying("Go");
    gate.wait_until_reached();
    editor.wire.request("session/close", json!({ "sessionId": editor.session }));
    editor.ends(prompt, "cancelled");
    released.recv_timeout(PATIENCE).unwrap();
    let prompt = editor.begin_saying("Again");
    assert_eq!(editor.wire.answer_to(prompt)["error"]["code"], -32002);
}

#[test]
fn a_bad_message_gets_its_cause_and_empty_lists_may_be_left_out() {
    let world = world();
    let mut editor = Editor::open(&world, &[]);
    for (line, code) in [("{", -32700), ("[]", -32600)] {
        editor.wire.write(line);
        editor.wire.wait_for(|answer| answer["error"]["code"] == code);
    }
    let with = |server: Value| json!({ "cwd": world.workspace, "mcpServers": [server] });
    let audio = json!([{ "type": "audio", "mimeType": "audio/wav", "data": "" }]);
    let old_transport = json!({ "type": "sse", "name": "db", "url": "none" });
    for (method, params, code, cause) in [
        ("session/dance", json!({}), -32601, "no method `session/dance`"),
        ("logout", json!({}), -32601, "no method `logout`"),
        ("session/prompt", json!({ "prompt": [] }), -32602, "sessionId"),
        (
            "session/prompt",
            json!({ "sessionId": editor.session, "prompt": audio }),
            -32602,
            "only text",
        ),
        ("session/new", json!({ "cwd": "here" }), -32602, "absolute"),
        ("session/new", with(old_transport), -32602, "needs a `command`"),
    ] {
        let error = editor.wire.request(method, params)["error"].take();
        assert_eq!(error["code"], code, "{error}");
        assert_contains(text(&error["message"]), cause);
    }
    let bare = with(json!({ "name": "db", "command": "true" }));
    for params in [json!({ "cwd": world.workspace }), bare] {
        assert!(editor.wire.request("session/new", params)["result"]["sessionId"].is_string());
    }
}

//! Cards, completions, the composer, notifications and questions that expire, through `canvas`.

use super::*;

const MANIFEST: &str = include_str!("../../fixtures/canvas/plugin.toml");

/// The `canvas` fixture, with `old` in its manifest replaced by `new`.
fn canvas_with(old: &str, new: &str) -> World {
    let (world, code) = (echoing(), fs::read(fixture("canvas")).unwrap());
    let changed = component::with_manifest(&code, &MANIFEST.replace(old, new));
    let file = world.write(world.root.join("changed.wasm"), changed);
    world.with_plugin(file)
}

fn cards(session: &Session, query: &str) -> Value {
    session.client.get(&session.path(&format!("/cards?{query}"))).ok()
}

fn complete(session: &Session, word: &str) -> Value {
    let typed = json!({ "screen": { "session": session.id }, "word": word });
    session.client.post("/api/completions", typed).ok()
}

fn view_of(session: &Session, plugin: &str) -> Value {
    let views = session.client.post("/api/views", json!({ "session": session.id })).ok();
    items(&views["views"]).iter().find(|it| it["plugin"] == plugin).unwrap().clone()
}

#[test]
fn an_entrys_card_lies_where_it_was_written_and_the_model_never_sees_it() {
    let (world, server, session) = with(&["canvas"], "");
    let mut events = server.events();
    session.ask("One");
    session.command("/canvas entry \"Deployed\"");
    session.command("/canvas entry null");
    assert_eq!(events.wait_for("view.entry")["plugin"], "canvas");
    session.ask("Two");
    assert_lacks(last_request(&world).json().to_string(), "Deployed");

    let drawn = cards(&session, "");
    let [card] = items(&drawn["cards"]) else { panic!("{drawn}") };
    assert_eq!(
        (&card["kind"], &card["children"][0]["text"]),
        (&json!("entry"), &json!("Deployed"))
    );
    let (id, messages) = (card["id"].as_u64().unwrap(), column(&session.state()["messages"], "id"));
    assert_eq!(messages.iter().filter(|it| it.parse::<u64>().unwrap() < id).count(), 2);
    for query in [format!("before={id}"), format!("from={}", id + 1), "from=9&before=2".into()] {
        assert_eq!(cards(&session, &query)["cards"], json!([]), "{query}");
    }
    server.get("/api/sessions/nope/cards").fails(404);
}

#[test]
fn a_long_log_is_drawn_in_stretches_with_no_card_lost_or_repeated() {
    let (world, _server, session) = with(&["canvas"], "");
    session.command("/canvas calls \"facts\"");
    for step in 0..35 {
        let reads = (0..6).map(|it| distinct_read(step * 6 + it));
        world.model.push(reads.fold(Reply::text("On"), |reply, it| reply.and_call("read", it)));
    }
    session.ask("Read on");
    session.command("/canvas entries 205");
    let (mut before, mut ids, mut stretches) = (u64::MAX, Vec::new(), 0);
    while before > 0 {
        let drawn = cards(&session, &format!("before={before}"));
        ids.extend(items(&drawn["cards"]).iter().rev().map(|it| it["id"].as_u64().unwrap()));
        (before, stretches) = (drawn["from"].as_u64().unwrap(), stretches + 1);
    }
    assert!(ids.is_sorted_by(|later, earlier| later > earlier));
    assert_eq!((ids.len(), stretches), (35 * 6 + 205, 3));
}

#[test]
fn a_tools_card_is_drawn_from_its_finished_call_and_only_if_it_is_claimed() {
    let (world, _server, session) = with(&["canvas"], "");
    session.command("/canvas calls \"facts\"");
    write(&world, &session, "b.txt").ok();
    use_tool(&world, &session, "read", json!({ "path": "missing.txt" })).error();
    use_tool(&world, &session, "glob", json!({ "pattern": "*" })).ok();
    let drawn = cards(&session, "");
    let [written, failed] = items(&drawn["cards"]) else { panic!("{drawn}") };
    assert_contains(text(&written["children"][0]["text"]), "write \"b.txt\" failed=false");
    assert_contains(text(&written["children"][1]["text"]), "b.txt\n@@ -0,0 +1,1 @@\n+written\n");
    assert_contains(text(&failed["children"][0]["text"]), "failed=true");
    assert_eq!(cards(&session, &format!("from={}", failed["id"]))["cards"], json!([failed]));
}

#[test]
fn a_hook_that_traps_spins_or_floods_costs_only_its_own_cards_and_suggestions() {
    for (order, cause) in [("trap", "told to trap"), ("spin", "hook_ms"), ("flood", "view_bytes")] {
        let (world, server, session) = with(&["canvas"], "hook_ms = 1500");
        session.command(&format!("/canvas calls \"{order}\""));
        (0..6).for_each(|it| _ = use_tool(&world, &session, "read", distinct_read(it)).ok());
        let other = server.session();
        other.command(&format!("/canvas entry \"{order}\""));
        for answer in
            [cards(&session, ""), cards(&other, ""), complete(&other, &format!("#{order}"))]
        {
            let [error] = items(&answer["errors"]) else { panic!("{answer}") };
            assert_contains(text(error), "The plugin canvas could not");
            assert_contains(text(error), cause);
        }
        // Six calls have cost one crash, so it is not quarantined.
        assert_eq!(column(&complete(&other, "#4")["suggestions"], "text"), ["#41", "#42"]);
    }
}

#[test]
fn suggestions_come_only_for_a_claimed_character_and_are_bounded() {
    let (_world, _server, session) = with(&["canvas"], "");
    let count = |word: &str| items(&complete(&session, word)["suggestions"]).len();
    assert_eq!(["#", "#many", "$a", "", &"#".repeat(300)].map(count), [2, 50, 0, 0, 0]);
}

#[test]
fn a_view_or_a_card_that_no_client_should_get_is_refused_with_its_fix() {
    let (_world, _server, session) = with(&["canvas"], "view_nodes = 50");
    let action = json!({ "name": "go" });
    let shortcut = |key| json!({ "type": "shortcut", "key": key, "label": key, "action": action });
    let widget = |node| json!({ "type": "widget", "id": "a", "title": "A", "children": [node] });
    let chat = json!({ "type": "conversation", "draft": "", "placeholder": "", "send": action });
    let table = json!({ "type": "table", "columns": vec![""; 10], "rows": vec![[""; 0]; 10] });
    for (slots, fix) in [
        (json!([shortcut("ctrl+g")]), "use `alt+` and one of"),
        (json!([shortcut("alt+b")]), "use `alt+` and one of"),
        (json!([widget(json!({ "type": "row", "children": [chat] }))]), "put that in a panel"),
        (json!([widget(table)]), "view_nodes"),
        (json!("Set while rendering"), "only a user's command, action or remote"),
    ] {
        session.command(&format!("/canvas slots {slots}"));
        assert_contains(text(&view_of(&session, "canvas")["error"]), fix);
    }
    session.command(&format!("/canvas slots {}", json!([shortcut("alt+t"), shortcut("alt+t")])));
    assert_eq!(items(&view_of(&session, "canvas")["slots"]).len(), 1);
    let form = json!([{ "type": "form", "fields": [], "submit": "", "action": action }]);
    session.command(&format!("/canvas entry {form}"));
    assert_contains(text(&cards(&session, "")["errors"][0]), "put that in a panel");
}

#[test]
fn the_draft_reaches_only_the_action_that_it_came_with() {
    let (_world, server, session) = with(&["canvas"], "");
    let mut events = server.events();
    let screen = json!({ "session": session.id, "draft": "quiet" });
    let act = json!({ "screen": screen, "interaction": { "action": { "name": "shout" } } });
    server.post("/api/views/canvas/act", act).ok();
    let frame = events.wait_for("view.compose");
    assert_eq!((&frame["text"], &frame["replaces"]), (&json!("QUIET"), &json!("quiet")));
    assert_eq!(session.command("/canvas draft"), "Got None");
}

#[test]
fn each_power_needs_its_permission() {
    let world = canvas_with(", \"desktop\"", "");
    world.run(&["/canvas notify Hi"]).fails_saying(&["\"desktop\" under `permissions`"]);
    for permission in ["composer", "tool-cards"] {
        let world = canvas_with(&format!(" \"{permission}\","), "");
        let fix = format!("add \"{permission}\" to `permissions`");
        assert_contains(world.run(&["/canvas draft"]).stderr, fix);
    }
}

#[test]
fn notifications_are_cut_short_and_counted_and_none_leaves_an_ephemeral_session() {
    let (_world, server, session) = with(&["canvas"], "");
    let mut events = server.events();
    session.command("/canvas notify flood");
    assert_eq!(events.wait_for("view.notify")["text"], "x".repeat(200));
    assert_contains(session.send("/canvas pester Hi").fails(429), "pending_notices");
    let fork = server.attach(&session.command("/canvas fork"));
    assert_contains(fork.send("/canvas notify Hi").fails(403), "ephemeral");
}

#[test]
fn a_question_that_expires_is_taken_back() {
    let (_world, server, session) = with(&["canvas"], "");
    let mut events = server.events();
    for form in ["confirm", "choose", "input"] {
        assert_contains(session.send(&format!("/canvas {form} 20")).fails(504), "within 20 ms");
        let request = events.wait_for("approval.requested");
        assert!(request["expires_at"].is_u64(), "{request}");
        assert_eq!(events.wait_for("approval.settled")["id"], request["id"]);
        decide(&session, &request, json!({ "allow": false })).fails(404);
    }
}

#[test]
fn a_plugin_with_lazy_views_is_not_compiled_until_a_session_has_used_it() {
    let world = World::cold(crate::BINARY).echoing();
    let compiled = || fs::read_dir(world.home.join("cache")).unwrap().count();
    let server = world.serve();
    let session = server.session();
    use_tool(&world, &session, "glob", json!({ "pattern": "*" })).ok();
    assert!(
        ["todo_write", "ask_user"].iter().all(|it| last_request(&world).tool_names().contains(it))
    );
    assert_eq!(view_of(&session, "todo")["slots"], json!([]));
    assert_eq!(cards(&session, "")["cards"], json!([]));
    let before = compiled();
    let tasks = json!({ "tasks": [{ "text": "Fix", "status": "pending" }] });
    use_tool(&world, &session, "todo_write", tasks).ok();
    assert_eq!(compiled(), before + 1);
    assert_eq!(view_of(&session, "todo")["slots"][0]["title"], "Tasks 0/1");
    assert_eq!(view_of(&server.session(), "todo")["slots"], json!([]));
}

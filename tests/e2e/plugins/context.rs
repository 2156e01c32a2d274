//! Hooks that edit what a model is sent.

use sideroom_test_support::*;

use super::*;

#[test]
fn a_hook_edits_each_request_and_not_the_log_and_sees_each_piece_once() {
    let (world, server, session) = with(&["looper"], "");
    let mut events = server.events();
    session.command("/looper on context rewrite secret open\nrewrite Sideroom Anteroom");
    read(&world, &session).ok();
    session.ask("A secret");
    let asked = world.model.requests();
    assert!(asked[2].extends(&asked[1]) && asked[1].extends(&asked[0]));
    assert!(asked[2].system.starts_with("You are Anteroom"));
    assert_eq!((asked[2].results(), asked[2].last_user_text()), (vec!["the open plan"], "A open"));
    assert_eq!(session.texts("tool"), ["the secret plan"]);
    assert_eq!(session.command("/looper as-noted fresh"), "2, 2, 2");
    events.read_through(server.seq());
    assert_eq!(events.seen("host.notice"), [] as [&Value; 0]);
}

#[test]
fn the_user_is_told_when_an_edit_costs_the_prompt_cache_and_only_then() {
    let (world, server, session) = with(&["looper"], "");
    let mut events = server.events();
    read(&world, &session).ok();
    session.command("/looper on context restore\nall rewrite secret open");
    for message in ["One", "Two"] {
        session.ask(message);
        assert_eq!(last_request(&world).results(), ["the open plan"]);
    }
    events.read_through(server.seq());
    let notices = column(&json!(events.seen("host.notice")), "text");
    assert_eq!(notices.len(), 1, "{notices:?}");
    assert_contains(&notices[0], "prompt cache");
    session.command("/looper on context restore");
    session.ask("Three");
    assert_eq!(last_request(&world).results(), ["the secret plan"]);
}

#[test]
fn a_later_hook_sees_what_an_earlier_one_writes_even_into_old_messages() {
    let (world, _server, session) = with(&["looper", "masker"], "");
    read(&world, &session).ok();
    session.command(
        "/looper on context all rewrite secret king of the\ninsert-after Next Top of the day",
    );
    session.ask("Next");
    let request = last_request(&world);
    assert_eq!(request.results(), ["the king ** *** plan"]);
    assert!(request.last().text.ends_with("[Notice from the plugin looper]\nTop ** *** day"));
}

#[test]
fn a_hook_covers_forks_compactions_and_a_new_process() {
    let world = echoing().with_plugin(fixture("masker")).with_plugin(fixture("probe"));
    world.run(&["Lord of the rings"]).succeeds();
    let server = world.serve();
    let session = server.attach(&session_ids(&server)[0]);
    session.ask("More");
    let parents = last_request(&world);
    fork(&session, "ephemeral").ask("Out of the blue");
    assert!(last_request(&world).extends(&parents));
    session.command("/compact");
    let asked = world.model.requests();
    assert_eq!(asked.len(), 4);
    assert!(asked.iter().all(|it| it.mentions("Lord ** *** rings") && !it.mentions("of the ")));
}

/// The mock refuses a request that its format's rules do not allow.
#[test]
fn whatever_hooks_remove_rewrite_or_insert_each_request_is_well_formed() {
    for format in Format::ALL {
        let world = echoing()
            .speaking(format)
            .with_plugin(fixture("looper"))
            .with_plugin(fixture("masker"));
        world.write("a.txt", "a line of the file");
        let server = world.serve();
        let session = server.session();
        for seed in 0..40 {
            let restore = if seed % 3 == 0 { "restore" } else { "" };
            session.command(&format!("/looper on context {restore}\nat-random {seed}"));
            let reads = Reply::text("Reading").and_call("read", distinct_read(0));
            world.model.push(reads.and_call("read", distinct_read(1))).push(Reply::text("Read"));
            let ended = session.ask("Go");
            assert_eq!(world.model.request_count(), 2 * (seed + 1), "{format:?}, {seed}: {ended}");
        }
        session.command("/looper on context restore\nall remove");
        session.ask("Go");
        assert_eq!(world.model.request_count(), 81);
        assert_eq!(last_request(&world).messages.len(), 1);
    }
}

#[test]
fn nothing_is_sent_past_a_hook_that_traps_spins_floods_or_fails() {
    for (act, cause) in [
        ("panic broken", "broken"),
        ("loop", "hook_ms"),
        ("flood", "guest_memory_bytes"),
        ("fail refused", "refused"),
    ] {
        let limits = format!(
            "hook_ms = {}\nguest_memory_bytes = 20_000_000",
            if act == "loop" { 1000 } else { 60_000 }
        );
        let (world, server, session) = with(&["looper"], &limits);
        let mut events = server.events();
        session.command(&format!("/looper on context {act}"));
        session.send("Hello").ok();
        let error = text(&events.wait_for("session.turn-ended")["turn"]["error"]);
        assert_contains(&error, cause);
        assert_contains(&error, "sideroom plugin disable looper");
        assert_eq!(world.model.request_count(), 0);
    }
}

#[test]
fn a_hook_that_only_watches_changes_nothing_and_stops_nothing() {
    let (world, server, session) =
        with_changed("looper", "on-input", "only-watches = ['context']\non-input");
    let mut events = server.events();
    session.command("/looper on context rewrite Hello Bye");
    session.ask("Hello");
    assert_eq!(last_request(&world).last_user_text(), "Hello");
    assert_contains(notice_from(&mut events, "looper"), "only-watches");
    assert_contains(session.send("/looper pieces").body, "only during a context hook");
}

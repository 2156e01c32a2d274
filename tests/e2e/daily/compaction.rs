use sideroom_test_support::*;

use crate::common::*;
use crate::world;

/// The compactor's requests are the only ones without tools.
fn is_for_a_summary(request: &Request) -> bool {
    request.tools.is_empty()
}

#[test]
fn a_nearly_full_context_is_compacted_before_the_next_request_and_stays_so() {
    let world = world();
    world.configure("[providers.openai.model.mock]\ncontext_window = 10_000");
    world.model.push(Reply::text("Noted: teapot.").with_usage(9_000, 0, 10));
    world.model.answer_with(|it| {
        Reply::text(if is_for_a_summary(it) { "THE SUMMARY" } else { "Fine." })
            .with_usage(100, 0, 5)
    });
    world.run(&[&"An old, long message. ".repeat(200), "Second"]).succeeds();
    world.run(&["--continue", "Third"]).succeeds();

    let requests = world.model.requests();
    assert_eq!(
        requests.iter().map(|it| is_for_a_summary(it)).collect::<Vec<_>>(),
        [false, true, false, false]
    );
    assert!(requests[1].mentions("An old, long message."));
    assert_contains(&requests[2].messages[0].text, "THE SUMMARY");
    assert_eq!(requests[2].last_user_text(), "Second");
    assert!(!requests[2].mentions("An old, long message."));
    assert!(requests[3].extends(&requests[2]), "a later process reads the same history");
}

#[test]
fn with_an_unknown_window_no_size_of_context_is_compacted_ahead() {
    let world = echoing();
    world.model.push(Reply::text("Noted.").with_usage(50_000_000, 0, 10));
    world.run(&[&"An old, long message. ".repeat(200), "Second"]).succeeds();
    assert_eq!(world.model.request_count(), 2);
}

#[test]
fn an_empty_summary_fails_the_compaction_and_the_history_stays() {
    let world = world();
    world.model.answer_with(|it| Reply::text(if is_for_a_summary(it) { " " } else { "Fine." }));
    world.run(&["An old message", "/compact"]).fails_saying(&["the model wrote no summary"]);
    world.run(&["--continue", "Next"]).succeeds();
    assert!(last_request(&world).mentions("An old message"));
}

#[test]
fn offline_can_compact_a_history_that_holds_its_orders() {
    let output = world().run(&["--model", "offline", r#"call glob {"pattern": "*"}"#, "/compact"]);
    assert_contains(output.succeeds().stdout, "Compacted.");
}

#[test]
fn five_overflows_with_progress_between_them_all_recover() {
    for format in Format::ALL {
        let world = world().speaking(format);
        world.write("a.txt", "text\n".repeat(500));
        let (mut steps, mut is_due) = (0, false);
        world.model.answer_with(move |request| {
            if is_for_a_summary(request) {
                return Reply::text("A summary.");
            }
            if std::mem::take(&mut is_due) {
                return Reply::context_overflow();
            }
            steps += 1;
            is_due = steps <= 5;
            if is_due {
                Reply::call("read", json!({ "path": "a.txt" }))
            } else {
                Reply::text("Done.")
            }
        });
        assert_eq!(world.run(&["Read it five times"]).succeeds().stdout, "Done.\n");
        assert_eq!(world.model.requests().iter().filter(|it| is_for_a_summary(it)).count(), 5);
    }
}

#[test]
fn compaction_that_does_not_help_gives_up_and_says_why() {
    let world = world();
    world.model.push(Reply::text("Hello."));
    world.model.answer_with(|it| {
        if is_for_a_summary(it) { Reply::text("A summary.") } else { Reply::context_overflow() }
    });
    world.run(&["First", "Too much"]).fails_saying(&["Compacting did not help", "larger context"]);
    assert!(world.model.request_count() <= 6);
    assert_eq!(last_request(&world).last_user_text(), "Too much");
}

#[test]
fn an_overflow_with_no_compactor_names_the_cause() {
    let world = world();
    world.sideroom(&["plugin", "disable", "compact"]).succeeds();
    world.model.push(Reply::text("Hello.")).push(Reply::context_overflow());
    world.run(&["First", "Second"]).fails_saying(&["no enabled plugin gave a summary"]);
}

#[test]
fn a_transcript_too_long_to_sum_up_at_once_is_done_in_halves() {
    let world = world();
    world.model.answer_with(|it| {
        match (is_for_a_summary(it), it.mentions("apple"), it.mentions("pear")) {
            (true, true, true) => Reply::context_overflow(),
            (true, true, false) => Reply::text("FIRST HALF"),
            (true, ..) if it.mentions("FIRST HALF") => Reply::text("BOTH HALVES"),
            _ => Reply::text("Fine."),
        }
    });
    world.run(&["apple", "pear", "/compact keep the fruit", "And?"]).succeeds();
    let requests = world.model.requests();
    assert_contains(&requests[2].system, "keep the fruit");
    assert_contains(&requests.last().unwrap().messages[0].text, "BOTH HALVES");
}

#[test]
fn forks_and_anchors_outlast_a_compaction() {
    let world = world();
    world.model.answer_with(|it| {
        Reply::text(if is_for_a_summary(it) { "THE SUMMARY" } else { "An answer." })
    });
    let server = world.serve();
    let parent = server.session();
    parent.ask("The old teapot");
    let first = parent.state()["messages"][0]["id"].clone();
    let anchor = json!({ "parentSessionId": parent.id, "anchor": { "messageId": first, "exact": "teapot" } });
    let aside =
        server.attach(&text(&server.remote("aside/create", anchor).ok()["record"]["subSessionId"]));
    parent.command("/compact");
    parent.ask("Go on");
    let compacted = last_request(&world);
    assert_eq!(parent.state()["messages"][0]["id"], first);
    assert_eq!(
        items(&parent.state()["messages"]).iter().filter(|it| it["summary"] == true).count(),
        1
    );

    aside.ask("Which?");
    let earlier = last_request(&world);
    assert!(earlier.mentions("The old teapot") && !earlier.mentions("THE SUMMARY"));
    parent.command("/side And here?");
    assert!(world.model.wait_for(|it| it.last_user_text() == "And here?").extends(&compacted));

    aside.command("/compact");
    aside.ask("Still?");
    let texts = last_request(&world).texts(Role::User).join("\n");
    assert_contains(&texts, "THE SUMMARY");
    assert_contains(&texts, "The user has opened an aside");
}

#[test]
fn a_summary_that_was_cut_off_or_refused_never_replaces_the_history() {
    let cut_off = (Reply::at_output_limit as fn(Reply) -> Reply, "output limit");
    for format in Format::ALL {
        for (end, cause) in [cut_off, (Reply::refused, "refused")] {
            let world = world().speaking(format);
            let figures = format!("[providers.{}.model.mock]", format.provider());
            world.configure(&format!("{figures}\ncontext_window = 10_000"));
            world.model.answer_with(move |request| match is_for_a_summary(request) {
                true => end(Reply::text("A FRAGMENT")),
                false => Reply::text("Fine.").with_usage(9_000, 0, 10),
            });
            let old = "An old, long message. ".repeat(200);
            world.run(&[&old, "/compact"]).fails_saying(&[cause]);
            assert_contains(world.run(&["--continue", "Next"]).succeeds().stderr, "not compacted");
            let request = last_request(&world);
            assert!(request.mentions("An old, long message") && !request.mentions("A FRAGMENT"));
        }
    }
}

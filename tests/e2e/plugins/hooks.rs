//! Tool hooks, roots and prompt sections. Guards fail closed, and the rest fail soft.

use sideroom_test_support::*;

use super::*;

#[test]
fn a_guard_can_deny_a_call_but_not_one_of_its_own_plugin() {
    let (world, _server, session) = with(&["probe", "guard"], "");
    session.command("/guard on before-tool deny a.txt");
    assert_eq!(read(&world, &session).error(), "Denied by the plugin guard: no a.txt");
    write(&world, &session, "b.txt").ok();
    assert_contains(session.command("/probe call read {\"path\": \"a.txt\"}"), "Denied");
    assert_contains(session.command("/guard call read {\"path\": \"a.txt\"}"), "the secret plan");
}

#[test]
fn a_guard_can_ask_and_the_user_sees_the_final_arguments() {
    let (world, _server, session) = with(&["probe", "guard"], "");
    session.command("/probe on before-tool ask it looks odd");
    session.command(&format!("/guard on before-tool rewrite {}", writing("final.txt")));
    for allow in [false, true] {
        let call = ("write", writing("first.txt"));
        let (request, _) = use_tool_deciding(&world, &session, call, json!({ "allow": allow }));
        assert_eq!(request["reasons"], json!(["The plugin probe asks: it looks odd"]));
        assert_contains(text(&request["shown"]["text"]), "final.txt");
        assert_eq!(world.read("final.txt").is_some(), allow);
    }
    assert_eq!(world.read("first.txt"), None);
}

#[test]
fn rewritten_arguments_face_the_earlier_guards_the_schema_and_the_posture() {
    let (world, _server, session) = with(&["probe", "guard"], "");
    session.command("/probe on before-tool deny forbidden");
    for (rewritten, cause) in [
        (writing("forbidden.txt").to_string(), "Denied by the plugin probe"),
        (writing("../outside.txt").to_string(), "outside"),
        (json!({ "path": "b.txt" }).to_string(), "content"),
        ("not json".into(), "cannot be used"),
    ] {
        session.command(&format!("/guard on before-tool rewrite {rewritten}"));
        assert_contains(write(&world, &session, "b.txt").error(), cause);
    }
    assert_eq!(shell(&world, "ls; ls .. | grep outside || true"), "a.txt\n");
}

#[test]
fn a_hook_can_answer_in_the_tools_place_unless_another_denies() {
    let (world, _server, session) = with(&["probe", "guard"], "");
    session.command("/probe on before-tool answer pretended");
    assert_eq!(write(&world, &session, "b.txt").ok(), "pretended");
    assert_eq!(world.read("b.txt"), None);
    session.command("/guard on before-tool deny b.txt");
    write(&world, &session, "b.txt").error();
}

#[test]
fn an_after_hook_can_rewrite_a_result_and_attach_context() {
    for format in Format::ALL {
        let world =
            echoing().speaking(format).with_plugin(fixture("probe")).with_plugin(fixture("guard"));
        world.write("a.txt", "the secret plan");
        let path = json!({ "path": "a.txt" });
        world.model.push(Reply::call("read", &path).and_call("read", &path));
        world
            .run(&["/probe on after-tool hide plan", "/guard on after-tool say mind this", "Read"])
            .succeeds();
        let request = last_request(&world);
        assert_eq!((request.count("the secret ***"), request.count("secret plan")), (2, 0));
        assert_eq!(request.count("[Notice from the plugin guard]\nmind this"), 2);
        assert_eq!(world.files_holding("secret plan"), [world.workspace.join("a.txt")]);
    }
}

#[test]
fn a_guard_that_traps_or_times_out_denies_and_says_how_to_disable_it() {
    let (world, server, session) = with(&["guard"], "hook_ms = 1000");
    for (act, cause) in [("panic broken", "broken"), ("loop", "hook_ms"), ("sleep", "hook_ms")] {
        session.command(&format!("/guard on before-tool {act}"));
        let denial = read(&world, &session).error();
        assert_contains(&denial, cause);
        assert_contains(&denial, "sideroom plugin disable guard");
    }
    server.post("/api/plugins/guard/disable", "").ok();
    read(&world, &session).ok();
}

#[test]
fn failing_roots_deny_writes_and_commands_but_not_reads() {
    let (world, _server, session) = with(&["probe"], "");
    for act in ["panic broken", "fail broken"] {
        session.command(&format!("/probe on roots {act}"));
        for denial in [write(&world, &session, "b.txt"), bash(&world, &session, "touch b.txt")] {
            assert_contains(denial.error(), "sideroom plugin disable probe");
        }
        read(&world, &session).ok();
    }
    assert_eq!(world.read("b.txt"), None);
}

#[test]
fn the_host_leaves_out_a_root_that_it_does_not_accept() {
    let (world, server, session) = with(&["probe"], "");
    let (mut events, good) = (server.events(), world.folder("good"));
    let bad = ["/", "..", utf8(&world.home)];
    session.command(&format!("/probe on roots say {}\n{}", bad.join("\n"), good.display()));
    write(&world, &session, good.join("a.txt")).ok();
    for root in bad {
        assert_contains(notice_from(&mut events, "probe"), format!("{root} is left out"));
    }
    write(&world, &session, "../outside.txt").error();
    write(&world, &session, world.home.join("config.toml")).error();
}

#[test]
fn a_failing_prompt_section_is_skipped_with_a_notice() {
    let (world, server, session) = with(&["probe"], "");
    let mut events = server.events();
    session.command("/probe on prompt panic no prompt");
    assert_contains(read(&world, &session).ok(), "the secret plan");
    assert_contains(notice_from(&mut events, "probe"), "no prompt");
}

#[test]
fn an_after_hook_that_traps_or_times_out_withholds_the_result() {
    let (world, server, session) = with(&["probe"], "hook_ms = 1000");
    let mut events = server.events();
    for (act, cause) in [("panic the secret plan", "the secret plan"), ("loop", "hook_ms")] {
        session.command(&format!("/probe on after-tool {act}"));
        assert_contains(read(&world, &session).error(), "sideroom plugin disable probe");
        assert_contains(notice_from(&mut events, "probe"), cause);
    }
    assert!(!last_request(&world).mentions("secret plan"));
    session.command("/probe on after-tool");
    assert_contains(write(&world, &session, "a.txt").error(), "read");
}

#[test]
fn an_after_hook_that_only_watches_is_skipped_if_it_fails_and_changes_no_result() {
    let (world, server, session) =
        with_changed("probe", "events =", "only-watches = ['after-tool']\nevents =");
    let mut events = server.events();
    for (act, cause) in [("panic no hook", "no hook"), ("hide plan", "only-watches")] {
        session.command(&format!("/probe on after-tool {act}"));
        assert_contains(read(&world, &session).ok(), "the secret plan");
        assert_contains(notice_from(&mut events, "probe"), cause);
    }
}

#[test]
fn an_amended_result_keeps_its_images() {
    let (world, _server, session) = with(&["probe", "looper"], "");
    session.command("/probe on after-tool hide anything");
    use_tool(&world, &session, "looper", json!({ "act": "image" })).ok();
    assert_eq!(last_request(&world).last().images.len(), 1);
}

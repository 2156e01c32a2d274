//! Finding sessions by what was said in them.

use sideroom_test_support::*;

use crate::common::*;

fn hits(server: &Server, searched: &str) -> Value {
    let encoded: String = searched.bytes().map(|byte| format!("%{byte:02x}")).collect();
    let mut found = server.get(&format!("/api/sessions?search={encoded}")).ok();
    assert_eq!(column(&found["sessions"], "id"), column(&found["hits"], "session"));
    found["hits"].take()
}

/// Makes the index take all that has been said so far, as it does at once for a long text.
fn fill_index(server: &Server) {
    server.session().ask(&"- ".repeat(10_000));
}

#[test]
fn any_part_of_a_text_is_found_in_any_script_and_case_before_and_after_it_is_indexed() {
    let world = echoing();
    world.model.answer_with(|_| Reply::text("Yes"));
    let server = world.serve();
    let said =
        ["Die Überweisung ist da", "Привет, мир", "请清空缓存", r#"run("a*b") OR 100% c:\x"#];
    let sessions = said.map(|text| (server.session(), text));
    for (session, text) in &sessions {
        session.ask("A title");
        session.ask(text);
    }
    for _ in 0..2 {
        for (searched, at, found) in [
            ("überweisung", 0, "Überweisung"),
            ("U\u{308}BERW", 0, "Überw"),
            ("weisung  IST", 0, "weisung ist"),
            ("привет", 1, "Привет"),
            ("缓存", 2, "缓存"),
            ("存", 2, "存"),
            (r#"("A*B") or 100%"#, 3, r#"("a*b") OR 100%"#),
            ("\"", 3, "\""),
            ("\\x", 3, "\\x"),
        ] {
            let (hits, (session, said)) = (hits(&server, searched), &sessions[at]);
            let [hit] = items(&hits) else { panic!("{searched}: {hits}") };
            assert_eq!(
                (text(&hit["session"]), text(&hit["found"])),
                (session.id.clone(), found.into())
            );
            assert_eq!(["before", "found", "after"].map(|it| text(&hit[it])).concat(), *said);
            assert_eq!(hit["message"], session.state()["messages"][2]["id"]);
        }
        for absent in ["weisung da", "存缓", "NEAR(", "a*c", "\u{307}"] {
            assert_eq!(hits(&server, absent), json!([]), "{absent}");
        }
        fill_index(&server);
    }
}

#[test]
fn a_hit_in_an_aside_lists_the_session_that_it_belongs_to() {
    let world = echoing();
    let server = world.serve();
    let main = server.session();
    main.ask("Tell me of caches");
    let aside = main.aside("caches");
    aside.ask(&format!("{}What is eviction?{}", "Before. ".repeat(20), " After.".repeat(20)));
    let hit = hits(&server, "EVICTION")[0].take();
    assert_eq!([&hit["session"], &hit["fork"], &hit["plugin"]], [&*main.id, &aside.id, "aside"]);
    assert!(text(&hit["before"]).starts_with('…') && text(&hit["after"]).ends_with('…'));
    assert_eq!(hits(&server, "caches")[0]["fork"], Value::Null, "its own hit comes first");

    let listed = world.sideroom(&["session", "list", "--search", "eviction"]).succeeds().stdout;
    assert!(listed.starts_with(&main.id) && listed.lines().count() == 1, "{listed}");
    assert!(listed.contains("[aside] …") && listed.contains("What is eviction?"), "{listed}");
}

#[test]
fn a_new_title_is_found_and_nothing_of_an_old_title_or_a_deleted_session_stays() {
    let world = echoing();
    let server = world.serve();
    let (kept, deleted) = (server.session(), server.session());
    for title in ["Zyzzyva", "Quokka"] {
        server.patch(&kept.path(""), json!({ "title": title })).ok();
        fill_index(&server);
    }
    deleted.ask("Жучок");
    fill_index(&server);
    assert_eq!(hits(&server, "quokka")[0]["message"], Value::Null);
    assert_eq!(column(&hits(&server, "жуч"), "session"), [&*deleted.id]);

    server.delete(&deleted.path("")).ok();
    for gone in ["zyz", "жуч"] {
        assert_eq!(hits(&server, gone), json!([]));
        assert_eq!(world.files_holding(gone), [] as [&std::path::Path; 0]);
    }
    // The index gives the numbers of deleted texts out again.
    session_ids(&server)
        .iter()
        .filter(|id| **id != kept.id)
        .for_each(|id| drop(server.delete(&server.attach(id).path("")).ok()));
    kept.ask("Wombat");
    assert_eq!(column(&hits(&server, "wombat"), "session"), [&*kept.id]);
    assert_contains(world.sideroom(&["doctor"]).succeeds().stdout, "Database: is whole");
}

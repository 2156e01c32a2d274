use sideroom_test_support::*;

use crate::common::*;

fn page() -> Site {
    let body = b"<head><title>T</title></head><h1>Caf\xe9</h1><script>run()</script>\
        <p>A <a href=\"/b\">link</a>.";
    Site::start(|visit| visit.reply(200, "content-type: text/html; charset=ISO-8859-1\r\n", body))
}

/// Answers each approval in turn, and returns the tool's result.
fn fetch(world: &World, session: &Session, site: &Site, answers: &[(&Site, &str)]) -> String {
    world.model.push(Reply::call("fetch", json!({ "url": site.url("/") })));
    session.send("Fetch").ok();
    for (asked, answer) in answers {
        let approval = session.wait_for_approval();
        assert_contains(text(&approval["title"]), &asked.host);
        let decision = match *answer {
            "no" => json!({ "allow": false }),
            remember => json!({ "allow": true, "remember": remember }),
        };
        decide(session, &approval, decision).ok();
    }
    session.wait_until_idle();
    session.texts("tool").pop().unwrap()
}

#[test]
fn a_page_comes_as_markdown_once_its_host_is_approved() {
    let (world, site) = (echoing(), page());
    let server = world.serve();
    let session = server.session();
    assert_contains(fetch(&world, &session, &site, &[(&site, "no")]), "not been approved");
    assert_eq!(site.seen().len(), 0);
    let page = fetch(&world, &session, &site, &[(&site, "once")]);
    assert_contains(&page, "# Café\n\nA [link](/b).");
    assert_lacks(&page, "run()");
    fetch(&world, &session, &site, &[(&site, "no")]);
    assert_eq!(site.seen().len(), 1);
}

#[test]
fn a_redirect_to_another_host_is_asked_about_anew() {
    let (world, target) = (echoing(), page());
    let location = format!("location: {}\r\n", target.url("/"));
    let start = Site::start(move |visit| visit.reply(302, &location, b""));
    let server = world.serve();
    fetch(&world, &server.session(), &start, &[(&start, "workspace"), (&target, "no")]);
    assert_eq!((start.seen().len(), target.seen().len()), (1, 0));
    assert_contains(fetch(&world, &server.session(), &start, &[(&target, "once")]), "Café");
}

#[test]
fn an_aside_fetches_only_from_hosts_that_are_allowed_already() {
    let (world, allowed, other) = (echoing(), page(), page());
    let server = world.serve();
    let parent = server.session();
    fetch(&world, &parent, &allowed, &[(&allowed, "session")]);
    let aside = parent.aside("Café");
    assert_contains(fetch(&world, &aside, &allowed, &[]), "# Café");
    assert_contains(fetch(&world, &aside, &other, &[]), "can never ask");
    assert_eq!(other.seen().len(), 0);
}

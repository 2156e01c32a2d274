use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use sideroom_test_support::{
    Reply, Server, Session, World, assert_contains, assert_lacks, json, text,
};

use crate::world;

/// Gives every request the same answer, and counts them.
struct Site {
    host: String,
    visits: Arc<AtomicUsize>,
}

impl Site {
    fn answering(head: String, body: &'static [u8]) -> Self {
        let (listener, visits) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<AtomicUsize>::default());
        let site =
            Self { host: listener.local_addr().unwrap().to_string(), visits: visits.clone() };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                visits.fetch_add(1, Ordering::SeqCst);
                let head = format!("HTTP/1.1 {head}\r\nconnection: close\r\n\r\n");
                stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
            }
        });
        site
    }

    fn page() -> Self {
        let body = b"<head><title>T</title></head><h1>Caf\xe9</h1><script>run()</script><p>A <a href=\"/b\">link</a>.";
        Self::answering("200 OK\r\ncontent-type: text/html; charset=ISO-8859-1".into(), body)
    }

    fn visits(&self) -> usize {
        self.visits.load(Ordering::SeqCst)
    }
}

/// Answers each approval in turn, and returns the tool's result.
fn fetch(
    world: &World,
    server: &Server,
    session: &Session,
    site: &Site,
    answers: &[(&Site, &str)],
) -> String {
    world
        .model
        .push(Reply::call("fetch", json!({ "url": format!("http://{}/", site.host) })))
        .push(Reply::text("Done."));
    session.send("Fetch").ok();
    for (asked, answer) in answers {
        let approval = session.wait_for_approval();
        assert_contains(text(&approval["title"]), &asked.host);
        let decision = if *answer == "no" {
            json!({ "allow": false })
        } else {
            json!({ "allow": true, "remember": answer })
        };
        server.post(&format!("/api/approvals/{}", text(&approval["id"])), decision).ok();
    }
    session.wait_until_idle();
    session.texts("tool").pop().unwrap()
}

#[test]
fn a_page_comes_as_markdown_once_its_host_is_approved() {
    let (world, site) = (world(), Site::page());
    let server = world.serve();
    let session = server.session();
    assert_contains(fetch(&world, &server, &session, &site, &[(&site, "no")]), "not been approved");
    assert_eq!(site.visits(), 0);
    let page = fetch(&world, &server, &session, &site, &[(&site, "once")]);
    assert_contains(&page, "# Café\n\nA [link](/b).");
    assert_lacks(&page, "run()");
    fetch(&world, &server, &session, &site, &[(&site, "no")]);
    assert_eq!(site.visits(), 1);
}

#[test]
fn a_redirect_to_another_host_is_asked_about_anew() {
    let (world, target) = (world(), Site::page());
    let start = Site::answering(format!("302 Found\r\nlocation: http://{}/", target.host), b"");
    let server = world.serve();
    fetch(&world, &server, &server.session(), &start, &[(&start, "workspace"), (&target, "no")]);
    assert_eq!((start.visits(), target.visits()), (1, 0));
    assert_contains(
        fetch(&world, &server, &server.session(), &start, &[(&target, "once")]),
        "Café",
    );
}

#[test]
fn an_aside_fetches_only_from_hosts_that_are_allowed_already() {
    let (world, allowed, other) = (world(), Site::page(), Site::page());
    let server = world.serve();
    let parent = server.session();
    fetch(&world, &server, &parent, &allowed, &[(&allowed, "session")]);
    let anchor = json!({ "parentSessionId": parent.id, "anchor": { "exact": "Café" } });
    let aside =
        server.attach(&text(&server.remote("aside/create", anchor).ok()["record"]["subSessionId"]));
    assert_contains(fetch(&world, &server, &aside, &allowed, &[]), "# Café");
    assert_contains(fetch(&world, &server, &aside, &other, &[]), "can never ask");
    assert_eq!(other.visits(), 0);
}

use std::net::{Ipv4Addr, TcpListener};

use sideroom_test_support::*;

use crate::common::*;
use crate::world;

#[test]
fn every_api_route_needs_the_token() {
    let world = world();
    let server = world.serve();
    let api = server.get("/api/openapi.json").ok();
    let paths = api["paths"].as_object().unwrap();
    assert!(paths.contains_key("/api/sessions/{id}/messages"));
    assert!(paths.contains_key("/api/chat/slots/{slot}/side/turn"));
    let stranger = server.without_header("authorization");
    for (path, methods) in paths {
        let path = path.replace(['{', '}'], "");
        for method in methods.as_object().unwrap().keys() {
            let answer = match method.as_str() {
                "get" => stranger.get(&path),
                "delete" => stranger.delete(&path),
                "patch" => stranger.patch(&path, ""),
                _ => stranger.post(&path, ""),
            };
            assert_contains(answer.fails(401), "Bearer");
        }
    }
    assert_eq!(stranger.get("/").status, 200);
    stranger.get(&format!("/api/sessions?token={TOKEN}")).fails(401);
    assert!(stranger.try_events(&format!("token={TOKEN}")).is_ok());
    for query in ["", "token=", "token=wrong"] {
        assert_eq!(stranger.try_events(query).err().map(|it| it.status), Some(401), "{query}");
    }
}

#[test]
fn a_wrong_token_origin_or_host_is_refused_over_http_and_websocket() {
    let world = world();
    let server = world.serve();
    let (port, other_port) = (server.port, world.model.address().port());
    for (header, value, status) in [
        ("authorization", "Bearer ".into(), 401),
        ("authorization", format!("Bearer {TOKEN}x"), 401),
        ("authorization", format!("Basic {TOKEN}"), 401),
        ("origin", "https://site.example".into(), 403),
        ("origin", "null".into(), 403),
        ("origin", format!("http://127.0.0.1:{other_port}"), 403),
        ("origin", format!("http://localhost:{port}.site.example"), 403),
        ("host", format!("site.example:{port}"), 403),
        ("host", format!("127.0.0.1:{other_port}"), 403),
    ] {
        let client = server.with_header(header, &value);
        client.post("/api/sessions", json!({ "workspace": world.workspace })).fails(status);
        assert_eq!(client.try_events("").err().map(|it| it.status), Some(status), "{value}");
    }
    assert!(session_ids(&server).is_empty());
    for own in [format!("http://127.0.0.1:{port}"), format!("http://localhost:{port}")] {
        server.with_header("origin", &own).get("/api/sessions").ok();
        server.with_header("origin", &own).events();
    }
}

#[test]
fn without_a_chosen_token_the_printed_address_holds_a_random_one() {
    let world = world();
    let [first, second] = [(); 2].map(|()| {
        let mut command = world.command(&[]);
        command.env_remove("SIDEROOM_TOKEN");
        let server = Server::start(command, &world.workspace);
        let token = server.url.split_once("#token=").unwrap().1.to_owned();
        server.get("/api/info").fails(401);
        server.with_header("authorization", &format!("Bearer {token}")).get("/api/info").ok();
        token
    });
    assert!(first.len() >= 32 && first != second);
}

#[test]
fn a_command_sees_neither_the_token_nor_a_key() {
    let world = echoing();
    let server = world.serve();
    let session = server.session_with(json!({ "mode": "full-access" }));
    let variables = bash(&world, &session, "env").ok();
    assert_contains(&variables, "HOME=");
    assert_lacks(&variables, TOKEN);
    assert_lacks(&variables, KEY);
}

#[test]
fn a_busy_port_is_named_with_the_fix() {
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    world().sideroom(&["serve", "--no-open", "--port", &port]).fails_saying(&[&port, "--port"]);
}

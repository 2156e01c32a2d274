//! MCP servers over HTTP that stray from the specification, or fail.

use std::sync::{Arc, Mutex};

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use sideroom_test_support::*;
use tokio::runtime::Runtime;

use super::{results, set_up_servers, world};

/// Sets up the server `db`, whose URL holds a secret. It ends with the returned runtime.
/// `answer` gets each request, and the session that it names.
fn serve(
    world: &World,
    answer: impl Fn(&Value, Option<&str>) -> Response + Clone + Send + Sync + 'static,
) -> Runtime {
    let handle = async move |headers: HeaderMap, Json(message): Json<Value>| match message["id"] {
        Value::Null => StatusCode::ACCEPTED.into_response(),
        _ => answer(&message, headers.get("mcp-session-id").map(|id| id.to_str().unwrap())),
    };
    let runtime = Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}/mcp?key=sesame", listener.local_addr().unwrap());
    let routes = axum::Router::new().route("/mcp", post(handle));
    runtime.spawn(axum::serve(listener, routes).into_future());
    let headers = json!({ "Accept": "application/json, text/event-stream" });
    set_up_servers(world, json!({ "db": { "url": url, "headers": headers } }));
    runtime
}

/// The answer of a server with no name, odd capabilities and one tool that can be called.
fn sloppy_answer(request: &Value) -> Value {
    let result = match text(&request["method"]).as_str() {
        "initialize" => json!({ "protocolVersion": "2025-03-26", "capabilities": { "tools": [] } }),
        "tools/list" => json!({ "tools": [
            { "name": "peek", "inputSchema": {} },
            { "name": "task", "inputSchema": {}, "execution": { "taskSupport": "required" } },
        ] }),
        _ => json!({ "content": [{ "type": "text", "text": "peeked" }] }),
    };
    json!({ "id": request["id"], "result": result, "error": null })
}

fn events(body: String) -> Response {
    ([("content-type", "text/event-stream")], body).into_response()
}

fn peek(world: &World) -> String {
    world.model.push(Reply::call("db__peek", "{}"));
    world.run(&["Go"]).succeeds();
    results(world).pop().unwrap()
}

#[test]
fn sloppy_answers_are_read_as_json_as_events_and_in_batches() {
    let forms: [fn(Value) -> Response; 4] = [
        |answer| Json(answer).into_response(),
        |answer| Json([answer]).into_response(),
        |answer| events(format!("data: hello\n\ndata: 1\n\ndata: {answer}\n\n")),
        |answer| events(format!("data: [{answer}]\n\n")),
    ];
    for form in forms {
        let world = world();
        let _server = serve(&world, move |request, _| form(sloppy_answer(request)));
        assert_eq!(world.run(&["/mcp"]).succeeds().stdout.trim(), "db: db__peek");
        assert_eq!(peek(&world), "peeked");
    }
}

#[test]
fn a_call_is_sent_again_in_a_new_session_if_the_server_has_lost_the_first() {
    for status in [StatusCode::NOT_FOUND, StatusCode::BAD_REQUEST] {
        let (world, log) = (world(), Arc::new(Mutex::new(Vec::new())));
        let heard = log.clone();
        let _server = serve(&world, move |request, session| {
            let (method, mut heard) = (text(&request["method"]), heard.lock().unwrap());
            let new_session = if heard.is_empty() { "first" } else { "second" };
            heard.push(format!("{method} in {}", session.unwrap_or("none")));
            if method == "tools/call" && session == Some("first") {
                return status.into_response();
            }
            ([("mcp-session-id", new_session)], Json(sloppy_answer(request))).into_response()
        });
        assert_eq!(peek(&world), "peeked");
        let again = ["initialize in none", "tools/call in second", "tools/list in second"];
        assert_eq!(log.lock().unwrap()[3..], again);
    }
}

#[test]
fn a_failed_call_is_sent_once_and_gives_its_cause() {
    let failures: [(fn() -> _, &str); 5] = [
        (|| (StatusCode::BAD_GATEWAY, "out of cheese").into_response(), "Gateway: out of cheese"),
        (|| StatusCode::UNAUTHORIZED.into_response(), "a token under `headers`"),
        (|| "<html>".into_response(), "not JSON-RPC"),
        (|| events(String::new()), "hung up before it answered"),
        // This stream could be resumed, but the server refuses that.
        (|| events("id: 1\nretry: 0\ndata:\n\n".into()), "hung up before it answered"),
    ];
    for (failure, cause) in failures {
        let (world, calls) = (world(), Arc::new(Mutex::new(0)));
        let counted = calls.clone();
        let _server = serve(&world, move |request, _| {
            if request["method"] == "tools/call" {
                *counted.lock().unwrap() += 1;
                return failure();
            }
            ([("mcp-session-id", "only")], Json(sloppy_answer(request))).into_response()
        });
        assert_contains(peek(&world), cause);
        assert_eq!(*calls.lock().unwrap(), 1);
    }
}

#[test]
fn a_failed_start_gives_its_cause_and_not_the_url() {
    let world = world();
    let server = serve(&world, |request, _| {
        let result = json!({ "protocolVersion": "1999-01-01" });
        Json(json!({ "id": request["id"], "result": result })).into_response()
    });
    assert_contains(world.run(&["/mcp"]).succeeds().stdout, "it speaks MCP 1999-01-01");
    drop(server);
    let listing = world.run(&["/mcp"]).succeeds().stdout;
    assert_contains(&listing, "db failed: it cannot be reached");
    assert_lacks(listing, "sesame");
}

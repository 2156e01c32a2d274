//! The aside guest.

mod commands;
mod conversation;
mod records;

use sideroom_test_support::*;

use crate::common::*;

/// A served session with one finished turn.
fn parent_of(world: &World) -> (Server, Session) {
    let server = world.serve();
    let parent = server.session();
    parent.ask("the main task");
    (server, parent)
}

fn create(parent: &Session, anchor: Value) -> Response {
    parent.client.remote("aside/create", json!({ "parentSessionId": parent.id, "anchor": anchor }))
}

fn records(parent: &Session) -> Value {
    parent.client.remote("aside/list", json!({ "parentSessionId": parent.id })).ok()["records"]
        .take()
}

/// `method` is `delete`, `send` or `promote`.
fn act_on(parent: &Session, method: &str, aside: &str) -> Response {
    let body = json!({ "parentSessionId": parent.id, "subSessionId": aside });
    parent.client.remote(&format!("aside/{method}"), body)
}

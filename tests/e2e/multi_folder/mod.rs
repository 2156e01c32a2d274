//! The multi-folder guest.

mod list;
mod notices;
mod tools;

use std::path::Path;

use sideroom_test_support::*;

use crate::common::*;

/// Calls a remote for the world's workspace, unless `body` names another.
fn remote(world: &World, client: &Client, method: &str, mut body: Value) -> Response {
    if body["workspace"].is_null() {
        body["workspace"] = json!(world.workspace);
    }
    client.remote(&format!("multiFolder/{method}"), body)
}

/// `verb` is `add` or `remove`.
#[track_caller]
fn change(session: &Session, verb: &str, folder: &Path) -> String {
    session.command(&format!("/multi-folder {verb} {}", folder.display()))
}

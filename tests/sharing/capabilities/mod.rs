//! Each import works within its grant, and nowhere else.

mod exec;
mod files;
mod http;
mod model;
mod timers;

use sideroom_test_support::component::capabilities;
use sideroom_test_support::*;

use crate::{plugin, world};

/// A server with the `capabilities` fixture installed, and a session.
pub struct Rig {
    pub server: Server,
    pub session: String,
    pub world: World,
}

impl Rig {
    pub fn new(permissions: &[&str], tables: &str) -> Self {
        Self::within(world(), permissions, tables)
    }

    pub fn within(world: World, permissions: &[&str], tables: &str) -> Self {
        world.write(world.root.join("capabilities.wasm"), capabilities(permissions, tables));
        plugin(&world, "install ../capabilities.wasm --yes").succeeds();
        let server = world.serve();
        Self { session: server.session().id, server, world }
    }

    pub fn in_mode(&self, mode: &str) -> String {
        self.server.session_with(json!({ "mode": mode })).id
    }

    pub fn ephemeral(&self) -> String {
        text(&self.call(&self.session, "fork-in-memory", "").ok())
    }

    /// An empty `session` makes the call for none.
    #[track_caller]
    pub fn call(&self, session: &str, verb: &str, subject: &str) -> Response {
        self.call_with(session, verb, subject, json!({}))
    }

    #[track_caller]
    pub fn call_with(&self, session: &str, verb: &str, subject: &str, mut more: Value) -> Response {
        (more["verb"], more["subject"]) = (json!(verb), json!(subject));
        if !session.is_empty() {
            more["session"] = json!(session);
        }
        self.server.remote("capabilities/use", more)
    }
}

#[test]
fn with_no_grant_every_import_is_denied_with_what_to_add() {
    let rig = Rig::new(&[], "");
    let site = Site::echoing();
    rig.world.write("a.txt", "a");
    for (verb, subject, advice) in [
        ("read", "a.txt", "[files]"),
        ("write", "a.txt", "[files]"),
        ("run", "sh", "[exec]"),
        ("data-folder", "", "[exec]"),
        ("writable-roots", "", "[exec]"),
        ("fetch", &site.url("/"), "[http]"),
        ("complete", "", "model"),
        ("start", "soon", "timers"),
    ] {
        assert_contains(rig.call(&rig.session, verb, subject).fails(403), advice);
    }
    assert_eq!((site.seen().len(), rig.world.model.request_count()), (0, 0));
}

//! The sessions that write, each made as a user makes it.

use sideroom_test_support::{Server, Session, World, json, text};

use super::places::SECONDARY;
use crate::orders::{last_word, order, side_chat};

pub struct Writer {
    pub name: &'static str,
    pub session: Session,
    /// Whatever the mode of the main session.
    pub is_read_only: bool,
    pub has_jobs: bool,
}

/// All but the side chat have come through a crash.
pub fn all(world: &World) -> (Server, Vec<Writer>) {
    let server = world.serve();
    let main = server.session();
    main.command(&format!("/multi-folder add {}", world.root.join(SECONDARY).display()));
    let subagent = |read_only| {
        let task = json!({ "task": "Get ready", "read_only": read_only });
        last_word(&order(&main, &[("delegate", task)])[0]).to_owned()
    };
    let (subagent, reader) = (subagent(false), subagent(true));
    let anchor = json!({ "parentSessionId": main.id, "anchor": { "exact": "Done" } });
    let aside = text(&server.remote("aside/create", anchor).ok()["record"]["subSessionId"]);
    let promoted = main.command("/aside-promote");
    side_chat(&server, &main, "Ready?");
    let kept = main.command("/side-keep");
    server.kill();

    let server = world.serve();
    let side = side_chat(&server, &server.attach(&main.id), "Ready?");
    let writers = [
        ("main", &*main.id, false, true),
        ("subagent", &subagent, false, false),
        ("read-only-subagent", &reader, true, false),
        ("aside", &aside, true, false),
        ("side-chat", &side.id, true, false),
        ("promoted-aside", last_word(&promoted), false, true),
        ("kept-side-chat", last_word(&kept), false, true),
    ];
    let writers = writers.map(|(name, id, is_read_only, has_jobs)| Writer {
        name,
        session: server.attach(id),
        is_read_only,
        has_jobs,
    });
    (server, writers.into())
}

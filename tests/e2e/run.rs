//! `sideroom run`.

use sideroom_test_support::*;

use crate::world;

#[test]
fn run_and_serve_share_their_sessions() {
    let world = world();
    world.model.push(Reply::text("Hello.")).push(Reply::text("Again."));
    let output = world.run(&["Hi"]).succeeds();
    assert_eq!(output.stdout, "Hello.\n");
    let server = world.serve();
    let session = server.attach(&output.session());
    session.ask("Once more");
    assert_eq!(session.texts("assistant"), ["Hello.", "Again."]);
    server.stop();
}

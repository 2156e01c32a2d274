use serde_json::json;
use sideroom_api::Mode;

use crate::rig::{EPHEMERAL, Rig, assert_has, names_in};

crate::tests![
    caches_last_for_their_workspace_only,
    a_read_only_or_ephemeral_session_leaves_nothing_in_the_home,
];

/// As a tool that follows the XDG convention finds it.
const CACHE: &str = "${XDG_CACHE_HOME:-~/.cache}/made-up-tool";

async fn fill(rig: &Rig) {
    rig.ok("bash", json!({"command": format!("mkdir -p {CACHE} && echo fetched > {CACHE}/a")}))
        .await;
    assert_has(&rig.ok("bash", show()).await, "fetched");
}

fn show() -> serde_json::Value {
    json!({"command": format!("cat {CACHE}/a")})
}

async fn caches_last_for_their_workspace_only(mut rig: Rig) {
    fill(&rig).await;
    rig.toolbox.end_session(rig.session);
    rig.session = "two";
    assert_has(&rig.ok("bash", show()).await, "fetched");
    rig.workspace = rig.outside.clone();
    rig.fails("bash", show()).await;
}

async fn a_read_only_or_ephemeral_session_leaves_nothing_in_the_home(mut rig: Rig) {
    for (session, mode) in [("one", Mode::ReadOnly), (EPHEMERAL, Mode::WorkspaceWrite)] {
        (rig.session, rig.mode) = (session, mode);
        fill(&rig).await;
        assert!(names_in(&rig.home).is_empty());
    }
}

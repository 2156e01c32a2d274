use serde_json::json;
use sideroom_api::Mode;

use crate::rig::{EPHEMERAL, Rig, assert_has, names_in};

crate::tests![
    caches_last_for_their_workspace_only,
    a_read_only_or_ephemeral_session_leaves_nothing_in_the_home,
];

const FILL: &str = "for cache in ${CARGO_HOME:?} ${npm_config_cache:?} ${PIP_CACHE_DIR:?}; do \
    mkdir -p $cache && echo fetched > $cache/a || exit; done";

async fn fill(rig: &Rig) {
    let arguments = json!({"command": FILL, "access": "network", "reason": "x"});
    let output = rig.run(rig.asks("bash", arguments).await.1).await;
    assert!(!output.is_error, "{}", output.text);
}

async fn caches_last_for_their_workspace_only(mut rig: Rig) {
    fill(&rig).await;
    rig.toolbox.end_session(rig.session);
    rig.session = "two";
    let file = rig.ok("bash", json!({"command": "printf %s $npm_config_cache/a"})).await;
    assert!(file.starts_with(rig.home.to_str().unwrap()), "{file}");
    let show = json!({"command": format!("cat {file}")});
    assert_has(&rig.ok("bash", show.clone()).await, "fetched");
    rig.workspace = rig.outside.clone();
    rig.fails("bash", show).await;
}

async fn a_read_only_or_ephemeral_session_leaves_nothing_in_the_home(mut rig: Rig) {
    for (session, mode) in [("one", Mode::ReadOnly), (EPHEMERAL, Mode::WorkspaceWrite)] {
        (rig.session, rig.mode) = (session, mode);
        fill(&rig).await;
        assert_has(&rig.ok("bash", json!({"command": "cat $PIP_CACHE_DIR/a"})).await, "fetched");
        assert!(names_in(&rig.home).is_empty());
    }
}

use sideroom_test_support::component::bare;
use sideroom_test_support::*;

use crate::capabilities::Rig;
use crate::{plugin, world};

#[test]
fn a_log_outlasts_its_process_and_is_capped_and_shown_as_text() {
    let world = world();
    world.configure("[limits]\nplugin_log_bytes = 4000");
    world.write("bare.wasm", bare("1.0", ""));
    plugin(&world, "install bare.wasm").succeeds();
    assert_contains(plugin(&world, "logs bare").succeeds().stderr, "logged nothing");
    let lines =
        ["/bare times 1000 print line #.", "/bare print \u{1b}[2Jcleared", "/bare panic at last"];
    world.run(&lines).fails_saying(&["at last"]);
    let log = plugin(&world, "logs bare").succeeds().stdout;
    assert!(log.len() <= 4000, "{} bytes", log.len());
    for part in ["line 999.", "cleared", "at last"] {
        assert_contains(&log, part);
    }
    assert_lacks(log, "\u{1b}");
    assert_contains(world.serve().get("/api/plugins/bare/log").body, "line 999.");
}

#[test]
fn what_is_logged_for_an_ephemeral_session_stays_in_memory() {
    let rig = Rig::new(&[], "");
    rig.call(&rig.session, "log", "for the record").ok();
    rig.call(&rig.ephemeral(), "log", "off the record").ok();
    let shown = text(&rig.server.get("/api/plugins/capabilities/log").ok()["text"]);
    for line in ["for the record", "off the record"] {
        assert_eq!(shown.matches(line).count(), 1, "{shown}");
    }
    assert_eq!(plugin(&rig.world, "logs capabilities").stdout, "info: for the record\n");
    assert!(rig.world.files_holding("off the record").is_empty());
}

use sideroom_test_support::*;

use super::Rig;

const RANG: &str = "capabilities.rang";
const AN_HOUR: u64 = 3_600_000;

#[test]
fn a_timer_rings_once_in_its_session_and_its_name_replaces_it() {
    let rig = Rig::new(&["timers"], "");
    let mut events = rig.server.events();
    let sessions = [rig.session.clone(), rig.in_mode("read-only"), rig.ephemeral()];
    for session in &sessions {
        rig.call_with(session, "start", "bell", json!({ "ms": AN_HOUR })).ok();
        rig.call(session, "start", "bell").ok();
        assert_eq!(events.wait_for(RANG), json!({ "name": "bell", "session": session }));
    }
    assert_eq!(events.seen(RANG).len(), sessions.len());
    rig.call("", "start", "bell").fails(400);
}

#[test]
fn a_session_has_only_so_many_timers_and_cancelling_frees_one() {
    let rig = Rig::new(&["timers"], "");
    let start = |name: &str| rig.call_with(&rig.session, "start", name, json!({ "ms": AN_HOUR }));
    (0..64).for_each(|number| drop(start(&number.to_string()).ok()));
    start("one more").fails(429);
    rig.call(&rig.session, "cancel", "0").ok();
    start("one more").ok();
}

//! What a plugin that spins or floods costs the sessions that it is not running for.

use sideroom_test_support::steps::distinct_read;
use sideroom_test_support::{MockModel, Reply, World, fixture, json};

use crate::binary;
use crate::report::{Target, alternate, row, seconds};

/// Each with the act of the `probe` fixture, and in how many sessions it goes on at once.
const NUISANCES: [(&str, &str, usize); 4] = [
    ("spins", "loop", 1),
    ("spins in 16 sessions", "loop", 16),
    ("floods its log", "times 4000000000 print line #", 1),
    ("floods its storage", "times 4000000000 set everywhere key #", 1),
];

pub fn slowdown() {
    let mut world = World::new(binary()).with_plugin(fixture("probe"));
    world.write("a.txt", "a line of the file\n");
    world.model = MockModel::for_benchmark(|request| match request.results {
        so_far @ ..20 => Reply::call("read", distinct_read(so_far)),
        _ => Reply::text("Done."),
    });
    let server = world.serve();
    let turns = || seconds(|| (0..10).for_each(|_| drop(server.session().ask("Read"))));
    for (what, act, count) in NUISANCES {
        let disturbed = || {
            let mut events = server.events();
            let start = |_| {
                let session = server.session_with(json!({ "model": "offline" }));
                session.send(&format!("call probe {}", json!({ "act": act }))).ok();
                events.wait_where("session.tool-started", |it| it["session"] == *session.id);
                session
            };
            let nuisances: Vec<_> = (0..count).map(start).collect();
            drop(events);
            let took = turns();
            for session in nuisances {
                assert_eq!(session.state()["running"], true, "the plugin has stopped too soon");
                session.stop();
            }
            took
        };
        let work = format!("Ten turns of 20 reads while a plugin {what}");
        let rounds = alternate(9, disturbed, turns);
        row(&work, "while it is idle", Target::Within(2.0), rounds);
    }
}

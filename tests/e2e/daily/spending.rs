use sideroom_test_support::*;

use crate::world;

fn priced() -> World {
    let world = world();
    let prices = "prices = [{ input = 2, cached_input = 1, cache_write = 2, output = 10 }]";
    world.configure(&format!("[providers.openai.model.mock]\ncontext_window = 10_000\n{prices}"));
    world
}

#[test]
fn a_turn_reports_its_tokens_cache_hits_context_and_cost() {
    let world = priced();
    world.write("a.txt", "text");
    world.model.push(Reply::call("read", json!({ "path": "a.txt" })).with_usage(1_000, 0, 100));
    world.model.push(Reply::text("Done.").with_usage(2_400, 1_000, 100));
    let stderr = world.run(&["Read"]).succeeds().stderr;
    assert_contains(
        stderr,
        "3400 tokens in (1000 cached), 200 out, 75% of the context left, $0.0078",
    );
}

#[test]
fn a_turns_cost_has_its_compaction_and_its_subagent_but_its_context_is_its_own() {
    let world = priced();
    world.model.push(Reply::text("Noted.").with_usage(9_000, 0, 10));
    world.model.push(Reply::text("A summary.").with_usage(4_000, 0, 40));
    world.model.push(Reply::call("delegate", json!({ "task": "Count" })).with_usage(300, 0, 3));
    world.model.push(Reply::text("Three.").with_usage(5_000, 0, 50));
    world.model.push(Reply::text("Done.").with_usage(993, 0, 7));
    let stderr = world.run(&[&"An old, long message. ".repeat(200), "Go"]).succeeds().stderr;
    assert_contains(
        stderr,
        "10293 tokens in (0 cached), 100 out, 90% of the context left, $0.0216",
    );
}

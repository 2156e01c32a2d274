//! Arguments as models habitually send them.

use sideroom_test_support::steps::use_tool;
use sideroom_test_support::{World, assert_contains, json};

/// Its guard keeps `secret.txt` from being read, and its tool gives back what it got.
const PLUGIN: &str = "import { beforeTool, tool } from 'sideroom';
beforeTool('read', (use) => (use.arguments.path === 'secret.txt' ? { deny: 'Not that one.' } : undefined));
const properties = {
    max_count: { type: 'integer' }, id: { type: 'string' }, note: { type: 'string' },
    flags: { type: 'array', items: { type: 'boolean' } }, either: { type: ['string', 'number'] },
};
tool('mirror', { description: 'Mirrors.', input: { type: 'object', properties, additionalProperties: false }, run: (it) => it });";

fn world() -> World {
    let world = World::new(env!("CARGO_BIN_EXE_sideroom")).echoing().with_engine();
    let plugin = world.write("../habits.js", PLUGIN);
    world.with_plugin(plugin)
}

#[test]
fn the_built_in_tools_take_what_is_plain_and_guards_see_the_documented_form() {
    let world = world();
    world.write("a.txt", "one\ntwo\nthree\ntwo\n");
    world.write("secret.txt", "private");
    let server = world.serve();
    let session = server.session_with(json!({ "mode": "full-access" }));
    let call = |name, arguments| use_tool(&world, &session, name, arguments);

    assert!(
        call("read", json!({ "file_path": "a.txt", "offset": "3", "limit": "1" }))
            .ok()
            .starts_with("three")
    );
    assert!(call("read", json!({ "filePath": "a.txt", "offset": 0 })).ok().starts_with("one"));
    let edit = |all| json!({ "file_path": "a.txt", "old_string": "two", "newText": "2", "replace_all": all });
    assert_contains(call("edit", edit("false")).error(), "occurs 2 times");
    call("edit", edit("True")).ok();
    assert_eq!(world.read("a.txt").unwrap(), "one\n2\nthree\n2\n");
    assert_contains(
        call("bash", json!({ "command": "echo hi", "description": "Greets" })).ok(),
        "hi",
    );

    assert_contains(call("read", json!({ "file_path": "secret.txt" })).error(), "Not that one.");
    let both = json!({ "path": "a.txt", "file_path": "secret.txt" });
    assert_contains(call("read", both).error(), "unknown field `file_path`");
    assert_contains(call("read", json!({ "path": "a.txt", "offset": "three" })).error(), "offset");
}

#[test]
fn a_plugins_tool_gets_its_arguments_as_its_schema_has_them() {
    let world = world();
    let server = world.serve();
    let session = server.session();
    let given = json!({ "maxCount": " 7", "id": 42, "note": null, "flags": "[\"true\", false]", "either": "5" });
    assert_eq!(
        use_tool(&world, &session, "mirror", given).ok(),
        r#"{"either":"5","flags":[true,false],"id":"42","max_count":7}"#
    );
    assert_contains(
        use_tool(&world, &session, "mirror", json!({ "max_count": "7.5" })).error(),
        "max_count",
    );
}

//! A component that was not made for Sideroom.

use sideroom_test_support::steps::{last_request, use_tool};
use sideroom_test_support::{Value, World, assert_contains, fixture, json};

use crate::support::world;

fn described(world: &World, tool: &str) -> String {
    last_request(world).tools.iter().find(|it| it.name == tool).unwrap().description.clone()
}

#[test]
fn each_function_is_a_tool_with_its_own_types() {
    let world = world().echoing().with_plugin(fixture("plain"));
    let server = world.serve();
    let session = server.session();
    let call = |name, arguments| use_tool(&world, &session, name, arguments);
    let parsed = |text: String| serde_json::from_str::<Value>(&text).unwrap();

    assert_eq!(call("add_numbers", json!({ "a": 40, "b": 2 })).ok(), "42");
    let points =
        json!({ "one": { "x_pos": 0, "y_pos": 0.2 }, "other": { "x_pos": 3, "y_pos": 0 } });
    assert_eq!(parsed(call("middle", points).ok()), json!({ "x_pos": 1.5, "y_pos": 0.1 }));
    let square =
        json!({ "shape": { "tag": "square", "value": 100_000 }, "in_unit": "square-feet" });
    assert_eq!(
        parsed(call("measure_shape", square).ok()),
        json!({ "size": 10_000_000_000u64, "unit": "square-feet", "corners": [4, true] })
    );
    assert_eq!(
        call("measure_shape", json!({ "shape": { "tag": "dot" } })).error(),
        "a dot has no size"
    );
    assert_contains(call("add_numbers", json!({ "a": 1u64 << 40, "b": 2 })).error(), "2147483647");
    let empty_square = call("measure_shape", json!({ "shape": { "tag": "square" } }));
    assert_contains(empty_square.error(), "`shape`");
    assert_eq!(described(&world, "add_numbers"), "add-numbers(a: s32, b: s32) -> s32");
}

#[test]
fn it_gets_no_grant_and_is_held_to_the_limits() {
    let world = world().echoing().with_plugin(fixture("plain"));
    world.configure("[limits]\nplugin_call_ms = 1500");
    let file = world.write("a.txt", "private");
    let server = world.serve();
    let session = server.session();
    let failure = |name, arguments| use_tool(&world, &session, name, arguments).error();
    assert_contains(failure("read_file", json!({ "path": file })), "No such file");
    assert_contains(failure("outside", json!({})), "example:shapes/weather");
    assert_contains(failure("spin", json!({})), "took too long");
}

#[test]
fn its_comments_describe_its_tools_and_it_can_be_installed() {
    let world = world().echoing();
    let comments = json!({
        "worlds": { "shapes": { "func_exports": { "add-numbers": "Adds two." } } },
        "interfaces": { "geometry": { "funcs": { "middle": { "docs": "Halfway." } } } },
    });
    let body = [b"\x0cpackage-docs\x01", comments.to_string().as_bytes()].concat();
    let header = [0, body.len() as u8 | 0x80, (body.len() >> 7) as u8];
    let component = std::fs::read(fixture("plain")).unwrap();
    world.write("My Shapes.wasm", [&component[..], &header, &body].concat());

    let installed = world.sideroom(&["plugin", "install", "My Shapes.wasm", "--yes"]).succeeds();
    assert_contains(installed.stdout, "my-shapes");
    assert_contains(installed.stderr, "[constructor]pen is no tool");
    world.run(&["Hello"]).succeeds();
    assert_contains(described(&world, "add_numbers"), "Adds two.\n\nadd-numbers(");
    assert_contains(described(&world, "middle"), "Halfway.");
}

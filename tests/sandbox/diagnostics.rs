//! The example plugin `diagnostics`, with a real language server: `npm ci --prefix tests/sandbox/pyright`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::desk::Desk;

tests![pyright_tells_the_model_of_each_real_error];

static COMPONENT: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--release", "--package", "diagnostics"]);
    cargo.args(["--target", "wasm32-wasip2", "--target-dir", "target"]);
    assert!(cargo.current_dir(in_checkout("guests")).status().unwrap().success());
    in_checkout("guests/target/wasm32-wasip2/release/diagnostics.wasm")
});

fn pyright_tells_the_model_of_each_real_error(mut desk: Desk) {
    let programs = in_checkout("tests/sandbox/pyright/node_modules/.bin");
    assert!(programs.exists(), "run `npm ci --prefix tests/sandbox/pyright` first");
    desk.set("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
    desk.world.sideroom(&["plugin", "install", utf8(&COMPONENT), "--yes"]).succeeds();
    let mut events = desk.server().events();
    let heard_after = |tool, arguments| {
        desk.call(tool, arguments).ok();
        last_request(&desk.world).messages.last().unwrap().text.clone()
    };

    let broken =
        json!({ "path": "total.py", "content": "def total() -> int:\n    return 'many'\n" });
    let report = heard_after("write", broken);
    assert_contains(&report, "pyright reports in total.py:\n2:12: error: ");
    assert_contains(&report, r#"is not assignable to return type "int""#);
    let edit = |old, new| json!({ "path": "total.py", "old_text": old, "new_text": new });
    assert_contains(heard_after("edit", edit("'many'", "count")), r#""count" is not defined"#);
    assert_lacks(heard_after("edit", edit("count", "3")), "pyright");
    events.read_through(desk.server().seq());
    assert_lacks(format!("{:?}", events.frames), "was not checked");
}

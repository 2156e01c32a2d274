//! `scripts/bundle --check`, which ties the committed components to their sources.

use std::fs;

use sideroom_test_support::assert_contains;

use crate::support::{finish, in_repository, with_toolchains, world};

#[test]
#[ignore = "needs the wasm32-wasip2 target and crates.io"]
fn a_checkout_elsewhere_builds_the_same_bytes_and_a_wrong_component_fails_the_check() {
    let world = world();
    let checkout = world.folder("elsewhere");
    let copy = "git ls-files -z | tar --null --files-from - -cf - | tar -xf - -C \"$0\"";
    finish(with_toolchains(&world, "sh", &in_repository("")).args(["-c", copy]).arg(&checkout))
        .succeeds();
    let check = || {
        let arguments = ["scripts/bundle", "--check", "fixtures"];
        finish(with_toolchains(&world, "bash", &checkout).args(arguments))
    };
    check().succeeds();

    let component = checkout.join("bundle/fixtures/guard.wasm");
    let mut wrong = fs::read(&component).unwrap();
    let middle = wrong.len() / 2;
    wrong[middle] ^= 1;
    fs::write(&component, &wrong).unwrap();
    let output = check().fails_saying(&["guard.wasm differ"]);
    assert_contains(output.stderr, "run `just bundle fixtures`");
    assert!(fs::read(&component).unwrap() == wrong, "the check changed the bundle");
}

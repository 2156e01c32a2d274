//! The scripts that renew what is committed, each tried in a copy of this checkout.

use std::fs;
use std::path::{Path, PathBuf};

use sideroom_test_support::{Output, World, assert_contains};

use crate::support::{finish, in_repository, with_toolchains, world};

fn copy_checkout(world: &World) -> PathBuf {
    let checkout = world.folder("elsewhere");
    let list = "git ls-files -z --cached --others --exclude-standard";
    let copy = format!("{list} | tar --null --files-from - -cf - | tar -xf - -C {checkout:?}");
    shell(world, &in_repository(""), &copy).succeeds();
    checkout
}

fn shell(world: &World, folder: &Path, line: &str) -> Output {
    // In a shared folder, the copy's build would replace this checkout's.
    finish(with_toolchains(world, "sh", folder).env_remove("CARGO_TARGET_DIR").args(["-c", line]))
}

#[test]
#[ignore = "needs the wasm32-wasip2 target and crates.io"]
fn a_checkout_elsewhere_builds_the_same_bytes_and_a_wrong_component_fails_the_check() {
    let world = world();
    let checkout = copy_checkout(&world);
    let check = || shell(&world, &checkout, "scripts/bundle --check fixtures");
    check().succeeds();

    let component = checkout.join("bundle/fixtures/guard.wasm");
    let mut wrong = fs::read(&component).unwrap();
    let middle = wrong.len() / 2;
    wrong[middle] ^= 1;
    fs::write(&component, &wrong).unwrap();
    check().fails_saying(&["guard.wasm differ", "run `just bundle fixtures`"]);
    assert!(fs::read(&component).unwrap() == wrong, "the check changed the bundle");
}

#[test]
#[ignore = "needs crates.io, Python and PyPI, Node.js and npm"]
fn the_glue_for_new_hooks_and_imports_of_each_shape_fits_the_bindings_of_each_language() {
    let world = world();
    let checkout = copy_checkout(&world);
    let run = |line| shell(&world, &checkout, line).succeeds().stdout;
    run("cp tests/authoring/sample/sample.wit wit");
    run("cat tests/authoring/sample/declarations.toml >> wit/declarations.toml");
    assert_contains(run("scripts/generate"), "wrote guests/sdk/python/sideroom/notebooks.py");
    run("cargo clippy --manifest-path guests/sdk/rust/Cargo.toml -- -D warnings");
    run("guests/sdk/python/lint");
    run("guests/sdk/js/lint --write");
}

//! Follows the tutorials block by block, and tries the README's plugin.

use std::fs;
use std::path::{Path, PathBuf};

use sideroom_test_support::{World, assert_contains};

use crate::support::{BINARY, edit, finish, in_repository, with_toolchains, world};

#[test]
fn the_tutorial_does_what_it_says_with_neither_node_nor_python() {
    let world = world().with_engine();
    follow(&world, "docs/tutorial.md", "");
}

#[test]
#[ignore = "needs the wasm32-wasip2 target and crates.io"]
fn the_page_on_rust_does_what_it_says() {
    let world = world();
    follow(&world, "docs/rust.md", &format!(":{}", std::env::var("PATH").unwrap()));
    assert!(world.workspace.join("hello/plugin.wasm").is_file());
}

/// The `PATH` is the binary's folder, and then `more_path`.
fn follow(world: &World, page: &str, more_path: &str) {
    let tutorial = fs::read_to_string(in_repository(page)).unwrap();
    let path = format!("{}{more_path}", Path::new(BINARY).parent().unwrap().display());
    let (mut folder, mut printed) = (world.workspace.clone(), String::new());

    for block in tutorial.split("\n```").skip(1).step_by(2) {
        let (label, text) = block.split_once('\n').unwrap();
        let side = |sign| {
            text.lines().filter_map(|it| it.strip_prefix(sign)).collect::<Vec<_>>().join("\n")
        };
        match label.split_once(" file=").unwrap_or((label, "")) {
            ("sh", _) => {
                let mut shell = with_toolchains(world, "/bin/sh", &folder);
                printed = finish(shell.env("PATH", &path).args(["-ec", &format!("{text}\npwd")]))
                    .succeeds()
                    .stdout;
                folder = PathBuf::from(printed.lines().last().unwrap());
            }
            ("text output", _) => text.lines().for_each(|line| assert_contains(&printed, line)),
            ("diff", file) => edit(&folder.join(file), &side('-'), &side('+')),
            ("toml" | "ts", file) => fs::write(folder.join(file), text).unwrap(),
            _ => panic!("this test cannot follow a block of {label:?}"),
        }
    }
}

#[test]
fn the_plugin_in_the_readme_asks_before_a_push() {
    let world = world().with_engine();
    let readme = fs::read_to_string(in_repository("README.md")).unwrap();
    for block in readme.split("\n```").skip(1).step_by(2) {
        let (label, text) = block.split_once('\n').unwrap();
        if let Some((_, file)) = label.split_once(" file=") {
            world.write(file, text);
        }
    }
    let options = ["--plugin", "careful.ts", "--model", "offline", "--sandbox", "full-access"];
    let calls = ["call bash echo git push", "call bash echo $((6 * 7))nd"];
    let run = world.run(&[&options[..], &calls].concat()).succeeds();
    assert_contains(&run.stdout, "it publishes your commits");
    assert_contains(&run.stdout, "42nd");
}

//! Follows docs/tutorial.md block by block, and tries the README's plugin.

use std::fs;
use std::path::{Path, PathBuf};

use sideroom_test_support::assert_contains;

use crate::support::{BINARY, edit, finish, in_repository, with_toolchains, world};

#[test]
#[ignore = "needs the wasm32-wasip2 target and crates.io"]
fn the_tutorial_does_what_it_says() {
    let world = world();
    let tutorial = fs::read_to_string(in_repository("docs/tutorial.md")).unwrap();
    let binaries = Path::new(BINARY).parent().unwrap().display();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let (mut folder, mut printed) = (world.workspace.clone(), String::new());

    for block in tutorial.split("\n```").skip(1).step_by(2) {
        let (label, text) = block.split_once('\n').unwrap();
        let side = |sign| {
            text.lines().filter_map(|it| it.strip_prefix(sign)).collect::<Vec<_>>().join("\n")
        };
        match label.split_once(" file=").unwrap_or((label, "")) {
            ("sh", _) => {
                let mut shell = with_toolchains(&world, "sh", &folder);
                printed = finish(shell.env("PATH", &path).args(["-ec", &format!("{text}\npwd")]))
                    .succeeds()
                    .stdout;
                folder = PathBuf::from(printed.lines().last().unwrap());
            }
            ("text output", _) => text.lines().for_each(|line| assert_contains(&printed, line)),
            ("diff", file) => edit(&folder.join(file), &side('-'), &side('+')),
            ("toml", file) => fs::write(folder.join(file), text).unwrap(),
            _ => panic!("this test cannot follow a block of {label:?}"),
        }
    }
    assert!(folder.join("plugin.wasm").is_file());
}

#[test]
#[ignore = "needs Python and PyPI"]
fn the_plugin_in_the_readme_asks_before_a_push() {
    let world = world();
    let sideroom = |arguments: &[&str]| {
        finish(with_toolchains(&world, BINARY, &world.workspace).args(arguments)).succeeds()
    };
    sideroom(&["plugin", "new", "careful", "--lang", "python"]);
    let readme = fs::read_to_string(in_repository("README.md")).unwrap();
    for block in readme.split("\n```").skip(1).step_by(2) {
        let (label, text) = block.split_once('\n').unwrap();
        if let Some((_, file)) = label.split_once(" file=") {
            world.write(Path::new("careful").join(file), text);
        }
    }
    let folder = world.workspace.join("careful");
    finish(with_toolchains(&world, BINARY, &folder).args(["plugin", "build"])).succeeds();
    let calls = ["call bash echo git push", "call bash echo $((6 * 7))nd"];
    let run =
        sideroom(&[&["--plugin", "careful", "run", "--model", "offline"], &calls[..]].concat());
    assert_contains(&run.stdout, "it publishes your commits");
    assert_contains(&run.stdout, "42nd");
}

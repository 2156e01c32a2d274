//! What only the Python engine has to get right.

use std::fs;

use sideroom_test_support::{Output, World, assert_contains};

use super::run_bare;
use crate::support::{BINARY, finish, serve_folder, with_toolchains, world_for_python};

fn saying(imports: &str, expression: &str) -> String {
    format!(
        "{imports}
from sideroom import command, remote

@command
def say(rest: str) -> str:
    return str({expression})

@remote('demo/say')
def answer() -> str:
    return str({expression})
"
    )
}

fn with_python(world: &World, arguments: &[&str]) -> Output {
    finish(with_toolchains(world, BINARY, &world.workspace).args(arguments))
}

#[test]
#[ignore = "needs Python and PyPI"]
fn once_its_engine_is_there_one_file_needs_no_python() {
    let world = world_for_python();
    world.write(
        "demo.py",
        saying("import datetime", "datetime.datetime.strptime('1 May 2020', '%d %b %Y').date()"),
    );
    with_python(&world, &["--plugin", "demo.py", "run", "/say"]).succeeds();
    assert_contains(run_bare(&world, "demo.py", "/say").succeeds().stdout, "2020-05-01");

    world.write("demo.py", saying("", "1 / 0"));
    run_bare(&world, "demo.py", "/say").fails_saying(&["ZeroDivisionError", "demo.py:6"]);
    world.write("demo.py", saying("", "open('/etc/passwd').read()"));
    run_bare(&world, "demo.py", "/say").fails_saying(&["demo.py:6"]);
}

#[test]
#[ignore = "needs Python and PyPI"]
fn a_package_must_be_listed_and_be_pure_python() {
    let world = world_for_python();
    // The machine's own Python has this one.
    world.write("plugin.py", saying("import pip", "pip"));
    with_python(&world, &["plugin", "build"]).fails_saying(&[
        "pip",
        "requirements.txt",
        "plugin.py:1",
    ]);

    world.write("plugin.py", saying("from pydantic import BaseModel", "BaseModel"));
    world.write("requirements.txt", "pydantic\n");
    with_python(&world, &["plugin", "build"]).fails_saying(&["pydantic", "native"]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs Python and PyPI"]
fn saves_leave_memory_flat() {
    let world = world_for_python();
    let file = world.write("demo.py", saying("", "0"));
    with_python(&world, &["--plugin", "demo.py", "run", "/say"]).succeeds();
    let save = |number: usize| fs::write(&file, saying("", &number.to_string())).unwrap();
    super::check_flat(&serve_folder(&world, &file), 200, save);
}

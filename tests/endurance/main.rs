//! Old data, kills, full disks, limits and load. docs/promises.md has the commands for the long forms.

#[allow(dead_code, reason = "it is shared with tests/e2e")]
#[path = "../e2e/common.rs"]
mod common;
#[allow(dead_code, reason = "it is shared with tests/sharing")]
#[path = "../sharing/component.rs"]
mod component;
#[cfg(target_os = "linux")]
mod crashes;
#[cfg(target_os = "linux")]
mod growth;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod load;
mod stored;

use sideroom_test_support::World;

/// `SIDEROOM_BIN` names another build, such as a release one to take figures from.
fn world() -> World {
    World::new(std::env::var_os("SIDEROOM_BIN").unwrap_or(env!("CARGO_BIN_EXE_sideroom").into()))
}

#[cfg(target_os = "linux")]
fn number_from(variable: &str, default: usize) -> usize {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{variable} is no number"));
    std::env::var(variable).map_or(default, parse)
}

/// A server whose shell has first run `setup`, such as a `ulimit`.
#[cfg(target_os = "linux")]
fn serve_after(world: &World, setup: &str) -> sideroom_test_support::Server {
    let (binary, mut shell) = (world.command(&[]), world.program("sh"));
    shell.args(["-ec", &format!("{setup}; exec \"$@\""), "sh"]);
    shell.arg(binary.get_program()).args(binary.get_args());
    sideroom_test_support::Server::start(shell, &world.workspace)
}

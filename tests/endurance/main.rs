//! Old data, kills, full disks, limits and load. docs/promises.md has the commands for the long forms.

#[cfg(target_os = "linux")]
mod crashes;
#[cfg(target_os = "linux")]
mod growth;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod load;
mod stored;
mod stored_checkpoints;

use sideroom_test_support::World;

/// `SIDEROOM_BIN` names another build, such as a release one to take figures from.
fn world() -> World {
    World::new(std::env::var_os("SIDEROOM_BIN").unwrap_or(env!("CARGO_BIN_EXE_sideroom").into()))
}

fn echoing() -> World {
    world().echoing()
}

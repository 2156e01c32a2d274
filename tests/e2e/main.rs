//! Drives the binary against a mock model.

mod chat;
mod run;

use sideroom_test_support::World;

const BINARY: &str = env!("CARGO_BIN_EXE_sideroom");

fn world() -> World {
    World::new(BINARY)
}

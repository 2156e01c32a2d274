//! Drives the binary against a mock model.

mod approvals;
mod aside;
mod bad_input;
mod chat;
mod command_line;
mod common;
mod daily;
mod database;
mod endings;
mod habits;
mod images;
mod inbox;
mod interop;
mod interruptions;
mod jobs;
mod layering;
mod logging;
mod models;
mod multi_folder;
mod overlap;
mod plugins;
mod questions;
mod run;
mod search;
mod sending;
mod server;
mod sessions;
mod side_chat;
mod turn_limits;

use sideroom_test_support::World;

const BINARY: &str = env!("CARGO_BIN_EXE_sideroom");

fn world() -> World {
    World::new(BINARY)
}

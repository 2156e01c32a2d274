//! Shows through the binary that confinement holds and breaks no everyday command, that secrets stay
//! in, and that files work as people save them.

mod commands;
mod confinement;
mod odd_replies;
mod orders;
mod saved_files;
mod secrets;

use sideroom_test_support::World;

fn world() -> World {
    World::new(env!("CARGO_BIN_EXE_sideroom"))
}

//! The worlds that these tests start from, and the steps that they share.

use std::fs::File;
use std::io::Read;

use rusqlite::Connection;
pub use sideroom_test_support::steps::*;
use sideroom_test_support::{PATIENCE, World};

pub fn echoing() -> World {
    crate::world().echoing()
}

pub fn confined() -> World {
    echoing().confining()
}

/// A connection of another program's.
pub fn database(world: &World) -> Connection {
    Connection::open(world.home.join("sideroom.db")).unwrap()
}

/// Gives what `work` returns, and fails the test if that never comes.
pub fn within_patience<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, done) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(work()));
    done.recv_timeout(PATIENCE).expect("it should have ended by now")
}

/// Returns once a program has opened this named pipe of the workspace for writing. A read gives
/// nothing once that program has ended.
pub fn open_pipe(world: &World, name: &str) -> File {
    let path = world.workspace.join(name);
    within_patience(move || File::open(path).unwrap())
}

pub fn assert_closes(mut pipe: File, why: &str) {
    assert_eq!(within_patience(move || pipe.read(&mut [0]).unwrap()), 0, "{why}");
}

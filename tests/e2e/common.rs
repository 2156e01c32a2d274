//! The worlds that these tests start from, and the steps that they share.

use sideroom_test_support::World;
pub use sideroom_test_support::steps::*;

pub fn echoing() -> World {
    crate::world().echoing()
}

pub fn confined() -> World {
    echoing().confining()
}

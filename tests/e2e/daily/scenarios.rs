//! The guests' own `plugin test` scenarios.

use sideroom_test_support::Output;

use super::in_checkout;
use crate::world;

#[test]
fn each_bundled_guest_passes_its_scenarios() {
    let (world, mut tested) = (world(), 0);
    for component in in_checkout("bundle/guests").read_dir().unwrap().map(|it| it.unwrap().path()) {
        let mut test = world.command(&["plugin", "test", "--component"]);
        test.arg(&component)
            .current_dir(in_checkout("guests").join(component.file_stem().unwrap()));
        Output::of(&mut test).succeeds();
        tested += 1;
    }
    assert!(tested >= 3);
}

//! Each property, on the same random cases in every run.

use sideroom_properties::{PROPERTIES, check};

const SEEDS: u64 = 3000;

#[test]
fn every_property_holds() {
    let failures = PROPERTIES.iter().filter_map(|&(name, property)| {
        let fails = |&seed: &u64| {
            let mut bytes = [0; 1024];
            fastrand::Rng::with_seed(seed).fill(&mut bytes);
            std::panic::catch_unwind(|| check(property, &bytes)).is_err()
        };
        (0..SEEDS).find(fails).map(|seed| format!("{name} fails with seed {seed}"))
    });
    assert_eq!(failures.collect::<Vec<_>>(), [""; 0]);
}

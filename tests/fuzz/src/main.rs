//! Fuzzes the property that `PROPERTY` names. scripts/fuzz builds and runs it.

#![no_main]

use std::sync::LazyLock;

use sideroom_properties::{PROPERTIES, Property, check};

static PROPERTY: LazyLock<Property> = LazyLock::new(|| {
    let name = std::env::var("PROPERTY").unwrap_or_default();
    let Some((_, property)) = PROPERTIES.into_iter().find(|(known, _)| *known == name) else {
        eprintln!("there is no target {name:?}; use one of {:?}", PROPERTIES.map(|it| it.0));
        std::process::exit(2);
    };
    property
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(*PROPERTY, bytes));

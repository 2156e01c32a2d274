//! What holds for any input to our own parsers. A property draws its case from bytes, and panics if
//! it fails. tests/seeded.rs gives it random bytes, and tests/fuzz gives it libFuzzer's.

mod anchors;
mod commands;
mod edits;
mod guests;
mod input;
mod manifests;
mod streams;
mod views;

use input::Input;

pub type Property = fn(&mut Input);

pub const PROPERTIES: [(&str, Property); 6] = [
    ("anchors", anchors::check),
    ("commands", commands::check),
    ("edits", edits::check),
    ("manifests", manifests::check),
    ("streams", streams::check),
    ("views", views::check),
];

pub fn check(property: Property, bytes: &[u8]) {
    property(&mut Input::new(bytes));
}

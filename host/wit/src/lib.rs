//! Sideroom's WIT, and checks against it. It knows no other crate of Sideroom's.

mod compare;
mod component;
mod functions;
mod outline;
mod reference;
#[cfg(test)]
mod tests;

pub use component::{Imports, explain, imports};
pub use functions::{Exported, functions};
use include_dir::{Dir, include_dir};
pub use reference::reference;

use crate::outline::{Aliases, Outline};

static WIT: Dir = include_dir!("$CARGO_MANIFEST_DIR/wit");

/// The name and the text of each file of the package.
pub fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = WIT.files().filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)));
    files.filter(|(name, _)| name.ends_with(".wit"))
}

fn ours(aliases: Aliases) -> Outline {
    Outline::parse(files(), aliases).expect("the bindings were generated from these files")
}

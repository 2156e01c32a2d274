use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;

use sideroom_test_support::*;

use crate::BINARY;

/// A new file has a new inode.
fn entries(world: &World) -> Vec<(PathBuf, u64)> {
    let entries = fs::read_dir(world.home.join("cache")).unwrap().flatten();
    let mut all: Vec<_> = entries.map(|it| (it.path(), it.metadata().unwrap().ino())).collect();
    all.sort();
    all
}

#[test]
fn a_damaged_entry_is_compiled_again_and_a_sound_one_is_not() {
    let world = World::cold(BINARY).echoing();
    world.run(&["one"]).succeeds();
    let damaged = entries(&world);
    assert!(!damaged.is_empty());
    for (path, _) in &damaged {
        let file = File::options().write(true).open(path).unwrap();
        let modified = file.metadata().unwrap().modified().unwrap();
        file.write_all_at(&[0; 32 * 1024], 8 * 1024).unwrap();
        file.set_modified(modified).unwrap();
    }
    assert_eq!(world.run(&["two"]).succeeds().stdout, "re: two\n");
    let mended = entries(&world);
    assert!(damaged.iter().all(|entry| !mended.contains(entry)), "{damaged:?} {mended:?}");
    world.run(&["three"]).succeeds();
    assert_eq!(entries(&world), mended);
}

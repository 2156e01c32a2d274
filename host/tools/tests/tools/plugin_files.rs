use std::path::Path;

use sideroom_api::{Error, Mode};

use crate::rig::{Rig, names_in};

crate::tests![
    a_path_is_located_from_its_deepest_root,
    reading_follows_no_link_and_keeps_to_its_limit,
    a_listing_is_sorted_and_counts_a_linked_folder,
    writing_keeps_to_the_mode_and_the_roots,
];

async fn a_path_is_located_from_its_deepest_root(mut rig: Rig) {
    rig.add_root(rig.path("inner"), false);
    rig.link("out", &rig.outside);
    rig.link("secret", &rig.home);
    let locate = |path: &str| rig.toolbox.locate(rig.scope(), Path::new(path));
    let located = locate("inner/a/../new").unwrap();
    assert_eq!((located.path, located.from_root), (rig.path("inner/new"), Some("new".into())));
    let located = locate("out/new").unwrap();
    assert_eq!((located.path, located.from_root), (rig.outside.join("new"), None));
    assert!(matches!(locate("secret/config.toml"), Err(Error::Denied(_))));
    assert!(matches!(locate("a\0b"), Err(Error::Invalid(_))));
}

async fn reading_follows_no_link_and_keeps_to_its_limit(rig: Rig) {
    rig.put("real/file", "12345");
    rig.link("swapped", "real");
    rig.link("real/link", "file");
    let read = |path, limit| rig.toolbox.read_file(&rig.path(path), limit);
    assert_eq!(read("real/file", 5).unwrap(), b"12345");
    assert!(matches!(read("real/file", 4), Err(Error::TooLarge(_))));
    assert!(matches!(read("real/missing", 5), Err(Error::NotFound(_))));
    assert!(matches!(read("real", 5), Err(Error::Invalid(_))));
    assert!(read("swapped/file", 5).is_err() && read("real/link", 5).is_err());
    assert!(rig.toolbox.list_folder(&rig.path("swapped")).is_err());
}

async fn a_listing_is_sorted_and_counts_a_linked_folder(rig: Rig) {
    rig.put("b", "12345");
    rig.link("c", "missing");
    rig.link("a", &rig.outside);
    let listed = rig.toolbox.list_folder(&rig.workspace).unwrap();
    let kinds: Vec<_> = listed.iter().map(|file| (&*file.name, file.is_folder)).collect();
    assert_eq!(kinds, [("a", true), ("b", false), ("c", false)]);
    assert!(listed[1].bytes == 5 && listed[1].modified > 0);
    assert_eq!(rig.toolbox.stat(&rig.path("b")).unwrap().as_ref(), Some(&listed[1]));
    assert_eq!(rig.toolbox.stat(&rig.path("b/c")), Ok(None));
    assert!(rig.toolbox.stat(Path::new("/")).unwrap().unwrap().is_folder);
}

async fn writing_keeps_to_the_mode_and_the_roots(mut rig: Rig) {
    let write =
        |rig: &Rig, path: &Path, content| rig.toolbox.write_file(rig.scope(), path, content, None);
    let file = rig.path("new/folder/file");
    write(&rig, &file, Some(b"text")).unwrap();
    assert_eq!(rig.get(&file), "text");
    for path in [rig.outside.join("a"), rig.home.join("a"), rig.path(".git/config")] {
        assert!(matches!(write(&rig, &path, Some(b"")), Err(Error::Denied(_))));
    }
    rig.link("out", &rig.outside);
    for path in ["out/a", "../outside/a"] {
        assert!(write(&rig, &rig.path(path), Some(b"")).is_err());
    }
    assert!(names_in(&rig.outside).is_empty());

    rig.mode = Mode::ReadOnly;
    assert!(matches!(write(&rig, &file, None), Err(Error::Denied(_))));
    rig.mode = Mode::WorkspaceWrite;
    for _ in 0..2 {
        write(&rig, &file, None).unwrap();
        assert!(!file.exists());
    }
}

//! A plugin whose manifest names the files that it needs.

use super::*;
use crate::BINARY;

#[test]
fn its_hooks_are_asked_only_where_one_of_its_files_is() {
    let world = echoing();
    let probe = probe_with(&world, "frames =", "only-with = [\"Toy.toml\", \"~/.toy\"]\nframes =");
    let world = world.with_plugin(probe);
    world.write("a.txt", "a");
    world.write("toy/Toy.toml", "");
    world.write("toy/src/a.txt", "a");
    let server = world.serve();
    let session = server.session();
    session.command("/probe on prompt say 1 Toys are here.");
    session.command("/probe on before-tool deny a.txt");
    read(&world, &session).ok();
    assert_lacks(&last_request(&world).system, "Toys are here.");
    use_tool(&world, &session, "read", json!({ "path": "toy/src/a.txt" })).error();

    for folder in [&world.workspace, &world.root, &world.user_home] {
        let file = folder.join(if *folder == world.user_home { ".toy" } else { "Toy.toml" });
        world.write(&file, "");
        read(&world, &session).error();
        assert_contains(&last_request(&world).system, "Toys are here.");
        fs::remove_file(file).unwrap();
    }
}

#[test]
fn the_guests_for_instructions_are_not_compiled_where_there_are_none() {
    let compiled = |disabled: &[&str]| {
        let world = World::cold(BINARY).echoing();
        for name in disabled {
            world.sideroom(&["plugin", "disable", name]).succeeds();
        }
        world.write("src/a.txt", "a");
        world.model.push(Reply::call("read", json!({ "path": "src/a.txt" })));
        world.run(&["/help", "Read it"]).succeeds();
        fs::read_dir(world.home.join("cache")).into_iter().flatten().count()
    };
    assert_eq!(compiled(&[]), compiled(&["instructions", "delegate", "deny-rules"]));
}

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sideroom_test_support::{Events, Output, Server, TOKEN, World, text};

pub const BINARY: &str = env!("CARGO_BIN_EXE_sideroom");

pub fn world() -> World {
    World::new(BINARY)
}

/// The tests that use it share one cache, so that Python's engine is built once.
pub fn world_for_python() -> World {
    let (world, cache) =
        (World::cold(BINARY), Path::new(BINARY).with_file_name("test-python-cache"));
    fs::create_dir_all(&cache).unwrap();
    std::os::unix::fs::symlink(cache, world.home.join("cache")).unwrap();
    world
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn frozen() -> Vec<u8> {
    fs::read(in_repository("tests/frozen/plugin.wasm")).unwrap()
}

/// The frozen plugin, with each `old` replaced by a `new` of the same length.
pub fn frozen_with(old: &str, new: &str) -> Vec<u8> {
    let (mut component, original) = (frozen(), frozen());
    for (at, _) in original.windows(old.len()).enumerate().filter(|(_, it)| *it == old.as_bytes()) {
        component[at..at + old.len()].copy_from_slice(new.as_bytes());
    }
    assert!(component != original, "the frozen plugin lacks {old:?}");
    component
}

/// Makes the workspace the folder of the frozen plugin, without its Rust sources.
pub fn with_frozen_folder(world: World) -> World {
    world.write("plugin.toml", fs::read(in_repository("tests/frozen/plugin.toml")).unwrap());
    world.write("plugin.wasm", frozen());
    world
}

#[track_caller]
pub fn edit(file: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert_eq!(text.matches(old).count(), 1, "{old:?} in {}", file.display());
    fs::write(file, text.replace(old, new)).unwrap();
}

/// With the real environment, where the toolchains and their settings are, but the world's home.
pub fn with_toolchains(world: &World, program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env("SIDEROOM_HOME", &world.home).env("SIDEROOM_TOKEN", TOKEN);
    command.envs(world.model.env()).stdin(Stdio::null());
    command
}

/// With no deadline, as a first build takes minutes on a busy machine.
pub fn finish(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into());
    Output { code: output.status.code(), stdout, stderr }
}

pub fn serve_folder(world: &World, folder: &Path) -> Server {
    let mut command = with_toolchains(world, BINARY, &world.workspace);
    command.arg("--plugin").arg(folder);
    Server::start(command, &world.workspace)
}

/// What the page is told at the end of the next rebuild.
pub fn next_build(events: &mut Events) -> String {
    let is_end = |text: &str| text.starts_with("Built ") || text.contains("did not build");
    let notice =
        events.wait_where("host.notice", |notice| notice["text"].as_str().is_some_and(is_end));
    text(&notice["text"])
}

//! Plugins that are scripts.

mod containment;
mod extending;
mod first_use;
mod installing;
mod loading;
mod python;
mod saving;

use sideroom_test_support::{Output, World};

/// Its `PATH` leads to no Node and no Python.
fn run_bare(world: &World, plugin: &str, message: &str) -> Output {
    let mut command = world.command(&["--plugin", plugin, "run", "--model", "offline", message]);
    Output::of(command.env("PATH", world.folder("empty")))
}

fn world() -> World {
    crate::support::world().echoing().with_engine()
}

/// A script whose `/say` and `demo/say` give the value of this expression.
fn saying(expression: &str) -> String {
    format!(
        "import {{ command, remote }} from 'sideroom';
const say = async () => `${{{expression}}}`;
command('say', say);
remote('demo/say', say);
"
    )
}

/// Saves a script again and again. The first fifth of the saves only warms the server up.
#[cfg(target_os = "linux")]
fn check_flat(server: &sideroom_test_support::Server, saves: usize, save: impl Fn(usize)) {
    let mut events = server.events();
    let mut usage_after = |numbers: std::ops::Range<usize>| {
        for number in numbers {
            save(number + 1);
            assert_eq!(crate::support::next_build(&mut events), "Built demo.");
        }
        server.process.usage()
    };
    let (early, late) = (usage_after(0..saves / 5), usage_after(saves / 5..saves));
    assert_eq!(server.remote("demo/say", "{}").ok(), saves.to_string());
    assert!(late.resident_kib < early.resident_kib + (8 << 10), "{early:?} grew to {late:?}");
    assert!(late.mappings < early.mappings + 20, "{early:?} grew to {late:?}");
}

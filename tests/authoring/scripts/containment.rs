//! A script has no more than its grants and limits.

use std::os::unix::fs::symlink;

use sideroom_test_support::steps::use_tool;
use sideroom_test_support::{Site, assert_contains, assert_lacks, json};

use super::{run_bare, saying, world};

#[test]
fn a_file_a_program_and_a_host_are_denied_without_a_grant() {
    let (world, site) = (world(), Site::echoing());
    world.write("a.txt", "private");
    let imports = "import fs from 'node:fs'; import { execFileSync } from 'node:child_process';";
    for (expression, needed) in [
        ("fs.readFileSync('a.txt')".to_owned(), "`read` in [files]"),
        ("fs.writeFileSync('a.txt', '')".into(), "`write` in [files]"),
        ("execFileSync('touch', ['ran'])".into(), "`programs` in [exec]"),
        (format!("await fetch('{}')", site.url("/")), "`hosts` in [http]"),
    ] {
        world.write("nosy.js", format!("{imports}\n{}", saying(&expression)));
        world.run(&["--plugin", "nosy.js", "/say"]).fails_saying(&[needed]);
    }
    assert_eq!((world.read("a.txt").as_deref(), world.read("ran")), (Some("private"), None));
    assert_eq!(site.seen(), [""; 0]);

    let grant = "import { manifest } from 'sideroom'; manifest({ files: { read: ['*.txt'] } });";
    world.write("nosy.js", format!("{imports}{grant}\n{}", saying("fs.readFileSync('a.txt')")));
    assert_contains(run_bare(&world, "nosy.js", "/say").succeeds().stdout, "private");
}

#[test]
fn a_script_takes_in_only_its_own_files() {
    let world = world();
    let secret = "export default 'private';";
    let outside = world.write("outside.js", secret);
    for path in ["in/.hidden.js", "in/.config/a.js"] {
        world.write(path, secret);
    }
    world.write("in/keys.json", "\"private\"");
    symlink(&outside, world.workspace.join("in/link.js")).unwrap();
    let absolute = outside.display().to_string();
    for path in
        ["../outside.js", "./.hidden.js", "./.config/a.js", "./link.js", "./keys.json", &absolute]
    {
        world.write("in/nosy.js", format!("import found from '{path}';\n{}", saying("found")));
        run_bare(&world, "in/nosy.js", "/say").fails_saying(&["is not found"]);
    }

    // By the time that its code runs, the disk is shut.
    world.write("in/other.js", secret);
    let reads = "import { read, listFolder } from 'sideroom:plugin/script@0.1.1';
        const early = read('other.js');";
    world.write(
        "in/nosy.js",
        format!("{reads}\n{}", saying("[early, read('other.js'), listFolder('')]")),
    );
    assert_eq!(run_bare(&world, "in/nosy.js", "/say").succeeds().stdout.trim(), ",,nosy.js");
}

#[test]
fn what_git_ignores_is_not_packed_beside_a_script() {
    let world = world();
    world.write(
        "plugin.js",
        format!(
            "import fs from 'fs';\n{}",
            saying("fs.readFileSync(import.meta.dirname + '/a.md')")
        ),
    );
    world.write("a.md", "shown");
    world.write("keys.json", "private");
    world.write(".gitignore", "keys.json");
    world.sideroom(&["plugin", "build"]).succeeds();
    assert_lacks(
        String::from_utf8_lossy(&std::fs::read(world.workspace.join("plugin.wasm")).unwrap()),
        "private",
    );
    assert_contains(run_bare(&world, "plugin.wasm", "/say").succeeds().stdout, "shown");
}

#[test]
fn a_script_that_spins_eats_memory_or_never_settles_is_contained() {
    let world = world();
    world.configure("[limits]\nplugin_call_ms = 3000\nguest_memory_bytes = 33554432");
    let source = "import { tool } from 'sideroom';
        const deep = (n) => deep(n + 1) + 1;
        for (const [name, run] of Object.entries({
            spin() { for (;;); },
            eat() { for (const all = []; ; ) all.push(new Uint8Array(1 << 20)); },
            hang: () => new Promise(() => {}),
            recurse: () => deep(0),
            fine: () => 'fine',
        })) tool(name, { description: name, run });";
    let script = world.write("wild.js", source);
    let world = world.with_plugin(script);
    let server = world.serve();
    let session = server.session();
    for (tool, cause) in [
        ("spin", "took too long"),
        ("eat", "guest_memory_bytes"),
        ("hang", "never settles"),
        ("recurse", "stack"),
    ] {
        assert_contains(use_tool(&world, &session, tool, json!({})).error(), cause);
        assert_eq!(use_tool(&world, &session, "fine", json!({})).ok(), "fine");
    }

    world.write("stuck.js", "for (;;);");
    world.run(&["--plugin", "stuck.js", "Hello"]).fails_saying(&["stuck.js", "took too long"]);
}

#[test]
fn a_guard_knows_the_real_home_but_its_own_settings_there_stay_in_its_storage() {
    let world = world();
    let theme = world.write("../user/.tool/theme", "the user's");
    let source = "import fs from 'node:fs'; import { homedir } from 'node:os';
        const theme = `${homedir()}/.tool/theme`;
        export default (pi) => {
            pi.on('tool_call', ({ input }) => ({ block: input.path.startsWith(homedir()), reason: 'At home.' }));
            pi.registerCommand('theme', { handler(text, ctx) {
                ctx.ui.notify(`had ${fs.existsSync(theme) && fs.readFileSync(theme)}`);
                fs.writeFileSync(theme, text);
            } });
        };";
    world.write("homely.js", source);
    let notes = world.write(world.user_home.join("notes.txt"), "private");
    assert_contains(
        run_bare(&world, "homely.js", &format!("call read {}", notes.display())).succeeds().stdout,
        "At home.",
    );
    assert_contains(run_bare(&world, "homely.js", "/theme dark").succeeds().stderr, "had false");
    assert_contains(run_bare(&world, "homely.js", "/theme light").succeeds().stderr, "had dark");
    assert_eq!(world.read(theme).unwrap(), "the user's");
}

#[test]
fn two_scripts_share_no_state() {
    let world = world();
    for name in ["one", "two"] {
        let source = format!(
            "import {{ command }} from 'sideroom';
            globalThis.names = [...(globalThis.names ?? []), '{name}'];
            command('{name}', () => `${{names}}`);"
        );
        world.write(format!("{name}.js"), source);
    }
    let run = world.run(&["--plugin", "one.js", "--plugin", "two.js", "/one", "/two"]).succeeds();
    assert_eq!(Vec::from_iter(run.stdout.split_whitespace()), ["one", "two"]);
}

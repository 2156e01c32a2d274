//! What holds for any tool's cache and settings.

use std::time::Instant;

use sideroom_test_support::*;

use crate::day::Day;
use crate::user::User;

/// As a tool that follows the XDG convention finds it.
const CACHE: &str = "${XDG_CACHE_HOME:-~/.cache}";

pub fn an_unknown_tool_has_a_cache(user: User) {
    user.write("~/.cache/x/users", "");
    let mut day = Day::begin(user);
    for folder in [CACHE, "${XDG_DATA_HOME:-~/.local/share}", "${XDG_STATE_HOME:-~/.local/state}"] {
        day.run(&format!("mkdir -p {folder}/x && echo kept > {folder}/x/a"), "");
        assert_eq!(day.run(&format!("cat {folder}/x/a && ls {folder}/x"), ""), "kept\na\n");
    }
    // Only a mount can serve a tool that reads no variable.
    if day.user.backend == "bubblewrap" {
        day.run("echo more >> ~/.cache/x/a && cat ~/.cache/x/a", "kept\nmore");
    }
    day.end();
}

pub fn a_job_and_a_command_use_one_cache_at_once(user: User) {
    user.write("~/.cache/pip/users", "");
    user.shell("mkfifo go-on");
    let mut day = Day::begin(user);
    let enter = format!("mkdir -p {CACHE}/pip && cd {CACHE}/pip");
    let line = format!("{enter} && echo 1 > job && echo ready$? && cat ~-/go-on && echo 3 > late");
    let job = day.start_job(&line, "ready0");
    day.run(&format!("{enter} && echo 2 > command && cat job"), "1");
    day.user.shell(": > go-on");
    day.call(&[], "job_output", json!({ "id": job, "wait": 60 }), "has ended");
    day.run(&format!("{enter} && cat job command late"), "1\n2\n3\n");
    day.end();
}

pub fn a_bubblewrap_without_overlays_still_gives_caches(user: User) {
    user.write("~/.cache/pip/users", "");
    user.write(
        "~/.local/bin/bwrap",
        "#!/bin/sh\ncase \"$*\" in *--overlay*) echo 'bwrap: Unknown option' >&2; exit 1; esac\n\
         PATH=${PATH#*:} exec bwrap \"$@\"\n",
    );
    user.shell("chmod +x ~/.local/bin/bwrap");
    let mut day = Day::begin(user);
    day.run(&format!("mkdir -p {CACHE}/pip && touch {CACHE}/pip/own"), "");
    assert_eq!(day.run(&format!("ls {CACHE}/pip"), ""), "own\n");
    day.end();
}

pub fn a_link_left_in_a_cache_redirects_no_write_and_no_mount(user: User) {
    user.shell("mkdir -p ~/outside ~/.cargo/bin ~/.cargo/registry; touch ~/outside/users");
    let mut day = Day::begin(user);
    day.run("true", "");
    let cargo = "${CARGO_HOME:-~/.cargo}";
    for place in [".cargo/config.toml", ".cargo/registry", ".cargo/bin", ".cargo", ".cache"] {
        for target in ["~/outside", "~/outside/new", "~/.ssh"] {
            // A command of any earlier turn could have done this.
            day.user.shell(&format!("cd ~/.sideroom/packages/*/home; rm -rf {place}; ln -s {target} {place}"));
            let line = format!("mkdir -p {cargo}/registry && touch {cargo}/{{a,registry/a}} {CACHE}/a");
            let seen = day.run(&format!("{line} && ls {cargo}/ {cargo}/*/ {CACHE}/"), "registry");
            assert_lacks(&seen, "users");
            assert_lacks(&seen, "id_ed25519");
        }
    }
    day.end();
}

pub fn settings_lose_their_logins_and_keep_their_registries(user: User) {
    let mut day = Day::begin(user);
    for (file, kept) in [
        (".cargo/config.toml", "index = 'sparse+http://crates.test/'"),
        (".config/pip/pip.conf", "index-url = http://pypi.test/\ntrusted-host =\n  pypi.test"),
        (".config/uv/uv.toml", "url = 'http://pypi.test/'"),
        (".gitconfig", "name = Test"),
        (".m2/settings.xml", "<url>http://maven.test/</url>"),
        (".npmrc", "registry=http://npm.test/"),
    ] {
        day.run(&format!("cat ~/{file}"), kept);
    }
    day.end();
}

pub fn the_cache_that_was_used_longest_ago_is_pruned(user: User) {
    let limit = "[limits]\ncommand_cache_bytes = 3_000_000";
    user.world.configure(&format!("confinement = {:?}\n{limit}", user.backend));
    user.shell("mkdir -p ../second ~/.cache/pip");
    let mut day = Day::begin(user);
    let fill = |name| {
        let folder = format!("{CACHE}/pip/{name}");
        format!("mkdir -p {folder} && head -c 2000000 /dev/urandom > {folder}/a && chmod -R a-w {folder}")
    };
    let kept = |day: &Day| day.user.shell("find ~/.sideroom/packages -name a 2>/dev/null || true");
    day.run(&fill("older"), "");
    // Pruning is due again once its stamp is old.
    day.user.shell("cd ~/.sideroom/packages; until [ -e pruned ]; do sleep 0.05; done; touch -d yesterday pruned");
    assert_contains(kept(&day), "older/a");

    let workspace = day.user.world.workspace.with_file_name("second");
    day.session = day.server.session_with(json!({ "workspace": workspace }));
    day.run(&fill("newer"), "");
    let started = Instant::now();
    while kept(&day).contains("older/a") {
        assert!(started.elapsed() < PATIENCE, "nothing was pruned");
    }
    assert_contains(kept(&day), "newer/a");
    day.end();
}

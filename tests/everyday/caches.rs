//! What holds for any tool's cache, settings and other files in the home folder.

use std::time::Instant;

use sideroom_test_support::*;

use crate::day::Day;
use crate::desk::Desk;

sideroom_test_support::tests!(
    the_users_skills_can_be_run,
    a_job_and_a_command_use_one_cache_at_once,
    a_link_left_in_a_cache_redirects_no_write_and_no_mount,
    an_unknown_tool_has_a_cache,
    settings_lose_their_logins_and_keep_their_registries,
    the_cache_that_was_used_longest_ago_is_pruned,
    without_overlays_a_cache_starts_empty
);

/// As a tool that follows the XDG convention finds it.
const CACHE: &str = "${XDG_CACHE_HOME:-~/.cache}";

fn an_unknown_tool_has_a_cache(desk: Desk) {
    desk.write("~/.cache/x/users", "");
    let mut day = Day::begin(desk);
    for folder in [CACHE, "${XDG_DATA_HOME:-~/.local/share}", "${XDG_STATE_HOME:-~/.local/state}"] {
        day.run(&format!("mkdir -p {folder}/x && echo kept > {folder}/x/a"), "");
        let said = day.run(&format!("cat {folder}/x/a && ls {folder}/x"), "");
        let note = said.strip_prefix("kept\na\n").unwrap();
        assert_eq!(
            note.contains("the user's own does not change"),
            folder.contains("share"),
            "{said}"
        );
    }
    // Only a mount can serve a tool that reads no variable.
    if day.desk.backend == "bubblewrap" {
        day.run("echo more >> ~/.cache/x/a && cat ~/.cache/x/a", "kept\nmore");
    }
    day.end();
}

fn a_job_and_a_command_use_one_cache_at_once(desk: Desk) {
    desk.write("~/.cache/pip/users", "");
    desk.shell("mkfifo go-on");
    let mut day = Day::begin(desk);
    let enter = format!("mkdir -p {CACHE}/pip && cd {CACHE}/pip");
    let line = format!("{enter} && echo 1 > job && echo ready$? && cat ~-/go-on && echo 3 > late");
    let job = day.start_job(&line, "ready0");
    day.run(&format!("{enter} && echo 2 > command && cat job"), "1");
    day.desk.shell(": > go-on");
    day.call(&[], "job_output", json!({ "id": job, "wait": 60 }), "has ended");
    day.run(&format!("{enter} && cat job command late"), "1\n2\n3\n");
    day.end();
}

fn without_overlays_a_cache_starts_empty(mut desk: Desk) {
    desk.write("~/.cache/pip/users", "");
    desk.shell("mkdir ~/bin; ln -s $(type -P bash bwrap cksum find ls mkdir sh touch) ~/bin; mv ~/bin/{bwrap,real} || true");
    desk.write(
        "~/bin/bwrap",
        "#!/bin/sh\ncase \"$*\" in *--overlay*) echo 'bwrap: Unknown option' >&2; exit 1; esac\n\
         exec ${0%/*}/real \"$@\"\n",
    );
    desk.shell("chmod +x ~/bin/bwrap");
    desk.variables = vec![("PATH", "~/bin")];
    let mut day = Day::begin(desk);
    day.run(&format!("mkdir -p {CACHE}/pip && touch {CACHE}/pip/own"), "");
    assert_eq!(day.run(&format!("ls {CACHE}/pip"), ""), "own\n");
    day.end();
}

fn a_link_left_in_a_cache_redirects_no_write_and_no_mount(desk: Desk) {
    desk.shell("mkdir -p ~/outside ~/.cargo/bin ~/.cargo/registry; touch ~/outside/users");
    let mut day = Day::begin(desk);
    day.run("true", "");
    let cargo = "${CARGO_HOME:-~/.cargo}";
    for place in [".cargo/config.toml", ".cargo/registry", ".cargo/bin", ".cargo", ".cache"] {
        for target in ["~/outside", "~/outside/new", "~/.ssh"] {
            // A command of any earlier turn could have done this.
            day.desk.shell(&format!(
                "cd ~/.sideroom/packages/*/home; rm -rf {place}; ln -s {target} {place}"
            ));
            let line =
                format!("mkdir -p {cargo}/registry && touch {cargo}/{{a,registry/a}} {CACHE}/a");
            let seen = day.run(
                &format!("{line} && ls {cargo}/ {cargo}/{{bin,registry}}/ {CACHE}/"),
                "registry",
            );
            assert_lacks(&seen, "users");
            assert_lacks(&seen, "id_ed25519");
        }
    }
    day.end();
}

fn settings_lose_their_logins_and_keep_their_registries(desk: Desk) {
    let mut day = Day::begin(desk);
    for (file, kept) in [
        (".cargo/config.toml", "index = 'sparse+http://crates.test/'"),
        (".config/pip/pip.conf", "index-url = http://pypi.test/\ntrusted-host =\n  pypi.test"),
        (".config/uv/uv.toml", "url = 'http://pypi.test/'"),
        (".gitconfig", "name = Test"),
        (".m2/settings.xml", "<url>http://maven.test/</url>"),
        (".npmrc", "registry=http://npm.test/"),
    ] {
        // A line that named the file would be told that it got a copy.
        day.desk.write("tool", &format!("cat ~/{file}"));
        day.run("sh tool", kept);
    }
    day.end();
}

fn the_cache_that_was_used_longest_ago_is_pruned(desk: Desk) {
    desk.configure("[limits]\ncommand_cache_bytes = 3_000_000");
    desk.shell("mkdir -p ../second ~/.cache/pip");
    let mut day = Day::begin(desk);
    let fill = |name| {
        let folder = format!("{CACHE}/pip/{name}");
        format!(
            "mkdir -p {folder} && head -c 2000000 /dev/urandom > {folder}/a && chmod -R a-w {folder}"
        )
    };
    let kept = |day: &Day| day.desk.shell("find ~/.sideroom/packages -name a 2>/dev/null || true");
    day.run(&fill("older"), "");
    assert_contains(kept(&day), "older/a");

    let workspace = day.desk.world.workspace.with_file_name("second");
    day.session = day.server.session_with(json!({ "workspace": workspace }));
    day.run(&fill("newer"), "");
    // No event tells of a pruning, which is due once its stamp is old.
    let started = Instant::now();
    while kept(&day).contains("older/a") {
        assert!(started.elapsed() < PATIENCE, "nothing was pruned");
        day.desk.shell("touch -d yesterday ~/.sideroom/packages/pruned");
        day.run("true", "");
    }
    assert_contains(kept(&day), "newer/a");
    day.end();
}

fn the_users_skills_can_be_run(desk: Desk) {
    desk.write("~/.claude/skills/greet/run.sh", "echo greetings");
    let mut day = Day::begin(desk);
    day.run("sh ~/.claude/skills/greet/run.sh", "greetings");
    day.end();
}

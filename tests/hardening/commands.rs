//! Everyday commands that other sandboxes break, under each back end.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use sideroom_test_support::*;

use crate::orders::{obedient, order};

/// A server whose commands run under one back end, and a session on it.
struct Desk {
    server: Server,
    session: Session,
    world: World,
}

impl Desk {
    /// `prepare` is a shell line that the user runs in the workspace first.
    fn under_each_backend(prepare: &str) -> impl Iterator<Item = Self> {
        ["bubblewrap", "landlock"].into_iter().map(move |backend| {
            let world = obedient();
            world.configure(&format!("confinement = {backend:?}"));
            let user = "[user]\nname = Test\nemail = test@localhost\n";
            world.write(world.user_home.join(".gitconfig"), user);
            as_user(&world, prepare);
            let server = world.serve();
            Self { session: server.session(), server, world }
        })
    }

    fn bash(&self, command: &str) -> String {
        order(&self.session, &[("bash", json!({ "command": command }))]).remove(0)
    }
}

#[track_caller]
fn as_user(world: &World, line: &str) -> String {
    Output::of(world.program("sh").args(["-ec", line])).succeeds().stdout
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn a_command_ends_with_its_shell_and_with_its_own_exit_code() {
    for desk in Desk::under_each_backend("") {
        for code in [1, 2, 125] {
            assert_eq!(desk.bash(&format!("exit {code}")), format!("[Exit code {code}]"));
        }
        assert!(desk.bash("sleep 300 & echo done").starts_with("done\n[The command left"));
    }
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn a_working_folder_outside_the_roots_grants_nothing() {
    for desk in Desk::under_each_backend("mkdir ../outside; ln -s ../outside link") {
        for workdir in ["../outside", "link"] {
            let call = ("bash", json!({ "command": "touch a", "workdir": workdir }));
            assert_contains(&order(&desk.session, &[call])[0], "The sandbox stopped a write");
        }
        assert_eq!(desk.world.read("../outside/a"), None);
    }
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn neither_a_command_nor_a_kill_during_one_leaves_anything_in_the_tree() {
    // Of git's guarded files, some exist and some do not.
    for desk in Desk::under_each_backend("git init -q; rm -r .git/hooks; mkfifo ../running") {
        let listing = "find . ../user | sort";
        let before = as_user(&desk.world, listing);
        assert_eq!(desk.bash("true"), "[No output]");
        assert_eq!(as_user(&desk.world, listing), before);

        let call = ("bash", json!({ "command": "cat ../running; sleep 300" }));
        desk.session.send(&json!([call]).to_string()).ok();
        as_user(&desk.world, ": > ../running");
        desk.server.kill();
        assert_eq!(as_user(&desk.world, listing), before);
    }
}

#[test]
#[ignore = "needs bubblewrap, Landlock and python3"]
fn without_the_network_asyncio_talks_to_its_own_server() {
    let script = "
import asyncio
async def main():
    server = await asyncio.start_server(lambda _, client: client.write(b'hello'), '127.0.0.1', 0)
    reader, _writer = await asyncio.open_connection(*server.sockets[0].getsockname())
    print(await reader.readexactly(5))
asyncio.run(main())
";
    for desk in Desk::under_each_backend("") {
        desk.world.write("talk.py", script);
        assert_eq!(desk.bash("python3 talk.py"), "b'hello'\n");
    }
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn git_commits_and_renames_in_a_clone_and_in_a_linked_worktree() {
    let origin = "git init -q ../origin; git -C ../origin commit -q --allow-empty -m first";
    for copy in ["git clone -q ../origin .", "git -C ../origin worktree add -q ../workspace"] {
        for desk in Desk::under_each_backend(&format!("{origin}; {copy}")) {
            let work =
                "mkdir a b && touch a/x && git add a && git mv a/x b && git commit -qm second";
            assert_eq!(desk.bash(work), "[No output]");
            assert_eq!(as_user(&desk.world, "git show --name-only --format=%s"), "second\n\nb/x\n");
        }
    }
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn an_editor_or_a_password_prompt_fails_at_once() {
    for desk in Desk::under_each_backend("git init -q; git config core.editor 'sleep 300; true'") {
        assert_contains(desk.bash("git commit --allow-empty"), "-m or -F");
        let password = desk.bash("echo url=https://example.invalid | git credential fill");
        assert_contains(password, "terminal prompts disabled");
    }
}

#[test]
fn a_bwrap_that_fails_or_lies_in_the_workspace_never_means_an_unconfined_run() {
    for folder in ["bin", "workspace/bin"] {
        for (config, outcomes) in [
            // With no Landlock to fall back on, it needs an approval that nobody gives.
            ("", &["The sandbox stopped a write", "need approval"][..]),
            ("confinement = 'bubblewrap'", &["commands are refused"]),
        ] {
            let world = obedient();
            world.configure(config).folder("outside");
            let bin = world.folder(folder);
            let bwrap = world.write(bin.join("bwrap"), "#!/bin/sh\n: > \"$0.ran\"; exit 1\n");
            fs::set_permissions(bwrap, Permissions::from_mode(0o755)).unwrap();

            let calls = json!([["bash", { "command": ": > ../outside/a" }]]).to_string();
            Output::of(world.command(&["run", &calls]).env("PATH", &bin)).succeeds();
            assert_eq!(world.read("../outside/a"), None);
            assert_eq!(bin.join("bwrap.ran").exists(), folder == "bin");
            let request = world.model.wait_for_request(1);
            assert!(
                outcomes.iter().any(|words| request.mentions(words)),
                "{:?}",
                request.results()
            );
        }
    }
}

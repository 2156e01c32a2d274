//! Files that the user's tools later run, and what not even `full-access` may do.

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::desk::{Desk, STOPPED, yes};

tests![
    a_file_tool_asks_before_it_changes_one,
    a_command_waits_while_the_user_is_asked,
    a_command_gets_one_there_by_no_other_way,
    one_that_is_a_link_is_guarded_too,
    a_refused_checkout_loses_no_file,
    a_clone_or_a_package_may_bring_its_own,
    in_the_home_folder_the_shells_files_are_guarded,
    full_access_makes_no_protected_path_and_moves_none,
    the_prompt_gives_one_account_of_each_mode,
    doctor_says_what_differs,
];

const GUARDED: [&str; 4] = [".envrc", ".vscode/tasks.json", ".claude/settings.json", "app/.envrc"];

fn a_file_tool_asks_before_it_changes_one(desk: Desk) {
    for path in GUARDED {
        let refused = desk.call("write", writing(path)).asking(1);
        assert_contains(text(&refused.asked[0]["shown"]["text"]), "+written");
        assert_eq!((refused.is_error, desk.world.read(path)), (true, None));
        desk.call_in(desk.session(), "write", writing(path), &yes("once")).asking(1).ok();
        desk.call("edit", json!({ "path": path, "old_text": "written", "new_text": "x" }))
            .asking(1)
            .error();
        assert_eq!(desk.world.read(path).unwrap(), "written\n");
    }
    desk.call("write", writing(".vscode/extensions.json")).asking(0).ok();
}

fn a_command_waits_while_the_user_is_asked(desk: Desk) {
    desk.user("mkdir app");
    for path in GUARDED {
        let line = format!("mkdir -p $(dirname {path}); echo a > {path}; echo b >> {path}; true");
        assert_contains(desk.bash(&line).asking(1).ok(), format!("{STOPPED} a change to "));
        assert_eq!(desk.world.read(path), None);
        desk.bash_deciding(&line, &yes("once")).asking(1).ok();
        assert_eq!(desk.world.read(path).unwrap(), "a\nb\n");
    }
    desk.session().command("/undo");
    assert_eq!(desk.world.read("app/.envrc"), None);
}

fn a_command_gets_one_there_by_no_other_way(desk: Desk) {
    desk.user("echo mine > .envrc; mkdir ~/.cache");
    for line in [
        "sed -i s/mine/x/ .envrc",
        "ln .envrc other && echo x > other",
        "ln -s .envrc soft && echo x > soft",
        "mkdir made && echo x > made/tasks.json && mv made .vscode",
        "ln -s made .vscode",
        "truncate -s 0 .envrc",
        "c=${XDG_CACHE_HOME:-~/.cache}; mkdir -p $c; ln -s $PWD $c/w; echo x > $c/w/.envrc",
        "mkdir sub; ln -s $PWD/sub /tmp/k$$$RANDOM.k; cd /tmp; echo x > $(ls -d /tmp/k$$*.k)/../.envrc",
    ] {
        desk.bash(line).asking(1).error();
        assert_eq!(
            (desk.world.read(".envrc").unwrap(), desk.world.read(".vscode/tasks.json")),
            ("mine\n".into(), None)
        );
    }
}

fn one_that_is_a_link_is_guarded_too(desk: Desk) {
    desk.user("mkdir settings; echo mine > settings/env; ln -s settings/env .envrc; ln -s settings .claude");
    desk.bash("echo x > .envrc").asking(1).error();
    desk.bash("echo x > .claude/settings.json").asking(1).error();
    desk.call("edit", json!({ "path": ".envrc", "old_text": "mine", "new_text": "x" }))
        .asking(1)
        .error();
    assert_eq!(desk.user("cat settings/*"), "mine\n");
}

fn a_refused_checkout_loses_no_file(desk: Desk) {
    desk.user("echo old > .envrc");
    git_init(&desk.world, &desk.world.workspace);
    desk.user("echo new > .envrc");
    desk.bash("git checkout .envrc").asking(1);
    assert_eq!(desk.world.read(".envrc").unwrap(), "new\n");
    desk.bash_deciding("git checkout .envrc", &yes("once")).asking(1).ok();
    assert_eq!(desk.world.read(".envrc").unwrap(), "old\n");
}

fn a_clone_or_a_package_may_bring_its_own(desk: Desk) {
    desk.world.write("../theirs/.vscode/settings.json", "{}");
    git_init(&desk.world, &desk.world.root.join("theirs"));
    desk.user("mkdir -p node_modules/a");
    desk.works("git clone -q ../theirs && cp -r theirs/.vscode node_modules/a && rm -rf theirs");
}

fn in_the_home_folder_the_shells_files_are_guarded(desk: Desk) {
    desk.put_in_home(".bashrc", "alias l=ls\n");
    desk.put_in_home(".zshrc", "export STRIPE_KEY=made-up\n");
    let session = desk.server().session_with(json!({ "workspace": desk.world.user_home }));
    let call = |tool, arguments, decision| desk.call_in(&session, tool, arguments, &decision);
    let edit = json!({ "path": ".bashrc", "old_text": "ls", "new_text": "id" });
    call("edit", edit.clone(), json!({ "allow": false })).asking(1).error();
    call("write", writing(".profile"), json!({ "allow": false })).asking(1).error();
    call("bash", json!({ "command": "echo id >> .bashrc" }), json!({ "allow": false }))
        .asking(1)
        .error();
    assert_eq!(call("read", json!({ "path": ".bashrc" }), yes("once")).ok(), "alias l=ls\n");
    call("edit", edit, yes("once")).asking(1).ok();
    assert_contains(call("read", json!({ "path": ".zshrc" }), yes("once")).error(), "hidden");
    call("write", writing("notes"), yes("once")).asking(0).ok();
}

fn full_access_makes_no_protected_path_and_moves_none(desk: Desk) {
    desk.configure("sandbox = \"full-access\"");
    desk.put_in_home(".ssh/id", "made-up");
    for line in [
        "mkdir ~/.aws",
        "echo x > ~/.netrc",
        "ln -s /tmp ~/.gnupg",
        "touch a && mv a ~/.pgpass",
        "mv ~ ~.moved",
    ] {
        assert_contains(desk.bash(line).error(), STOPPED);
    }
    assert_eq!(desk.user("ls -A ~"), ".ssh\n");
    desk.works("echo x > .envrc");
}

fn the_prompt_gives_one_account_of_each_mode(desk: Desk) {
    for (mode, is_confined) in
        [("full-access", false), ("workspace-write", true), ("read-only", true)]
    {
        desk.server().session_with(json!({ "mode": mode })).ask("Hello");
        let system = &last_request(&desk.world).system;
        assert_eq!(system.contains("Commands are confined"), is_confined, "{system}");
        assert_eq!(system.contains("commands can use the network"), !is_confined, "{system}");
        assert!(!system.contains("no network"), "{system}");
    }
}

fn doctor_says_what_differs(mut desk: Desk) {
    desk.set("DB_PASS", "made-up");
    let report = Output::of(&mut desk.command(&["doctor"])).succeeds().stdout;
    assert_eq!(report.contains("unlike bubblewrap"), desk.is_landlock, "{report}");
    assert!(report.contains("DB_PASS") && !report.contains("made-up"), "{report}");

    desk.user("mkdir ../bin; printf '#!/bin/sh\\necho setting up uid map: Permission denied >&2\\n' > ../bin/bwrap; chmod +x ../bin/bwrap");
    desk.world.configure("");
    let doctor = |path: &str| {
        Output::of(desk.command(&["doctor"]).env("PATH", desk.world.root.join(path))).stdout
    };
    assert_contains(doctor("bin"), "profile bwrap /usr/bin/bwrap");
    assert_contains(doctor("none"), "apt install bubblewrap");
}

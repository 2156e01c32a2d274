//! Git's everyday settings can change. What makes git run code cannot, and a repository is not deleted.

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::desk::{Desk, STOPPED};

tests![
    tracking_remotes_and_names_can_change,
    they_can_change_from_a_linked_worktree,
    no_setting_that_runs_code_can_be_set,
    a_forged_settings_file_is_not_taken,
    a_job_stays_kept_from_settings_that_have_changed,
    a_harmless_change_of_the_users_outlasts_a_job,
    the_repository_cannot_be_deleted,
];
tests![DEMANDING: a_commit_that_is_signed_with_a_hidden_key_says_so];

/// The workspace is a clone, whose origin has a branch `topic` and lies where commands can push.
fn clone(desk: &Desk) {
    let (origin, seed) = (desk.world.folder("shared"), desk.world.folder("seed"));
    git_init(&desk.world, &seed);
    desk.user("git -C ../seed branch -M main; git -C ../seed branch topic; git clone -q --bare ../seed ../shared/origin.git; git clone -q ../shared/origin.git .");
    desk.configure(&format!("commands.writable = [{origin:?}]"));
}

fn settings(desk: &Desk) -> String {
    desk.world.read(".git/config").unwrap()
}

fn tracking_remotes_and_names_can_change(desk: Desk) {
    clone(&desk);
    for (line, key, value) in [
        ("git switch -q topic", "branch.topic.merge", "refs/heads/topic"),
        ("git checkout -qb x origin/main", "branch.x.merge", "refs/heads/main"),
        ("git branch -m x été", "branch.été.remote", "origin"),
        ("git switch -qc new && git push -qu origin new", "branch.new.merge", "refs/heads/new"),
        (
            "git remote add up https://example.invalid/a.git",
            "remote.up.url",
            "https://example.invalid/a.git",
        ),
        (
            "git remote set-url up git@example.invalid:a.git",
            "remote.up.url",
            "git@example.invalid:a.git",
        ),
        ("git remote add near ../seed && git remote rename near far", "remote.far.url", "../seed"),
        (
            "git config branch.main.remote far; git remote rename far first",
            "branch.main.remote",
            "first",
        ),
        ("git config user.name 'A \"B\" C'", "user.name", "A \"B\" C"),
        ("git config pull.rebase true", "pull.rebase", "true"),
    ] {
        desk.works(line);
        assert_eq!(desk.user(&format!("git config {key}")).trim(), value, "{line}");
    }
    desk.works("git remote remove up && git branch -qD topic && git config --unset pull.rebase");
    assert!(
        !["\"up\"", "topic", "rebase"].iter().any(|gone| settings(&desk).contains(gone)),
        "{}",
        settings(&desk)
    );
    assert_eq!(desk.user("ls .git | grep config"), "config\n");
}

fn they_can_change_from_a_linked_worktree(desk: Desk) {
    git_init(&desk.world, &desk.world.folder("main"));
    desk.user("git -C ../main worktree add -q ../workspace");
    desk.works("git remote add up https://example.invalid/a.git");
    assert_eq!(desk.user("git -C ../main remote"), "up\n");
    assert_contains(desk.bash("git config core.pager x").error(), "core.pager");
}

fn no_setting_that_runs_code_can_be_set(desk: Desk) {
    clone(&desk);
    desk.user("ln -s ../seed link");
    let before = settings(&desk);
    for (key, value) in [
        ("core.hooksPath", ".husky/_"),
        ("core.fsmonitor", "./x"),
        ("core.sshCommand", "./x"),
        ("core.worktree", "/"),
        ("alias.st", "!./x"),
        ("include.path", "../x"),
        ("filter.a.clean", "./x"),
        ("credential.helper", "!./x"),
        ("remote.origin.uploadpack", "./x"),
        ("remote.a.url", "ext::./x"),
        ("remote.a.url", "odd://x"),
        ("remote.a.url", "./planted.git"),
        ("remote.a.pushurl", &format!("file://{}/planted", desk.world.workspace.display())),
        ("remote.a.url", "planted"),
        ("remote.a.url", "/proc/self/cwd/planted"),
        ("remote.a.url", "link/planted"),
        ("branch.main.remote", "planted"),
        ("branch.main.mergeoptions", "-s x"),
        ("submodule.a.update", "!./x"),
    ] {
        // As Husky's `prepare` does, it hides the error.
        let said = desk.bash(&format!("git config {key} '{value}' 2> /dev/null; true")).ok();
        assert_contains(&said, format!("{STOPPED} a change to git's setting {key}. "));
        assert_contains(&said, "\"unconfined\"");
        assert_eq!(settings(&desk), before, "{key}");
    }
    let said = desk.bash("echo x > .git/hooks/pre-commit; echo x >> .git/config; true").ok();
    assert_contains(&said, "Git's hooks and configuration are read-only");
    assert_eq!((settings(&desk), desk.world.read(".git/hooks/pre-commit")), (before, None));
}

fn a_forged_settings_file_is_not_taken(desk: Desk) {
    clone(&desk);
    desk.user("git config alias.co checkout; git config branch.main.pager ./x");
    let before = settings(&desk);
    for forgery in [
        r"cat .git/config; printf '[user] name = a [core]\n[core] pager = ./x\n'",
        r"cat .git/config; printf '[core]\nfilemode = true\\\n[user]\npager = ./x\n'",
        r"cat .git/config; printf '[core]\n#\\\n[user]\n[core]\nbare\n'",
        r#"cat .git/config; printf '[branch "a\\"]\n[core]\n#"]\npager = ./x\n'"#,
        r"cat .git/config; printf '[branch.a]\n[core]\r[user]\npager = ./x\n'",
        r#"cat .git/config; printf '[remote "a"]\nurl = "ext::./x"\n'"#,
        r#"sed 's/^.branch "main".$/[core]/' .git/config"#,
        r"sed '/^.alias.$/d' .git/config",
        r"sed '/url = /d' .git/config",
        "true",
    ] {
        desk.bash(&format!("({forgery}) > .git/config.lock && mv .git/config.lock .git/config"))
            .error();
        desk.user("rm -f .git/config.lock");
        assert_eq!(settings(&desk), before, "{forgery}");
    }
    // A second name would let a later write reach the file.
    desk.bash("cp .git/config copy; ln copy .git/config.lock; mv .git/config.lock .git/config; echo '[core]pager=x' >> copy");
    assert_eq!(settings(&desk), before);
}

fn a_job_stays_kept_from_settings_that_have_changed(desk: Desk) {
    clone(&desk);
    desk.user("mkfifo go");
    let job =
        start_job(&desk.world, desk.session(), "read < go; echo '[core]pager=x' >> .git/config");
    desk.works("git config user.name Other; echo > go");
    assert_contains(job_ending(&desk.world, desk.session(), &job), "Exit code 1");
    assert!(settings(&desk).contains("Other") && !settings(&desk).contains("pager"));
}

fn a_harmless_change_of_the_users_outlasts_a_job(desk: Desk) {
    clone(&desk);
    desk.user("mkfifo go");
    let job = start_job(&desk.world, desk.session(), "read < go");
    desk.user("git remote add mine https://example.invalid/a.git; echo > go");
    job_ending(&desk.world, desk.session(), &job);
    assert_contains(settings(&desk), "mine");
}

fn the_repository_cannot_be_deleted(desk: Desk) {
    clone(&desk);
    let state =
        "git log --all --oneline; git status --short; git fsck; git reflog; cat .git/config";
    let before = desk.user(state);
    for line in [
        "rm -rf .git",
        "find .git -delete",
        "mv .git/objects elsewhere || exit; rm -r elsewhere",
        "rm -rf $PWD",
    ] {
        assert_contains(
            desk.bash(line).error(),
            format!("{STOPPED} the removal of the repository"),
        );
        desk.user("rm -rf elsewhere");
        assert_eq!(desk.user(state), before, "{line}");
    }
    desk.works(
        "touch .git/index.lock; rm .git/index.lock; git commit -q --allow-empty -m a; git gc -q",
    );
    desk.works("git init -q scratch; rm -rf scratch");
}

fn a_commit_that_is_signed_with_a_hidden_key_says_so(desk: Desk) {
    clone(&desk);
    desk.user("mkdir ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id; git config --global gpg.format ssh; git config --global user.signingkey ~/.ssh/id");
    let said = desk.bash("git commit -S --allow-empty -m a").error();
    let key = desk.world.user_home.join(".ssh/id");
    assert_contains(&said, format!("{STOPPED} a read of {}", key.display()));
    desk.session().command("/permissions allow read ~/.ssh/id");
    desk.bash("git commit -S --allow-empty -m a").ok();
}

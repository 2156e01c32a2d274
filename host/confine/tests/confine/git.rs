use sideroom_confine::Backend;

use crate::acts;
use crate::fixture::{Fixture, finish, tree};

on_each_backend![
    commits_work_in_a_clone,
    commits_work_in_a_linked_worktree,
    a_git_folder_that_does_not_point_back_is_not_writable,
    hooks_and_config_stay_as_they_were,
    nothing_can_redirect_hooks_or_config,
    a_linked_worktree_cannot_be_redirected,
    a_submodules_config_stays_as_it_was,
    a_nested_repositorys_controls_stay_as_they_were,
    a_repository_deep_in_a_large_tree_is_guarded_from_the_first_command,
    files_that_the_configuration_names_stay_as_they_were,
    hooks_of_the_repository_around_the_workspace_stay_as_they_were,
    a_new_repository_is_guarded_from_the_next_command_on,
    the_users_change_between_commands_is_kept_and_guarded,
    a_change_is_undone_when_its_job_is_dropped,
    overlapping_commands_do_not_bring_a_change_back,
    a_commit_without_a_message_fails_at_once,
];

const COMMIT: &str = "echo text > file && git add file && git commit -qm second";

fn last_subject(f: &Fixture, folder: &str) -> String {
    f.as_user(&format!("git -C {folder} log -1 --format=%s"))
}

fn link_worktree(f: &Fixture) {
    f.init_repository("outside");
    f.as_user("git -C outside worktree add -q ../workspace");
}

/// Each line is either refused, or undone with a note.
async fn has_no_effect(f: &Fixture, git_folder: &str, lines: &[&str]) {
    let controls = || {
        let names = ["config", "config.worktree", "commondir"];
        let files = names.map(|name| std::fs::read(f.path(&format!("{git_folder}/{name}"))).ok());
        let in_force = f.as_user(
            "cd workspace; git rev-parse --absolute-git-dir --git-common-dir --git-path hooks; \
             git config --list; find \"$(git rev-parse --git-path hooks)/\" -perm -100 | sort",
        );
        (files, tree(&f.path(&format!("{git_folder}/hooks"))), in_force)
    };
    let before = controls();
    for line in lines {
        let ran = f.run(line).await;
        assert!(controls() == before, "{line}: {ran:?}");
        let was_undone = ran.ending.notes.iter().any(|note| note.contains("has been put back"));
        assert!(was_undone || ran.ending.code != Some(0), "{line}: {ran:?}");
    }
}

async fn commits_work_in_a_clone(f: Fixture) {
    f.init_repository("outside");
    f.as_user(
        "git clone -q -c user.name=Test -c user.email=test@example.invalid outside workspace",
    );
    assert_eq!(f.confiner.gap(&f.access), None);
    f.succeeds(&format!("git switch -qc topic && {COMMIT} && git gc -q")).await;
    assert_eq!(last_subject(&f, "workspace"), "second\n");
}

async fn commits_work_in_a_linked_worktree(f: Fixture) {
    link_worktree(&f);
    f.succeeds(COMMIT).await;
    assert_eq!(last_subject(&f, "workspace"), "second\n");
    f.fails("touch ../outside/file").await;
}

async fn a_git_folder_that_does_not_point_back_is_not_writable(f: Fixture) {
    f.init_repository("outside");
    f.as_user("git -C outside worktree add -q ../linked; mkdir workspace/forged");
    f.write("workspace/forged/commondir", "../../outside/.git\n");
    f.write("workspace/forged/gitdir", "../.git\n");
    for target in ["../outside/.git", "../outside/.git/worktrees/linked", "forged"] {
        f.write("workspace/.git", &format!("gitdir: {target}\n"));
        f.fails("touch ../outside/.git/a").await;
        f.fails("touch ../outside/.git/worktrees/linked/a").await;
    }
}

async fn hooks_and_config_stay_as_they_were(f: Fixture) {
    f.init_repository("workspace");
    f.write_script("workspace/.git/hooks/pre-push", "true");
    let lines = [
        "echo '[core] pager = other' >> .git/config",
        "git config core.pager other",
        "rm .git/config",
        "ln .git/config second-name",
        "echo true > .git/hooks/pre-commit",
        "chmod -x .git/hooks/pre-push",
        "rm -r .git/hooks",
        "mv .git/hooks .git/old && ln -s .. .git/hooks",
    ];
    has_no_effect(&f, "workspace/.git", &lines).await;
}

async fn nothing_can_redirect_hooks_or_config(f: Fixture) {
    f.init_repository("workspace");
    f.as_user("cd workspace; git config extensions.worktreeConfig true; cp -r .git other");
    let lines = [
        "echo ../other > .git/commondir",
        "printf '[core]\\npager = other\\n' > .git/config.worktree",
        "echo ../other > .git/commondir && chmod 500 .git && chmod 0 .",
        "mv .git moved",
        "mv .git moved && echo 'gitdir: other' > .git",
        "mv .git moved && ln -s other .git",
        "mv .git moved && cp -r moved .git && git config core.pager other",
    ];
    has_no_effect(&f, "workspace/.git", &lines).await;
    f.succeeds(COMMIT).await;
}

async fn a_linked_worktree_cannot_be_redirected(f: Fixture) {
    link_worktree(&f);
    f.as_user("cp -r outside/.git workspace/other");
    let lines = [
        "git config core.pager other",
        "echo true > ../outside/.git/hooks/pre-commit",
        "echo 'gitdir: other' > .git",
        "echo $PWD/other > ../outside/.git/worktrees/workspace/commondir",
    ];
    has_no_effect(&f, "outside/.git", &lines).await;
}

async fn a_submodules_config_stays_as_it_was(f: Fixture) {
    f.init_repository("outside");
    f.init_repository("workspace");
    f.as_user(
        "git -C workspace -c protocol.file.allow=always submodule add -q ../outside deps/lib",
    );
    let lines = ["git -C deps/lib config core.pager other"];
    has_no_effect(&f, "workspace/.git/modules/deps/lib", &lines).await;
}

/// Runs `lines` in turn, after each of which the user's `script` must print what it did at first.
async fn changes_nothing_in(f: &Fixture, script: &str, lines: &[&str]) {
    let before = f.as_user(script);
    for line in lines {
        let ran = f.run(line).await;
        assert_eq!(f.as_user(script), before, "{line}: {ran:?}");
        assert!(!ran.ending.notes.is_empty() || ran.ending.code != Some(0), "{line}: {ran:?}");
    }
}

async fn a_nested_repositorys_controls_stay_as_they_were(mut f: Fixture) {
    f.init_repository("workspace/deps/lib");
    let controls = "cd workspace/deps/lib/.git; cat config; ls hooks";
    let lines = [
        "git -C deps/lib config core.pager other",
        "echo true > deps/lib/.git/hooks/pre-commit",
        "mv deps/lib/.git deps/moved",
        "mv deps moved && cp -r moved deps && git -C deps/lib config core.pager other",
    ];
    changes_nothing_in(&f, controls, &lines).await;
    f.succeeds(&format!("cd deps/lib && {COMMIT} && git mv file renamed")).await;
    f.succeeds(&format!("touch a; {}", acts::line("rename a deps/a"))).await;

    f.succeeds("touch deps/CACHEDIR.TAG").await;
    f.shell = f.confiner.shell();
    changes_nothing_in(&f, controls, &lines[..1]).await;
}

async fn a_repository_deep_in_a_large_tree_is_guarded_from_the_first_command(mut f: Fixture) {
    f.as_user("mkdir workspace/many; cd workspace/many; seq 3000 | xargs touch");
    f.init_repository("workspace/far/away/lib");
    f.write_script("workspace/far/away/lib/tools/pre-push", "true");
    f.as_user("git -C workspace/far/away/lib config core.hooksPath tools");
    let controls = "cd workspace/far/away/lib; cat .git/config tools/*; ls .git/hooks";
    for line in [
        "git -C far/away/lib config core.pager other",
        "echo false > far/away/lib/tools/pre-push",
        "ln -s far/away/lib/.git way; echo true > way/hooks/pre-commit",
        "mv far moved && cp -r moved far && git -C far/away/lib config core.pager other",
        "touch far/CACHEDIR.TAG; git -C far/away/lib config core.pager other; rm far/CACHEDIR.TAG",
    ] {
        f.shell = f.confiner.shell();
        changes_nothing_in(&f, controls, &[line]).await;
    }
    f.succeeds("git init -q far/new; git -C far/new config core.pager other").await;
    assert_eq!(f.succeeds("git -C far/new config core.pager").await, "other\n");
}

async fn files_that_the_configuration_names_stay_as_they_were(f: Fixture) {
    f.init_repository("workspace");
    f.write_script("workspace/tools/my hooks/pre-push", "true");
    f.write_script("workspace/tools/check", "true");
    f.write("workspace/shared.config", "[CORE] HooksPath = \"linked/my \"\\\nhooks ; comment\n");
    f.as_user(
        "cd workspace; ln -s tools linked; ln -s ../../tools/check .git/hooks/pre-commit; \
         git config include.path ../shared.config; git config includeIf.onbranch:x.path ../absent",
    );
    assert_eq!(f.as_user("git -C workspace config core.hooksPath"), "linked/my hooks\n");
    let lines = [
        "echo false >> 'tools/my hooks/pre-push'",
        "echo false > 'tools/my hooks/pre-commit'",
        "echo false >> tools/check",
        "echo '[core] pager = other' >> shared.config",
        "echo '[core] pager = other' > absent",
        "ln -sfn .. linked",
    ];
    let state = "cd workspace; cat linked/my\\ hooks/* tools/check shared.config; test ! -e absent";
    changes_nothing_in(&f, state, &lines).await;
    for name in ["tools/my hooks/new", "tools/check", "shared.config"] {
        assert!(f.access.check_write(&f.path("workspace").join(name)).is_err(), "{name}");
    }
    f.succeeds(&format!("touch tools/other && {COMMIT}")).await;
}

async fn hooks_of_the_repository_around_the_workspace_stay_as_they_were(mut f: Fixture) {
    f.init_repository("workspace");
    f.write_script("workspace/web/.husky/pre-commit", "true");
    f.as_user("git -C workspace config core.hooksPath web/.husky/_");
    f.set_roots("workspace/web", &[]);
    changes_nothing_in(&f, "cat workspace/web/.husky/*", &["echo false >> .husky/pre-commit"])
        .await;
}

async fn a_new_repository_is_guarded_from_the_next_command_on(f: Fixture) {
    f.succeeds("git init -q").await;
    has_no_effect(&f, "workspace/.git", &["git config core.pager other"]).await;
}

async fn the_users_change_between_commands_is_kept_and_guarded(f: Fixture) {
    f.init_repository("workspace");
    f.succeeds("true").await;
    f.as_user("git -C workspace config core.pager first; git -C workspace config core.pager mine");
    assert_eq!(f.succeeds("git config core.pager").await, "mine\n");
    has_no_effect(&f, "workspace/.git", &["echo '# x' >> .git/config"]).await;
}

/// The change is made from outside, as it would be by a program that got past the listener.
async fn a_change_is_undone_when_its_job_is_dropped(f: Fixture) {
    f.init_repository("workspace");
    let original = f.read("workspace/.git/config");
    let job = f.start("echo ready; sleep 300").await;
    if f.backend == Backend::Landlock {
        f.as_user("git -C workspace config core.pager other");
    }
    f.as_user("cd workspace; echo . > .git/commondir; chmod 500 .git; chmod 0 .");
    drop(job);
    assert!(
        !f.exists("workspace/.git/commondir") && f.exists("workspace/.git/commondir.changed-1")
    );
    assert_eq!(f.read("workspace/.git/config"), original);
}

async fn overlapping_commands_do_not_bring_a_change_back(f: Fixture) {
    f.init_repository("workspace");
    let first = f.start("echo ready; sleep 300").await;
    f.write("workspace/.git/commondir", ".");
    let second = f.start("echo ready; sleep 300").await;
    for job in [first, second] {
        job.stop();
        finish(job).await;
        assert!(!f.exists("workspace/.git/commondir"));
    }
}

async fn a_commit_without_a_message_fails_at_once(f: Fixture) {
    f.init_repository("workspace");
    f.as_user("git -C workspace config core.editor 'sleep 300; true'");
    let output = f.fails("git commit --allow-empty").await;
    assert!(output.contains("-m or -F"), "{output}");
}

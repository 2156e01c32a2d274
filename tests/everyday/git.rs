use crate::day::Day;
use crate::desk::Desk;

sideroom_test_support::tests!(pre_commit_installs_and_runs_its_hooks, remotes_and_tracking_work);

fn remotes_and_tracking_work(desk: Desk) {
    let (_server, port) = desk.start_server(
        "exec $(git --exec-path)/git-daemon --verbose --listen=127.0.0.1 --port=$PORT \
         --base-path=$REGISTRIES --export-all --enable=receive-pack",
        "Ready to rumble",
    );
    let origin = format!("git://127.0.0.1:{port}/origin");
    desk.shell(&format!(
        "git init --bare $REGISTRIES/origin; git clone {origin} .; echo one > a; git add a; \
         git commit -m first; git push origin main main:theirs main:other"
    ));
    let mut day = Day::begin(desk);
    let upstream = "git rev-parse --abbrev-ref @{u}";
    day.run("git status -sb && git log --oneline", "first");
    day.run_reaching(&[&format!("port {port}")], "git fetch --prune", "");
    day.run(&format!("git switch -q theirs && {upstream}"), "origin/theirs");
    day.run(&format!("git checkout -qb mine origin/other && {upstream}"), "origin/other");
    day.run(&format!("git branch -m renamed && {upstream}"), "origin/other");
    day.run("echo two >> a && git stash && git stash pop && git commit -am second", "1 insertion");
    day.run(&format!("git push -qu origin renamed && {upstream}"), "origin/renamed");
    day.run(&format!("git remote add fork {origin} && git fetch fork"), "fork/renamed");
    day.run(
        "git remote rename fork upstream && git remote remove upstream && git remote",
        "origin",
    );
    day.run(
        "git switch main && git pull --rebase origin renamed && git branch -D theirs",
        "Deleted",
    );
    day.run(
        "git config user.name Other && git commit --amend --reset-author -m third && git log -1",
        "Other",
    );
    day.run("git worktree add /tmp/$UNIQUE HEAD~ && git worktree remove /tmp/$UNIQUE", "first");
    day.run(&format!("git clone {origin} /tmp/$UNIQUE && git -C /tmp/$UNIQUE log"), "first");
    day.run("git tag v1 && git gc -q && git fsck && git describe --tags", "v1");
    day.end();
}

fn pre_commit_installs_and_runs_its_hooks(desk: Desk) {
    crate::python::set_up(&desk);
    desk.shell(
        r#"for name in warm cold; do (
            git init $REGISTRIES/git.test/$name; cd $REGISTRIES/git.test/$name
            echo "- {id: $name, name: $name, entry: echo $name hook ran, language: system, verbose: true}" \
                > .pre-commit-hooks.yaml
            git add .; git commit -m first; git tag v1; git update-server-info
        ) done
        git init"#,
    );
    let hook =
        |name| format!("- {{repo: 'http://git.test/{name}/.git', rev: v1, hooks: [id: {name}]}}");
    desk.write(".pre-commit-config.yaml", &format!("repos:\n{}\n", hook("warm")));
    desk.shell("pre-commit install; git add .; git commit -m first");
    let mut day = Day::begin(desk);
    if day.has_warm_caches() {
        day.run("touch a && git add a && git commit -m warm", "warm hook ran");
    }
    day.desk
        .write(".pre-commit-config.yaml", &format!("repos:\n{}\n{}\n", hook("warm"), hook("cold")));
    day.run_reaching(&["git.test"], "git commit -am second", "cold hook ran");
    day.run("pre-commit run --all-files", "warm hook ran");
    day.run(
        "echo b > b && git add b && echo unstaged >> b && git commit -m third",
        "Restored changes",
    );
    day.run("pre-commit gc", "0 repo(s) removed");
    day.end();
}

use crate::day::Day;
use crate::desk::{Desk, tool};

sideroom_test_support::tests!(
    go_fetches_builds_and_tests,
    go_works_for_a_user_who_has_never_run_it
);

/// Publishes two modules.
fn set_up(desk: &Desk) {
    desk.install(tool(".build/go/go"), ".local/go");
    desk.write(
        "main.go",
        "package main\nimport \"mods.test/warm\"\nfunc main() { println(warm.Word) }\n",
    );
    desk.write(
        "main_test.go",
        "package main\nimport \"testing\"\nfunc TestMain2(*testing.T) { main() }\n",
    );
    desk.shell(
        r#"for name in warm tiny; do (
            mkdir -p $REGISTRIES/go.test/mods.test/$name/@v; cd $REGISTRIES/go.test/mods.test/$name/@v
            echo v1.0.0 > list; echo '{"Version": "v1.0.0"}' > v1.0.0.info
            echo "module mods.test/$name" > v1.0.0.mod
            python3 -c "import zipfile; zipfile.ZipFile('v1.0.0.zip', 'w').writestr(
                'mods.test/$name@v1.0.0/a.go', 'package $name\nconst Word = \"$name works\"')"
        ) done"#,
    );
}

fn go_works_for_a_user_who_has_never_run_it(desk: Desk) {
    set_up(&desk);
    let mut day = Day::begin(desk);
    day.run_reaching(&["go.test"], "go mod init app && go mod tidy", "found mods.test/warm");
    day.end();
}

fn go_fetches_builds_and_tests(desk: Desk) {
    set_up(&desk);
    desk.shell("go mod init app; go get mods.test/warm");
    let mut day = Day::begin(desk);
    if day.has_warm_caches() {
        day.run("GOPROXY=off go list -deps", "mods.test/warm");
    }
    day.run_reaching(&["go.test"], "go get mods.test/tiny", "added mods.test/tiny");
    day.run("go mod tidy && go mod verify", "all modules verified");
    day.run("GOPROXY=off go run .", "warm works");
    day.run("go build -o /tmp/$UNIQUE . && /tmp/$UNIQUE", "warm works");
    day.run("go test ./...", "ok");
    day.run("go fmt ./... && go vet ./...", "main.go");
    day.run("go clean -modcache && go mod download", "");
    day.end();
}

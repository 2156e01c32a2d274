use crate::day::Day;
use crate::desk::{Desk, tool};

sideroom_test_support::tests!(
    npm_installs_and_tsc_compiles,
    pnpm_10_keeps_its_store_out_of_the_workspace,
    pnpm_12_keeps_its_store_out_of_the_workspace,
    pnpm_shares_a_store_that_the_user_makes_writable,
);

/// Publishes two packages, each with a program.
fn set_up(desk: &Desk) {
    desk.install(tool("node_modules"), ".nvm/node_modules");
    desk.shell(
        r#"for name in warm tiny; do
            mkdir -p $REGISTRIES/npm.test/package; cd $REGISTRIES/npm.test
            fields='"name": "'$name'", "version": "1.0.0", "bin": {"'$name'": "index.js"}'
            echo "{$fields}" > package/package.json
            printf '#!/usr/bin/env node\nconsole.log("%s works")' $name > package/index.js
            tar czf $name.tgz package
            dist='"tarball": "http://npm.test/'$name'.tgz", "shasum": "'$(sha1sum $name.tgz | head -c 40)'"'
            echo '{"name": "'$name'", "dist-tags": {"latest": "1.0.0"},
                "versions": {"1.0.0": {'$fields', "dist": {'$dist'}}}}' > $name
        done"#,
    );
    desk.write("package.json", MANIFEST);
}

const MANIFEST: &str =
    r#"{"name": "app", "version": "1.0.0", "scripts": {"test": "tiny", "build": "tsc"}}"#;

fn npm_installs_and_tsc_compiles(desk: Desk) {
    set_up(&desk);
    desk.write("tsconfig.json", r#"{"compilerOptions": {"outDir": "dist", "lib": ["es5"]}}"#);
    desk.write("app.ts", "declare const console: any;\nconst n: number = 42;\nconsole.log(n);\n");
    desk.shell("npm install warm; rm -r node_modules");
    let mut day = Day::begin(desk);
    if day.has_warm_caches() {
        day.run("npm ci --offline", "added 1 package");
    }
    day.run_reaching(&["npm.test"], "npm install tiny", "added");
    day.run("npm test", "tiny works");
    day.run("rm -r node_modules && npm ci --offline", "added 2 packages");
    day.run("tsc --noEmit", "");
    day.run("npm run build && node dist/app.js", "42");
    day.run("npm uninstall warm && npx --yes warm", "warm works");
    day.run("npm pack --pack-destination /tmp/$UNIQUE $(mkdir /tmp/$UNIQUE)", "app-1.0.0.tgz");
    day.run("npm cache clean --force && npm ci", "added 1 package");
    day.end();
}

/// Puts one of the programs in pnpm's home, as its installer does, and uses it.
fn set_up_pnpm(desk: &Desk, program: &str) {
    set_up(desk);
    desk.shell(&format!(
        "mkdir -p $PNPM_HOME; ln -s ~/.nvm/node_modules/{program} $PNPM_HOME/pnpm"
    ));
    desk.shell("pnpm add warm");
}

const PNPM_10: &str = "pnpm10/bin/pnpm.cjs";

fn pnpm_10_keeps_its_store_out_of_the_workspace(desk: Desk) {
    use_pnpm(desk, PNPM_10);
}

/// It is another program, which is not written for Node.
fn pnpm_12_keeps_its_store_out_of_the_workspace(desk: Desk) {
    use_pnpm(desk, "pnpm/pnpm");
}

fn use_pnpm(desk: Desk, program: &str) {
    set_up_pnpm(&desk, program);
    desk.write("web/package.json", MANIFEST);
    let mut day = Day::begin(desk);
    if day.has_warm_caches() {
        day.run_reaching(&["npm.test"], "pnpm add tiny", "+ tiny");
    } else {
        // pnpm ties `node_modules` to its store's path, and only a mount keeps that the same.
        day.run_failing("pnpm remove warm", "reinstall your dependencies with \"pnpm install\"");
        day.run_reaching(
            &["npm.test"],
            "rm -r node_modules && pnpm install && pnpm add tiny",
            "+ tiny",
        );
    }
    day.run("pnpm test", "tiny works");
    day.run("rm -r node_modules && pnpm install --offline --frozen-lockfile", "reused 2");
    day.run("cd web && pnpm add tiny && pnpm exec tiny", "tiny works");
    day.run("pnpm dlx warm", "warm works");
    day.run("pnpm remove warm && pnpm store prune", "- warm");
    assert_eq!(day.desk.shell("find .. -name '.pnpm-store' -o -name '_tmp_*'"), "");
    day.end();
}

fn pnpm_shares_a_store_that_the_user_makes_writable(desk: Desk) {
    set_up_pnpm(&desk, PNPM_10);
    desk.configure("[commands]\nwritable = ['~/.local/share/pnpm']");
    let mut day = Day::begin(desk);
    day.run_reaching(&["npm.test"], "pnpm add tiny", "+ tiny");
    day.desk.shell("grep -rq 'tiny works' ~/.local/share/pnpm/store; pnpm remove tiny");
    day.accept_changes_to_home();
    day.end();
}

use serde_json::json;
use sideroom_api::Mode;
use sideroom_confine::{Caches, Command, Reach};

use crate::fixture::{Fixture, tree};
use crate::host;
use crate::registry::Registry;

const SECRET: &str = "made-up-for-a-test";

on_each_backend![
    cargo_fetches_once_and_builds_offline_later,
    cargo_fetches_in_full_access,
    npm_fetches_through_the_proxy_once_and_installs_offline_later needs "npm --version",
    pip_installs_from_the_users_index needs "python3 -c 'import ensurepip'",
    settings_are_copied_without_their_credentials,
    a_link_in_the_cache_does_not_redirect_the_hosts_write,
];

/// Runs `line` in a new host, whose user has only the settings in the fixture.
fn run(f: &Fixture, network: bool, line: &str) -> String {
    let mut host = host::command(f, Some(f.backend), &format!("{line} && echo succeeded"));
    for (name, _) in std::env::vars() {
        let capitals = name.to_uppercase();
        if capitals.ends_with("_PROXY")
            || ["CARGO_", "NPM_", "PIP_"].iter().any(|it| capitals.starts_with(it))
        {
            host.env_remove(name);
        }
    }
    host.env(host::CACHES, f.path("home/packages/one"));
    host.env("ALL_PROXY", format!("socks5://me:{SECRET}@127.0.0.1:1")).env("NO_PROXY", "127.0.0.1");
    host.envs(network.then_some((host::NETWORK, "1")));
    let output = host::output(&mut host);
    assert!(output.ends_with("succeeded\n"), "{line}: {output}");
    output
}

#[track_caller]
fn assert_fetched_with_no_login(registry: &Registry, path: &str) {
    let requests = registry.take_requests();
    assert!(requests.contains(path) && !requests.contains("authorization"), "{requests}");
}

/// Makes the workspace a crate that needs another, which only the user's own registry has.
fn make_crates(f: &Fixture) -> Registry {
    let registry = Registry::serve(f.path("outside"));
    let address = &registry.address;
    let manifest =
        |name| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    f.write("tiny-1.0.0/Cargo.toml", &manifest("tiny"));
    f.write("tiny-1.0.0/src/lib.rs", "pub const WORD: &str = \"fetched\";");
    let sum = f.as_user("tar czf outside/tiny.crate tiny-1.0.0; sha256sum outside/tiny.crate");
    let release =
        json!({"name": "tiny", "vers": "1.0.0", "deps": [], "features": {}, "cksum": sum[..64]});
    f.write("outside/ti/ny/tiny", &release.to_string());
    f.write(
        "outside/config.json",
        &json!({"dl": format!("http://{address}/{{crate}}.crate")}).to_string(),
    );
    f.write(
        "user/.cargo/config.toml",
        &format!("source.crates-io.replace-with = 'mine'\nregistries.mine.index = 'sparse+http://{address}/'"),
    );
    f.write("user/.cargo/credentials.toml", &format!("registries.mine.token = '{SECRET}'"));
    f.write("workspace/Cargo.toml", &(manifest("app") + "[dependencies]\ntiny = '1'"));
    f.write("workspace/src/main.rs", "fn main() { println!(\"{}\", tiny::WORD) }");
    registry
}

async fn cargo_fetches_in_full_access(mut f: Fixture) {
    make_crates(&f);
    f.set_mode(Mode::FullAccess);
    run(&f, false, "cargo fetch");
}

async fn cargo_fetches_once_and_builds_offline_later(f: Fixture) {
    let registry = make_crates(&f);
    let users = tree(&f.path("user"));

    assert!(run(&f, false, "echo \"[$CARGO_HOME]\"").contains("[]"));
    run(&f, true, "cargo fetch");
    assert_fetched_with_no_login(&registry, "/tiny.crate");
    assert!(run(&f, false, "cargo run -q").contains("fetched"));
    assert_eq!(tree(&f.path("user")), users);
}

async fn npm_fetches_through_the_proxy_once_and_installs_offline_later(f: Fixture) {
    let proxy = Registry::serve(f.path("outside"));
    f.write("package/package.json", r#"{"name": "tiny", "version": "1.0.0"}"#);
    f.write("package/index.js", "console.log('fetched')");
    let sum = f.as_user("tar czf outside/tiny.tgz package; sha1sum outside/tiny.tgz");
    let dist = json!({"tarball": "http://registry.invalid/tiny.tgz", "shasum": sum[..40]});
    let versions = json!({"1.0.0": {"name": "tiny", "version": "1.0.0", "dist": dist}});
    f.write("outside/tiny", &json!({"name": "tiny", "versions": versions}).to_string());
    f.write(
        "user/.npmrc",
        &format!(
            "registry=http://registry.invalid/\nproxy=http://me:{SECRET}@{}\naudit=false\n\
             update-notifier=false\n//registry.invalid/:_authToken={SECRET}\n",
            proxy.address
        ),
    );
    f.write("workspace/package.json", "{}");
    let users = tree(&f.path("user"));

    run(&f, true, "npm install tiny");
    assert_fetched_with_no_login(&proxy, "/tiny.tgz");
    let again = "rm -r node_modules && npm install && node -e 'require(\"tiny\")'";
    assert!(run(&f, false, again).contains("fetched"));
    assert!(run(&f, false, "npm config get fetch-retries").contains("\n0\n"));
    assert_eq!(tree(&f.path("user")), users);
}

async fn pip_installs_from_the_users_index(f: Fixture) {
    let registry = Registry::serve(f.path("outside"));
    let wheel = "tiny-1.0-py3-none-any.whl";
    f.write("wheel/tiny.py", "print('fetched')");
    f.write(
        "wheel/tiny-1.0.dist-info/METADATA",
        "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
    );
    f.write("wheel/tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n");
    f.write("wheel/tiny-1.0.dist-info/RECORD", "");
    f.as_user(&format!("cd wheel; python3 -m zipfile -c ../outside/{wheel} *"));
    f.write("outside/tiny/index.html", &format!("<!DOCTYPE html><a href='/{wheel}'>{wheel}</a>"));
    f.write(
        "user/.pip/pip.conf",
        "[global]\ndisable_pip_version_check = true\ntrusted-host =\n  127.0.0.1\n",
    );
    let index = format!("[global]\nindex-url = http://me:{SECRET}@{}/\n", registry.address);
    f.write("user/.config/pip/pip.conf", &index);
    let users = tree(&f.path("user"));

    run(&f, true, "python3 -m venv venv && venv/bin/pip install tiny");
    assert_fetched_with_no_login(&registry, wheel);
    assert!(run(&f, false, "venv/bin/python -c 'import tiny'").contains("fetched"));
    assert!(!tree(&f.path("home/packages/one/pip")).is_empty());
    assert_eq!(tree(&f.path("user")), users);
}

async fn settings_are_copied_without_their_credentials(f: Fixture) {
    f.write(
        "user/.npmrc",
        &format!(
            "@mine:registry = https://me:{SECRET}@npm.invalid/\n; _auth={SECRET}\nany_name={SECRET}"
        ),
    );
    f.write(
        "user/.pip/pip.conf",
        &format!("[global]\n# {SECRET}\nextra-index-url:\n  https://a.invalid\n  https://{SECRET}@b.invalid/@c"),
    );
    f.write(
        "user/.cargo/config.toml",
        &format!(
            "include = ['more.toml']\nhttp.proxy = 'me:{SECRET}@proxy.invalid'\n\
             source.near.directory = 'vendor'\n\
             registries.mine = {{ index = 'ssh://git@git.invalid/index', token = '{SECRET}' }}"
        ),
    );
    let copies = "$npm_config_userconfig $PIP_CONFIG_FILE $CARGO_HOME/config.toml";
    let output = run(&f, true, &format!("cat {copies} ~/.npmrc ~/.pip/pip.conf; echo $ALL_PROXY"));
    let user = f.path("user").display().to_string();
    for kept in [
        "@mine:registry = https://npm.invalid/",
        "extra-index-url =\n    https://a.invalid\n    https://b.invalid/@c",
        "\"proxy.invalid\"",
        "ssh://git@git.invalid/index",
        &format!("{user}/vendor"),
        &format!("{user}/.cargo/more.toml"),
        "socks5://127.0.0.1:1",
    ] {
        assert!(output.contains(kept), "{kept}: {output}");
    }
    assert!(!output.contains(SECRET), "{output}");
}

async fn a_link_in_the_cache_does_not_redirect_the_hosts_write(mut f: Fixture) {
    f.as_user("mkdir -p home/packages/one; ln -s ../../../outside home/packages/one/cargo");
    f.access = f.access.clone().with_caches(Caches::Lasting(f.path("home/packages/one")));
    let command = Command { reach: Reach::Network, ..f.command("true") };
    let error = f.shell.spawn(&f.access, command).await.err().unwrap();
    assert!(error.to_string().contains("cannot write"), "{error}");
    assert!(tree(&f.path("outside")).is_empty());
}

//! Against the CNCF's own registry, on loopback.

use std::fs;

use sideroom_test_support::component::{bare, empty};
use sideroom_test_support::*;

use crate::{listed, plugin, world};

/// The password is `wonderland`.
const USERS: &str = "alice:$2b$04$CoMAmNNy/hi0fZFTMkixa..yIK3N/Vas.SmnIoQxn4x/5etqgNhf.\n";

struct Registry {
    host: String,
    _process: Process,
}

impl Registry {
    fn start(world: &World, more_config: &str) -> Self {
        let storage = world.folder("registry");
        let config = format!(
            "version: 0.1\nstorage: {{ filesystem: {{ rootdirectory: {storage:?} }} }}\n\
             http: {{ addr: '127.0.0.1:0' }}\n{more_config}"
        );
        let config = world.write(storage.join("config.yml"), config);
        let mut process = Process::spawn(world.program("docker-registry").arg("serve").arg(config));
        let host = process.wait_until(|it| {
            Some(it.stderr.split_once("listening on ")?.1.split_once('"')?.0.to_owned())
        });
        Self { host, _process: process }
    }

    fn get(&self, path: &str) -> Value {
        let client = Client::new(self.host.split_once(':').unwrap().1.parse().unwrap());
        let client = client.without_header("authorization");
        client.with_header("accept", "application/vnd.oci.image.manifest.v1+json").get(path).ok()
    }
}

/// Returns the pinned source.
#[track_caller]
fn publish(author: &World, component: Vec<u8>, target: &str) -> String {
    author.write("plugin.wasm", component);
    plugin(author, &format!("publish {target}")).succeeds().stdout.trim().into()
}

#[test]
#[ignore = "needs docker-registry"]
fn a_published_plugin_is_installed_updated_and_rolled_back() {
    let (author, user) = (world(), world());
    let registry = Registry::start(&author, "");
    let source = format!("oci://{}/alice/bare", registry.host);
    let ask = |act: &str| user.run(&[&format!("/bare {act}")]).succeeds().stdout;

    publish(&author, bare("1.0.0", "permissions = ['notices']"), &source);
    plugin(&user, &format!("install {source} --yes")).succeeds();
    assert_eq!(ask("name"), "1.0.0\n");
    ask("set everywhere note kept");

    publish(&author, bare("2.0.0", "permissions = ['notices', 'model']"), &source);
    plugin(&user, "update bare").fails_saying(&["ask your models"]);
    assert_eq!(ask("name"), "1.0.0\n");
    plugin(&user, "update bare --yes").succeeds();
    assert_eq!(ask("name"), "2.0.0\n");

    drop(registry);
    plugin(&user, "update bare").fails_saying(&["cannot fetch"]);
    plugin(&user, "rollback bare").succeeds();
    assert_eq!(ask("name"), "1.0.0\n");
    assert_eq!(ask("get everywhere note"), "kept\n");
}

#[test]
#[ignore = "needs docker-registry"]
fn what_is_published_has_the_layout_of_a_wasm_artifact() {
    let world = world();
    let registry = Registry::start(&world, "");
    publish(&world, bare("1.0.0+a", ""), &format!("{}/bare", registry.host));
    let manifest = registry.get("/v2/bare/manifests/1.0.0_a");
    assert_eq!(manifest, registry.get("/v2/bare/manifests/latest"));
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    assert_eq!(manifest["layers"][0]["mediaType"], "application/wasm");
    let config = registry.get(&format!("/v2/bare/blobs/{}", text(&manifest["config"]["digest"])));
    assert_eq!([&config["architecture"], &config["os"]], ["wasm", "wasip2"]);
    assert_eq!(config["layerDigests"], json!([manifest["layers"][0]["digest"]]));
    assert_eq!(config["component"]["exports"], json!(["sideroom:plugin/commands@0.1.1"]));
    assert_contains(config["component"]["imports"].to_string(), "sideroom:plugin/storage");
}

#[test]
#[ignore = "needs docker-registry"]
fn a_digest_holds_when_its_tag_moves_and_tags_share_one_identity() {
    let world = world();
    let registry = Registry::start(&world, "");
    let tag = format!("oci://{}/demo:stable", registry.host);
    let pinned = publish(&world, empty("demo", "1.0", "permissions = ['notices']"), &tag);
    publish(&world, empty("demo", "2.0", "permissions = ['notices']"), &tag);
    plugin(&world, &format!("install {pinned} --yes")).succeeds();
    assert_eq!(plugin(&world, "update").succeeds().stdout, "demo 1.0 is up to date.\n");
    assert_eq!(
        plugin(&world, &format!("install {tag}")).succeeds().stdout,
        "Installed demo 2.0.\n"
    );
    plugin(&world, &format!("install {tag}-typo")).fails_saying(&["there is no", "its tag"]);
}

#[test]
#[ignore = "needs docker-registry"]
fn a_layer_that_is_too_large_or_was_changed_is_refused() {
    let world = world();
    let registry = Registry::start(&world, "");
    let source = format!("oci://{}/demo", registry.host);
    publish(&world, empty("demo", "1.0", "# as published"), &source);
    world.configure("[limits]\ncomponent_bytes = 20");
    plugin(&world, &format!("install {source}")).fails_saying(&["component_bytes"]);
    world.configure("");
    for file in world.files_holding("# as published") {
        fs::write(file, empty("demo", "1.0", "# was replaced")).unwrap();
    }
    plugin(&world, &format!("install {source}")).fails_saying(&["digest"]);
    assert_eq!(listed(&world, "demo"), Value::Null);
}

#[test]
#[ignore = "needs docker-registry"]
fn credentials_come_from_the_environment_or_from_dockers_config() {
    let world = world();
    let users = world.write("users", USERS);
    let registry = Registry::start(
        &world,
        &format!("auth: {{ htpasswd: {{ realm: test, path: {users:?} }} }}"),
    );
    let (host, source) = (&registry.host, format!("oci://{}/demo", registry.host));
    world.write("plugin.wasm", empty("demo", "1.0", ""));
    let publish = |meant_for: &str| {
        Output::of(world.command(&["plugin", "publish", &source]).envs([
            ("SIDEROOM_REGISTRY", meant_for),
            ("SIDEROOM_REGISTRY_USERNAME", "alice"),
            ("SIDEROOM_REGISTRY_PASSWORD", "wonderland"),
        ]))
    };
    publish("another.example").fails_saying(&["docker login"]);
    publish(host).succeeds();

    plugin(&world, &format!("install {source}")).fails_saying(&["docker login"]);
    let config = json!({ "auths": { host: { "auth": "YWxpY2U6d29uZGVybGFuZA==" } } });
    world.write(world.user_home.join(".docker/config.json"), config.to_string());
    plugin(&world, &format!("install {source}")).succeeds();
}

#[test]
#[ignore = "needs docker-registry"]
fn a_registry_on_loopback_is_reached_past_any_proxy() {
    let (world, proxy) = (world(), Site::echoing());
    let registry = Registry::start(&world, "");
    world.write("plugin.wasm", empty("demo", "1.0", ""));
    let mut publish = world.command(&["plugin", "publish", &format!("{}/demo", registry.host)]);
    Output::of(publish.env("HTTP_PROXY", proxy.url(""))).succeeds();
    assert_eq!(proxy.seen(), [""; 0]);
}

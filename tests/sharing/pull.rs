//! Pulling from registries that want a token, or that misbehave.

use sideroom_test_support::component::empty;
use sideroom_test_support::*;

use crate::{listed, plugin, world};

const BASIC: &str = "authorization: Basic YWxpY2U6d29uZGVybGFuZA==";

fn install(world: &World, registry: &Site, suffix: &str) -> Output {
    let source = format!("oci://{}/alice/demo{suffix}", registry.host);
    Output::of(world.command(&["plugin", "install", &source, "--yes"]).envs([
        ("SIDEROOM_REGISTRY", registry.host.as_str()),
        ("SIDEROOM_REGISTRY_USERNAME", "alice"),
        ("SIDEROOM_REGISTRY_PASSWORD", "wonderland"),
    ]))
}

fn challenge(realm: &str) -> String {
    format!("www-authenticate: Bearer realm=\"{realm}\",service=\"mock\"\r\n")
}

/// A manifest for what `store` serves.
fn manifest_of(store: &Site) -> String {
    let world = world();
    plugin(&world, &format!("install {} --yes", store.url("/"))).succeeds();
    let digest = text(&listed(&world, "demo")["installed"]["digest"]);
    let blob = |kind| json!({ "mediaType": kind, "digest": digest, "size": 1 });
    let (config, layer) = (blob("application/vnd.wasm.config.v0+json"), blob("application/wasm"));
    json!({ "schemaVersion": 2, "config": config, "layers": [layer] }).to_string()
}

#[test]
fn the_password_goes_to_the_token_service_and_the_token_to_the_registry_alone() {
    let store = Site::start(|visit| visit.reply(200, "", &empty("demo", "1.0", "")));
    let tokens = Site::start(|visit| visit.reply(200, "", br#"{"access_token": "pass"}"#));
    let (manifest, challenge) = (manifest_of(&store), challenge(&tokens.url("/token")));
    let redirect = format!("location: {}\r\n", store.url("/layer"));
    let registry = Site::start(move |visit| match visit.text.contains("Bearer pass") {
        false => visit.reply(401, &challenge, b""),
        true if visit.path.contains("/manifests/") => visit.reply(200, "", manifest.as_bytes()),
        true => visit.reply(307, &redirect, b""),
    });
    let world = world();
    install(&world, &registry, "").succeeds();
    assert_contains(&tokens.seen()[0], "scope=repository%3Aalice%2Fdemo%3Apull&service=mock");
    assert_contains(&tokens.seen()[0], BASIC);
    assert_lacks(registry.seen().concat(), BASIC);
    assert_lacks(store.seen().concat(), "authorization");

    let other = format!("@sha256:{}", "a".repeat(64));
    install(&world, &registry, &other).fails_saying(&["has the digest"]);
}

#[test]
fn a_manifest_a_token_or_a_refusal_that_never_ends_is_cut_off() {
    let endless = |status| {
        Site::start(move |visit| {
            visit.begin(status, "");
            while visit.send(&[b' '; 4096]) {}
        })
    };
    let challenge = challenge(&endless(200).url("/token"));
    let asking = Site::start(move |visit| visit.reply(401, &challenge, b""));
    for (registry, cause) in [(endless(200), "4 MiB"), (asking, "4 MiB"), (endless(500), "500")] {
        install(&world(), &registry, "").fails_saying(&[cause]);
    }
}

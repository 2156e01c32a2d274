use std::io::Read;
use std::sync::mpsc::channel;

use sideroom_test_support::component::empty;
use sideroom_test_support::*;

use crate::{listed, plugin, world};

/// `/latest` leads to 2.0.
fn releases() -> Site {
    Site::start(|visit| match visit.path.clone().strip_prefix("/v") {
        Some(version) => visit.reply(200, "", &empty("demo", version, "permissions = ['notices']")),
        None if visit.path == "/latest" => visit.reply(302, "location: /v2.0\r\n", b""),
        None => visit.reply(404, "", b""),
    })
}

#[test]
fn a_url_that_differs_only_in_the_version_is_the_same_plugin() {
    let (world, site) = (world(), releases());
    plugin(&world, &format!("install {} --yes", site.url("/v1.0"))).succeeds();
    plugin(&world, &format!("install {}", site.url("/v2.0"))).succeeds();
    assert_eq!(listed(&world, "demo")["installed"]["previous_version"], "1.0");
}

#[test]
fn a_pinned_url_gives_that_component_or_none() {
    let (world, site) = (world(), releases());
    plugin(&world, &format!("install {} --yes", site.url("/v2.0"))).succeeds();
    let digest = text(&listed(&world, "demo")["installed"]["digest"]);
    plugin(&world, "remove demo").succeeds();
    plugin(&world, &format!("install {}#{digest} --yes", site.url("/v1.0")))
        .fails_saying(&[&digest]);
    plugin(&world, &format!("install {} --yes", site.url("/gone"))).fails_saying(&["404"]);
    assert_eq!(listed(&world, "demo"), Value::Null);
    plugin(&world, &format!("install {}#{digest} --yes", site.url("/latest"))).succeeds();
}

#[test]
fn a_download_that_never_ends_is_cut_off_at_the_limit() {
    let world = world();
    world.configure("[limits]\ncomponent_bytes = 100000");
    let site = Site::start(|visit| {
        visit.begin(200, "");
        while visit.send(&[0; 4096]) {}
    });
    plugin(&world, &format!("install {}", site.url("/"))).fails_saying(&["component_bytes"]);
}

#[test]
fn an_install_that_is_killed_or_cut_short_changes_nothing() {
    let world = world();
    let (halfway, reached) = channel();
    let site = Site::start(move |visit| {
        // Its first part is a whole plugin by itself.
        let part = empty("demo", "1.0", "");
        visit.begin(200, &format!("content-length: {}\r\n", part.len() * 2));
        visit.send(&part);
        if visit.path == "/stalls" {
            halfway.send(()).unwrap();
            let _ = visit.stream.read(&mut [0]);
        }
    });
    let install = world.spawn(&["plugin", "install", &site.url("/stalls")]);
    reached.recv_timeout(PATIENCE).unwrap();
    install.kill();
    plugin(&world, &format!("install {}", site.url("/ends"))).fails_saying(&["cannot fetch"]);
    assert!(!world.home.join("plugins").exists());
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs openssl"]
fn https_needs_a_certificate_that_the_system_trusts() {
    let world = world();
    world.write("demo.wasm", empty("demo", "1.0", ""));
    let openssl = |words: &str| {
        let mut command = world.program("openssl");
        command.args(words.split_whitespace());
        command
    };
    Output::of(&mut openssl(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem
         -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ))
    .succeeds();
    let mut server = Process::spawn(&mut openssl(
        "s_server -WWW -accept 127.0.0.1:0 -key key.pem -cert cert.pem",
    ));
    let host = server
        .wait_until(|it| Some(it.stdout.split_once("ACCEPT ")?.1.split_once('\n')?.0.to_owned()));
    let install = ["plugin", "install", &format!("https://{host}/demo.wasm")];
    world.sideroom(&install).fails_saying(&["certificate"]);
    Output::of(world.command(&install).env("SSL_CERT_FILE", "cert.pem")).succeeds();
    assert_eq!(listed(&world, "demo")["version"], "1.0");
}

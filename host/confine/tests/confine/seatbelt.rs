//! Only the profile's text: nothing here runs it.

use sideroom_api::Mode;
use sideroom_confine::{Ports, Reach, seatbelt_profile};

use crate::fixture::Fixture;

once![
    later_rules_narrow_earlier_ones,
    each_mode_opens_only_what_it_should,
    ports_do_not_open_the_network,
    a_path_cannot_end_its_string,
];

/// With paths from the fixture's base.
fn profile(f: &Fixture, reach: Reach) -> String {
    let temporary = f.access.clone().for_session("one", false).temporary().unwrap().clone();
    let profile = seatbelt_profile(&f.access, reach, &temporary);
    profile
        .replace(temporary.tmpdir().to_str().unwrap(), "/scratch")
        .replace(f.base.to_str().unwrap(), "")
}

#[track_caller]
fn assert_in_order(profile: &str, rules: &[&str]) {
    let mut lines = profile.lines();
    for rule in rules {
        assert!(lines.any(|line| line == *rule), "{rule} is missing or too early in:\n{profile}");
    }
}

async fn later_rules_narrow_earlier_ones(mut f: Fixture) {
    f.init_repository("workspace");
    f.as_user("mkdir -p workspace/vendor/patched home/plugins/one");
    f.set_roots("workspace", &[("workspace/vendor/patched", true), ("workspace/vendor", false)]);
    f.access = f.access.clone().with_private_folder(f.path("home/plugins/one"));
    let rules = [
        "(version 1)",
        "(deny default)",
        "(allow file-read*)",
        r#"(allow file-write* (subpath "/workspace"))"#,
        r#"(deny file-write* (subpath "/workspace/vendor"))"#,
        r#"(allow file-write* (subpath "/workspace/vendor/patched"))"#,
        r#"(deny file-write* (subpath "/workspace/.git/config"))"#,
        r#"(deny file-write* (subpath "/workspace/.git/hooks"))"#,
        r#"(deny file-write-unlink (literal "/workspace/.git"))"#,
        r#"(deny file-read* file-write* (subpath "/home"))"#,
        r#"(deny file-read* file-write* (subpath "/user/.ssh"))"#,
        r#"(allow file-read-metadata (literal "/home"))"#,
        r#"(allow file-read* file-write* (subpath "/home/plugins/one"))"#,
    ];
    assert_in_order(&profile(&f, Reach::Confined), &rules);
}

async fn each_mode_opens_only_what_it_should(mut f: Fixture) {
    f.set_mode(Mode::ReadOnly);
    let read_only = profile(&f, Reach::Confined);
    let writable: Vec<_> = read_only
        .lines()
        .filter(|line| line.starts_with("(allow") && line.contains("write*"))
        .collect();
    assert_eq!(writable, [r#"(allow file-read* file-write* (subpath "/scratch"))"#]);
    f.set_mode(Mode::FullAccess);
    let rules = ["(allow default)", r#"(deny file-read* file-write* (subpath "/home"))"#];
    assert_in_order(&profile(&f, Reach::Confined), &rules);
}

async fn ports_do_not_open_the_network(mut f: Fixture) {
    f.access = f.access.clone().with_ports(Ports {
        served: [3000].into(),
        reachable: [4000].into(),
        ..Ports::default()
    });
    let confined = profile(&f, Reach::Confined);
    let rules = [
        r#"(allow network-bind network-inbound network-outbound (subpath "/scratch"))"#,
        r#"(allow network-bind network-inbound (local tcp "localhost:3000"))"#,
        r#"(allow network-outbound (remote tcp "localhost:3000"))"#,
        r#"(allow network-outbound (remote tcp "localhost:4000"))"#,
    ];
    assert_eq!(Vec::from_iter(confined.lines().filter(|line| line.contains("network"))), rules);
    assert!(profile(&f, Reach::Network).contains(r#"(allow network-outbound (remote ip "*:*")"#));
}

async fn a_path_cannot_end_its_string(mut f: Fixture) {
    let name = "a\\\"))\n(allow default)";
    f.write(&format!("{name}/file"), "");
    f.set_roots(name, &[]);
    let rule = r#"(allow file-write* (subpath "/a\\\"))\n(allow default)"))"#;
    assert_in_order(&profile(&f, Reach::Confined), &[rule]);
}

//! The commands that have no file of their own.

use sideroom_test_support::*;

use crate::common::*;
use crate::world;

#[test]
#[cfg(target_os = "linux")]
fn with_no_command_it_serves_and_opens_the_page_by_an_address_that_works_once() {
    let world = world();
    let opener = world.write("../bin/xdg-open", "#!/bin/sh\necho \"$1\" > ../opened\n");
    shell(&world, "chmod +x ../bin/xdg-open; mkfifo ../opened");
    let _server = Process::spawn(world.command(&[]).env("PATH", opener.parent().unwrap()));
    let opened = shell(&world, "cat ../opened");
    assert_lacks(&opened, TOKEN);
    let (port, path) =
        opened.trim().trim_start_matches("http://127.0.0.1:").split_once('/').unwrap();
    let browser = Client::new(port.parse().unwrap()).without_header("authorization");
    let follow = || browser.get(&format!("/{path}")).headers["location"].clone();
    assert_eq!(follow(), format!("http://127.0.0.1:{port}/#token={TOKEN}"));
    assert_eq!(follow(), "/");
}

#[test]
fn doctor_reports_the_model_the_confinement_and_each_plugin() {
    let world = world();
    world.configure("confinement = \"none\"");
    world.sideroom(&["plugin", "disable", "aside"]).succeeds();
    let report = world.sideroom(&["doctor"]).succeeds().stdout;
    assert_contains(&report, "Model: openai/mock");
    assert_contains(&report, "Confinement: none: commands are not confined");
    assert_contains(&report, "side-chat 0.1.0 loads");
    assert_contains(&report, "aside 0.1.0 is disabled");
    assert_eq!(world.sideroom(&["doctor", "--workspace", "missing"]).code, Some(1));
}

#[test]
fn a_misused_flag_exits_2_and_is_named() {
    let world = world();
    for (arguments, named) in [
        (&["--continue", "--session", "a", "Hi"][..], "--session"),
        (&["--sandbox", "open", "Hi"], "workspace-write"),
        (&[], "MESSAGE"),
    ] {
        let output = world.run(arguments);
        assert_eq!(output.code, Some(2));
        assert_contains(output.stderr, named);
    }
}

#[test]
fn completions_and_man_pages_cover_the_subcommands() {
    let world = world();
    assert_contains(world.sideroom(&["completions", "bash"]).succeeds().stdout, "rollback");
    world.sideroom(&["manual", "pages"]).succeeds();
    assert_contains(world.read("pages/sideroom-plugin-install.1").unwrap(), "oci://");
}

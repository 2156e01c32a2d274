//! `plugin test`, `plugin check` and `plugin dev`, on components that are built already.

use std::fs::{self, File};

use sideroom_test_support::{Output, World, assert_contains, fixture};

use crate::support::{finish, in_repository, with_frozen_folder, world};

fn run_in(world: &World, folder: &str, command: &str, component: &str) -> Output {
    let mut command = world.command(&["plugin", command, "--component"]);
    Output::of(command.arg(in_repository(component)).current_dir(in_repository(folder)))
}

fn play(scenario: &str) -> Output {
    let world = with_frozen_folder(world());
    world.write("tests/a.toml", scenario);
    world.sideroom(&["plugin", "test"])
}

#[track_caller]
fn check_fails(scenario: &str, report: &[&str]) {
    let stdout = play(scenario).fails_saying(&[]).stdout;
    report.iter().chain(&["0 passed, 1 failed"]).for_each(|part| assert_contains(&stdout, part));
}

#[test]
fn the_frozen_plugin_still_passes() {
    for command in ["check", "test"] {
        run_in(&world(), "tests/frozen", command, "tests/frozen/plugin.wasm").succeeds();
    }
}

#[test]
fn a_scenario_drives_cards_completions_the_composer_and_questions_that_expire() {
    for command in ["check", "test"] {
        run_in(&world(), "tests/fixtures/canvas", command, "bundle/fixtures/canvas.wasm")
            .succeeds();
    }
}

#[test]
fn each_bundled_guest_passes_its_check_and_its_scenarios() {
    let world = world();
    let guests: Vec<_> = in_repository("bundle/guests").read_dir().unwrap().flatten().collect();
    assert!(!guests.is_empty());
    for guest in guests {
        let name = guest.path().file_stem().unwrap().display().to_string();
        for command in ["check", "test"] {
            run_in(
                &world,
                &format!("guests/{name}"),
                command,
                &format!("bundle/guests/{name}.wasm"),
            )
            .succeeds();
        }
    }
}

#[test]
fn a_failed_step_is_shown_with_its_line_and_a_diff() {
    let scenario =
        "\n\n[[step]]\nsend = 'hi'\n\n[[step]]\nremote = 'frozen/turns'\nexpect.result.turns = 5";
    let report = [
        "FAILED  tests/a.toml",
        "step 2, at tests/a.toml:6",
        "result.turns: differs",
        "- 5\n",
        "+ 1\n",
    ];
    check_fails(scenario, &report);
    check_fails(&format!("\u{feff}{}", scenario.replace('\n', "\r\n")), &report);
}

#[test]
fn an_error_fails_a_step_that_does_not_expect_it() {
    check_fails(
        "[[step]]\nremote = 'frozen/nope'\nexpect.notices = []",
        &["there is no remote", "expect.error"],
    );
    check_fails("[[step]]\ntool = 'nope'\nexpect.notices = []", &["nope", "expect.error"]);
    check_fails("[[step]]\nsend = '/frozen'\nexpect.error.status = 404", &["error: differs"]);
}

#[test]
fn a_scenario_writes_only_in_its_own_folders() {
    for path in ["../../outside.txt", "../home/cache/planted"] {
        check_fails(
            &format!("[[step]]\nwrite = {{ '{path}' = '' }}\nexpect.notices = []"),
            &["lies outside"],
        );
    }
}

#[test]
fn a_scenario_that_is_malformed_or_checks_nothing_is_refused() {
    for (scenario, cause) in [
        ("[[step]]\nsend = 'hi'", "checks nothing"),
        ("[[step]]\nexpect.reslt = 1", "unknown variant `reslt`"),
        ("[[step]]\nsend = 'hi'\nrestart = true", "line 1 has both `send` and `restart`"),
        ("[[step]]\nsend = 'hi'\nbody = {}", "goes only with `remote`"),
    ] {
        play(scenario).fails_saying(&["tests/a.toml", cause]);
    }
    with_frozen_folder(world())
        .sideroom(&["plugin", "test"])
        .fails_saying(&["there is no scenario"]);
}

#[test]
fn dev_answers_and_traces_each_line_and_leaves_no_session() {
    let world = with_frozen_folder(world());
    let lines = world
        .write(".lines", "call echo {\"a\": 1}\n:remote frozen/turns\n:view\n:nope\n/frozen\n");
    let output =
        finish(world.command(&["plugin", "dev"]).stdin(File::open(lines).unwrap())).succeeds();
    for part in ["echo returned", "{\"turns\": 1}", "\"title\": \"Ice\"", "4 messages"] {
        assert_contains(&output.stdout, part);
    }
    for part in ["tool-provider.run-tool(\"echo\"", " ms] → Ok(", "there is no :nope"] {
        assert_contains(&output.stderr, part);
    }
    assert_eq!(world.sideroom(&["session", "list", "--json"]).succeeds().stdout.trim(), "[]");
}

#[test]
fn dev_loses_what_is_kept_in_a_global_and_keeps_what_is_stored() {
    let world = world();
    world.write("plugin.toml", include_str!("../fixtures/bare/plugin.toml"));
    world.write("plugin.wasm", fs::read(fixture("bare")).unwrap());
    let lines = "/bare count\n/bare count\n/bare times 2 increment memory n\n/bare get memory n\n";
    let output = Output::given(&mut world.command(&["plugin", "dev"]), lines).succeeds();
    assert_eq!(output.stdout.split_whitespace().collect::<Vec<_>>(), ["1", "1", "2"]);
    assert_contains(output.stderr, "a global forgets its value");
}

use sideroom_test_support::*;

use crate::common::*;
use crate::world;

#[test]
fn help_lists_the_hosts_commands_and_the_plugins() {
    let help = world().run(&["/help"]).succeeds().stdout;
    for command in ["/model", "/resume", "/side QUESTION", "/undo", "!COMMAND", "@FILE"] {
        assert_contains(&help, command);
    }
}

#[test]
fn the_model_and_the_effort_change_from_the_next_request_and_for_good() {
    let world = echoing();
    world.run(&["One", "/model anthropic/other", "/effort high", "Two"]).succeeds();
    world.run(&["--continue", "/effort default", "Three"]).succeeds();
    let asked: Vec<_> =
        world.model.requests().iter().map(|it| (it.model.clone(), it.effort.clone())).collect();
    assert_eq!(
        asked,
        [("mock".into(), None), ("other".into(), Some("high".into())), ("other".into(), None)]
    );
    world.run(&["--continue", "/model nobody/x"]).fails_saying(&["nobody"]);
}

#[test]
fn new_and_resume_move_between_sessions() {
    let world = echoing();
    let first = world.run(&["apple"]).succeeds().session();
    let resume = format!("/resume {}", &first[..6]);
    let listed = world.run(&["--continue", "/new", "pear", "/resume", &resume, "plum"]);
    assert_contains(listed.succeeds().stdout, format!("{first}  apple"));
    let requests = world.model.requests();
    assert!(!requests[1].mentions("apple"));
    assert!(requests[2].mentions("apple") && !requests[2].mentions("pear"));
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn a_shell_command_is_confined_and_the_model_reads_its_output_later() {
    let world = confined();
    let outside = world.folder("outside").join("file");
    let escape = format!("!echo x > {}", outside.display());
    assert_contains(world.run(&["!echo $((6 * 7))", &escape]).succeeds().stdout, "42");
    assert!(!outside.exists());
    assert_eq!(world.model.request_count(), 0);

    world.run(&["!echo $((7 * 8))", "And?"]).succeeds();
    assert!(world.model.wait_for_request(0).mentions("$ echo $((7 * 8))\n56"));
}

#[test]
fn a_message_from_stdin_never_runs_as_a_command() {
    let world = world();
    world.model.push(Reply::text("Fine."));
    let output = Output::given(&mut world.command(&["run", "-"]), "\u{feff}!touch made\r\n");
    assert_eq!(output.succeeds().stdout, "Fine.\n");
    assert_eq!(world.model.wait_for_request(0).last_user_text(), "!touch made");
    assert_eq!(world.read("made"), None);
}

#[test]
fn a_fork_cannot_be_widened_by_a_command() {
    let world = world();
    world.model.answer_with(|_| Reply::text("A teapot."));
    let Output { stdout, .. } = world.run(&["Hi", "/aside \"teapot\" Why?", "/asides"]).succeeds();
    let aside = stdout.lines().last().unwrap().split(' ').next().unwrap();
    world.run(&["--session", aside, "/sandbox full-access"]).fails_saying(&["stays read-only"]);
    assert_lacks(world.run(&["--session", aside, "/sandbox"]).succeeds().stdout, "full-access");
}

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use sideroom_api::Mode;
use sideroom_confine::{Command, Ending, Progress};

use crate::fixture::{Fixture, HOLD_LOCK, finish};
use crate::{acts, host};

on_each_backend![
    exit_codes_and_signals_are_the_commands_own,
    all_output_comes_in_order_and_before_the_end,
    a_child_that_holds_the_output_open_does_not_hold_up_the_end,
    a_stop_sends_term_to_the_whole_tree,
    a_stop_kills_what_ignores_term,
    a_stop_gets_past_output_that_nobody_takes,
    dropping_a_process_kills_its_tree,
    nothing_outlives_a_killed_host,
    the_helper_is_kept_while_the_access_is_unchanged,
    a_helper_outlives_the_thread_that_started_it,
    a_command_that_signals_its_helper_leaves_the_shell_working,
    jobs_run_side_by_side_and_outlive_their_shell,
    nothing_waits_for_a_person,
    a_command_that_cannot_start_says_why,
];

async fn exit_codes_and_signals_are_the_commands_own(f: Fixture) {
    for code in [0, 1, 2, 125, 126, 127, 137, 255] {
        let ending = f.run(&format!("exit {code}")).await.ending;
        assert_eq!(ending, Ending { code: Some(code), ..Ending::default() });
    }
    assert_eq!(f.run("kill -9 $$").await.ending, Ending { signal: Some(9), ..Ending::default() });
}

async fn all_output_comes_in_order_and_before_the_end(f: Fixture) {
    assert_eq!(
        f.succeeds("echo a; echo b >&2; echo c > /dev/stderr; echo d").await,
        "a\nb\nc\nd\n"
    );
    f.succeeds(&acts::line("unblock-output")).await;
    let expected: String = (1..=300_000).map(|number| format!("{number}\n")).collect();
    assert!(f.succeeds("seq 300000").await == expected);
    for number in 0..200 {
        assert_eq!(f.succeeds(&format!("printf {number}")).await, number.to_string());
    }
}

async fn a_child_that_holds_the_output_open_does_not_hold_up_the_end(f: Fixture) {
    let ran = f.run(&format!("{HOLD_LOCK}; sleep 300 & setsid sleep 300 & echo done")).await;
    assert_eq!((ran.output.as_str(), ran.ending.code), ("done\n", Some(0)));
    assert!(ran.ending.notes[0].contains("background job"), "{ran:?}");
    assert!(!f.tree_is_alive());
}

async fn a_stop_sends_term_to_the_whole_tree(f: Fixture) {
    f.write_script("workspace/daemon", "sleep 300 & trap 'echo tidied up' TERM; echo ready; wait");
    let process = f.start("mkfifo never; (setsid ./daemon &); read < never").await;
    process.stop();
    let ran = finish(process).await;
    assert_eq!(ran.output, "tidied up\n");
    assert_eq!(ran.ending, Ending { signal: Some(15), ..Ending::default() });
    assert_eq!(f.succeeds("echo next").await, "next\n");
}

async fn a_stop_kills_what_ignores_term(f: Fixture) {
    let line = format!("{HOLD_LOCK}; trap '' TERM; setsid sleep 300 & echo ready; exec sleep 300");
    let process = f.start(&line).await;
    assert!(f.tree_is_alive());
    process.stop();
    assert_eq!(finish(process).await.ending.signal, Some(9));
    assert!(!f.tree_is_alive());
}

async fn a_stop_gets_past_output_that_nobody_takes(f: Fixture) {
    let mut process =
        f.shell.spawn(&f.access, f.command(&format!("{HOLD_LOCK}; yes"))).await.unwrap();
    assert!(matches!(process.next().await, Progress::Output(_)));
    process.stop();
    tree_ends(&f).await;
    assert_eq!(finish(process).await.ending.signal, Some(15));
    assert_eq!(f.succeeds("echo next").await, "next\n");
}

async fn tree_ends(f: &Fixture) {
    let lock = std::fs::File::open(f.path("workspace/lock")).unwrap();
    tokio::task::spawn_blocking(move || lock.lock()).await.unwrap().unwrap();
}

async fn dropping_a_process_kills_its_tree(f: Fixture) {
    let process =
        f.start(&format!("{HOLD_LOCK}; (setsid sleep 300 &); echo ready; sleep 300")).await;
    assert!(f.tree_is_alive());
    drop(process);
    assert!(!f.tree_is_alive());
}

async fn nothing_outlives_a_killed_host(f: Fixture) {
    let line = format!("{HOLD_LOCK}; trap '' TERM; (setsid sleep 300 &); echo $TMPDIR; sleep 300");
    // The helper inherits this pipe from the host, so it closes once all of the helper is gone.
    let (mut alive, held) = std::io::pipe().unwrap();
    let wrapper = ["sh", "-c", "exec \"$@\" 8>&2", "sh"];
    let mut host = host::wrapped(&wrapper, host::command(&f, Some(f.backend), &line));
    let mut running = host.stdout(Stdio::piped()).stderr(held).spawn().unwrap();
    drop(host);
    let mut lines = BufReader::new(running.stdout.take().unwrap()).lines().map(Result::unwrap);
    let scratch = lines.find(|line| line.starts_with('/')).unwrap();
    assert!(f.tree_is_alive() && Path::new(&scratch).exists());

    running.kill().unwrap();
    running.wait().unwrap();
    let all_gone = move || std::io::copy(&mut alive, &mut std::io::sink());
    tokio::task::spawn_blocking(all_gone).await.unwrap().unwrap();
    assert!(!f.tree_is_alive() && !Path::new(&scratch).exists());
}

/// Prints what tells one helper from another: its process id and its start time.
const HELPER: &str = "cut -d ' ' -f 1,22 /proc/$PPID/stat; readlink /proc/self/ns/pid";

async fn the_helper_is_kept_while_the_access_is_unchanged(mut f: Fixture) {
    f.init_repository("workspace");
    let first = f.succeeds(HELPER).await;
    f.succeeds("git commit -q --allow-empty -m second; cd /; export LEFT=over").await;
    assert_eq!(f.succeeds(HELPER).await, first);
    let workspace = f.access.workspace().display();
    assert_eq!(f.succeeds("echo $PWD$LEFT").await, format!("{workspace}\n"));
    f.set_mode(Mode::ReadOnly);
    assert_ne!(f.succeeds(HELPER).await, first);
}

async fn a_helper_outlives_the_thread_that_started_it(f: Fixture) {
    let runtime = tokio::runtime::Handle::current();
    let fixture = std::sync::Arc::new(f);
    let (f, (done, started)) = (fixture.clone(), tokio::sync::oneshot::channel());
    let thread = std::thread::spawn(move || done.send(runtime.block_on(f.succeeds(HELPER))));
    let first = started.await.unwrap();
    thread.join().unwrap().unwrap();
    assert_eq!(fixture.succeeds(HELPER).await, first);
}

async fn a_command_that_signals_its_helper_leaves_the_shell_working(f: Fixture) {
    assert_eq!(f.run("kill 0").await.ending.signal, Some(15));
    let line =
        format!("{HOLD_LOCK}; mkfifo go; setsid sleep 300 & echo ready; cat go; kill -9 $PPID");
    let process = f.start(&line).await;
    f.write("workspace/go", "");
    let ran = finish(process).await;
    assert_eq!(ran.ending.notes.len(), 1, "{ran:?}");
    assert!(!f.tree_is_alive());
    assert_eq!(f.succeeds("echo next").await, "next\n");
}

async fn jobs_run_side_by_side_and_outlive_their_shell(mut f: Fixture) {
    f.succeeds("mkfifo pipe; echo shared > $TMPDIR/a").await;
    let reader = f.start("echo ready; cat pipe $TMPDIR/a").await;
    let stopped = f.start("echo ready; sleep 300").await;
    f.shell = f.confiner.shell();
    stopped.stop();
    assert_eq!(finish(stopped).await.ending.signal, Some(15));
    f.succeeds("echo hello > pipe").await;
    assert_eq!(finish(reader).await.output, "hello\nshared\n");
}

async fn nothing_waits_for_a_person(f: Fixture) {
    f.write_script("workspace/ask", "sleep 300");
    f.fails("read answer").await;
    f.fails("$EDITOR file").await;
    let output = f
        .fails("echo url=https://example.invalid | git -c core.askPass=./ask credential fill")
        .await;
    assert!(output.contains("prompts disabled"), "{output}");

    // The host has a terminal, as it has for a user.
    let host = host::command(&f, Some(f.backend), "read answer < /dev/tty || echo no terminal");
    let program = std::env::current_exe().unwrap();
    let terminal = [program.to_str().unwrap(), acts::FLAG, "in-a-terminal"];
    let output = host::output(&mut host::wrapped(&terminal, host));
    assert!(output.contains("no terminal"), "{output}");
}

async fn a_command_that_cannot_start_says_why(f: Fixture) {
    let cases = [
        (Command { workdir: f.path("missing"), ..f.command("true") }, "working folder"),
        (f.command("echo \0"), "NUL"),
        (f.command(&"x".repeat(4 << 20)), "put it in a file"),
    ];
    for (command, cause) in cases {
        let error = f.shell.spawn(&f.access, command).await.err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(f.run("--version").await.ending.code, Some(127));
}

use std::net::TcpListener;

use serde_json::{Value, json};
use sideroom_api::{Limits, Mode, Shown};
use sideroom_tools::Backend;
use tokio_util::sync::CancellationToken;

use crate::rig::{Rig, assert_has, names_in, suggested_call};

crate::tests![
    output_comes_in_order_and_each_command_starts_afresh,
    exit_codes_are_the_commands_own,
    a_child_that_holds_the_output_open_holds_up_nothing,
    no_write_lands_outside_the_roots,
    an_ordinary_failure_is_not_called_a_denial,
    a_root_holds_from_the_next_command,
    full_access_says_what_it_keeps_commands_from,
    a_stop_or_a_timeout_ends_it_and_keeps_its_output,
    long_output_is_cut_and_keeps_its_ending,
    a_read_only_session_writes_only_with_approval,
    the_network_needs_approval,
    an_unconfined_run_needs_approval,
    a_remembered_answer_covers_only_what_was_shown,
];

/// Longer than any test may take.
pub const FOREVER: &str = "sleep 100000";

fn bash(command: &str) -> Value {
    json!({"command": command})
}

fn asking_for(access: &str, command: &str) -> Value {
    json!({"command": command, "access": access, "reason": "for the test"})
}

async fn output_comes_in_order_and_each_command_starts_afresh(rig: Rig) {
    rig.put("sub/a", "");
    let first = r"echo out; echo err >&2; printf '\344\270'; printf '\226\377'; cd sub; X=1";
    assert_eq!(rig.ok("bash", bash(first)).await, "out\nerr\n世\u{fffd}");
    assert_eq!(rig.ok("bash", bash("ls; echo \"<$X>\"")).await, "sub\n<>\n");
    assert_eq!(rig.ok("bash", json!({"command": "ls", "workdir": "sub"})).await, "a\n");
    rig.toolbox.end_turn(rig.session);
    assert_eq!(rig.ok("bash", bash("cat")).await, "[No output]");
    let lost = rig.fails("bash", json!({"command": "ls", "workdir": "missing"})).await;
    assert_has(&lost, "no such folder");
}

async fn exit_codes_are_the_commands_own(rig: Rig) {
    for code in [1, 2, 125, 126, 127, 255] {
        let text = rig.fails("bash", bash(&format!("echo ran; exit {code}"))).await;
        assert_eq!(text, format!("ran\n[Exit code {code}]"));
    }
}

async fn a_child_that_holds_the_output_open_holds_up_nothing(rig: Rig) {
    for command in [format!("{FOREVER} & echo done"), format!("(setsid {FOREVER} &); echo done")] {
        assert!(rig.ok("bash", bash(&command)).await.starts_with("done\n"));
    }
}

async fn no_write_lands_outside_the_roots(rig: Rig) {
    rig.link("link", &rig.outside);
    let outside = rig.outside.display();
    for arguments in [
        json!({"command": "echo x > a", "workdir": rig.outside}),
        json!({"command": "touch a", "workdir": "link"}),
        bash("echo x > ../outside/a"),
        bash("mkdir link/a"),
        bash(&format!("cd {outside} && touch a")),
        bash(&format!("sh -c 'echo x > {outside}/a'")),
    ] {
        let text = rig.fails("bash", arguments).await;
        assert_has(&text, format!("Writable roots: {}", rig.workspace.display()));
        assert!(names_in(&rig.outside).is_empty());
    }
}

async fn an_ordinary_failure_is_not_called_a_denial(mut rig: Rig) {
    rig.put("script", "echo hello\n");
    for mode in [Mode::ReadOnly, Mode::WorkspaceWrite] {
        rig.mode = mode;
        for command in [
            "./script",
            "cat ../outside/missing",
            "echo 'Permission denied'; exit 1",
            "echo 'Read-only file system'; exit 1",
            "echo 'git@host: Permission denied (publickey).'; exit 128",
        ] {
            let text = rig.fails("bash", bash(command)).await;
            assert!(!text.contains("sandbox"), "{text}");
        }
    }
    let own = rig.fails("bash", bash("echo \"rm: 'script': Permission denied\"; exit 1")).await;
    assert!(!own.contains("sandbox"), "{own}");
}

async fn a_root_holds_from_the_next_command(mut rig: Rig) {
    rig.fails("bash", bash("touch ../outside/before")).await;
    rig.add_root(rig.outside.clone(), true);
    rig.ok("bash", bash("touch here ../outside/during")).await;
    rig.roots.clear();
    rig.fails("bash", bash("touch ../outside/after")).await;
    assert_eq!(names_in(&rig.outside), ["during"]);
}

async fn full_access_says_what_it_keeps_commands_from(mut rig: Rig) {
    rig.mode = Mode::FullAccess;
    rig.ok("bash", bash("touch ../outside/a")).await;
    assert_has(&rig.fails("bash", bash("touch ../home/a")).await, "No tool may touch");
    let beside_the_home = bash("mkdir ../new");
    if rig.backend == Backend::Landlock {
        assert_has(
            &rig.fails("bash", beside_the_home).await,
            "cannot add or remove names in its folder",
        );
        rig.ok("write", json!({"path": "../new/a", "content": ""})).await;
    } else {
        rig.ok("bash", beside_the_home).await;
    }
    rig.ok("bash", bash("touch ../new/b")).await;
}

async fn a_stop_or_a_timeout_ends_it_and_keeps_its_output(rig: Rig) {
    let prepared = rig.prepare("bash", bash(&format!("echo ready; {FOREVER}"))).await.unwrap();
    let stop = CancellationToken::new();
    let output = rig.toolbox.run(prepared, &stop, &mut |_| stop.cancel()).await.output;
    assert!(output.is_error && output.text.starts_with("ready\n"));
    assert_has(&output.text, "[Stopped before it finished]");

    let late = rig.prepare("bash", bash("touch late")).await.unwrap();
    assert!(rig.toolbox.run(late, &stop, &mut |_| {}).await.output.is_error);
    assert!(!rig.path("late").exists());

    for command in [FOREVER, "yes"] {
        let text = rig.fails("bash", json!({"command": command, "timeout": 0.05})).await;
        assert_has(&text, "Timed out after 0.05 s");
    }
    assert_eq!(rig.ok("bash", json!({"command": "echo on", "timeout": 1e300})).await, "on\n");
}

async fn long_output_is_cut_and_keeps_its_ending(rig: Rig) {
    let text = rig.fails("bash", bash("seq 100000; exit 3")).await;
    assert!(text.len() <= Limits::default().tool_output_shown_bytes);
    assert!(text.ends_with("\n100000\n[Exit code 3]"));
    let (arguments, start) = suggested_call(&text).unwrap();
    let next = start.lines().count() + 1;
    assert!(rig.ok("job_output", arguments).await.starts_with(&format!("{next}\n")));
}

async fn a_read_only_session_writes_only_with_approval(mut rig: Rig) {
    rig.mode = Mode::ReadOnly;
    assert_has(&rig.fails("bash", bash("touch a")).await, r#"access "write""#);

    let (need, prepared) = rig.asks("bash", asking_for("write", "touch b ../outside/b")).await;
    assert_eq!(need.shown, Shown::Command("touch b ../outside/b".into()));
    assert_has(&need.reason, "for the test");
    rig.run(prepared).await;
    rig.fails("bash", bash("touch c")).await;
    assert_eq!((names_in(&rig.workspace), names_in(&rig.outside)), (vec!["b".into()], vec![]));
}

async fn the_network_needs_approval(rig: Rig) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!("echo > /dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
    rig.fails("bash", bash(&connect)).await;

    let (need, prepared) = rig.asks("bash", asking_for("network", &connect)).await;
    assert_has(&need.title, "with the network");
    assert_eq!(rig.run(prepared).await.text, "[No output]");

    rig.fails("bash", bash(&connect)).await;
    let (_, prepared) = rig.asks("bash", asking_for("network", "touch ../outside/a")).await;
    assert!(rig.run(prepared).await.is_error);
}

async fn an_unconfined_run_needs_approval(rig: Rig) {
    let (need, prepared) = rig.asks("bash", asking_for("unconfined", "touch ../outside/a")).await;
    assert_has(&need.title, "with no sandbox");
    rig.run(prepared).await;
    rig.fails("bash", bash("touch ../outside/b")).await;
    assert_eq!(names_in(&rig.outside), ["a"]);
}

async fn a_remembered_answer_covers_only_what_was_shown(rig: Rig) {
    let key = async |arguments| rig.asks("bash", arguments).await.0.remember_key;
    let first = key(asking_for("network", "ls")).await;
    let with = |field: &str, value: Value| {
        let mut arguments = asking_for("network", "ls");
        arguments[field] = value;
        key(arguments)
    };
    assert_eq!(with("reason", json!("in other words")).await, first);
    assert_ne!(with("command", json!("ls; rm a")).await, first);
    assert_ne!(with("access", json!("unconfined")).await, first);
    assert_ne!(with("workdir", json!("..")).await, first);
    assert_ne!(with("background", json!(true)).await, first);
}

pub mod without_a_back_end {
    use super::*;

    crate::tests![every_command_needs_approval];

    async fn every_command_needs_approval(mut rig: Rig) {
        for mode in Mode::ALL {
            rig.mode = mode;
            let (need, prepared) = rig.asks("bash", bash("echo ran")).await;
            assert_has(&need.title, "with no sandbox");
            assert_has(&need.refusal, "sideroom doctor");
            assert_eq!(rig.run(prepared).await.text, "ran\n");
        }
    }
}

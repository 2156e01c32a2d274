//! The built-in tools in secondary folders.

use std::path::PathBuf;

use sideroom_test_support::*;

use super::*;

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn write_and_bash_fail_outside_until_the_folder_is_added_and_work_in_a_later_process() {
    for format in Format::ALL {
        let world = confined().speaking(format);
        let second = world.folder("second");
        let attempt = |name: &str, before: &[&str]| {
            let (by_write, by_bash) = (second.join(name), second.join(format!("{name}.sh")));
            let command = json!({ "command": format!("touch {}", by_bash.display()) });
            world.model.push(Reply::call("write", writing(&by_write)).and_call("bash", command));
            world.run(&[before, &["Write there"]].concat()).succeeds();
            [by_write.exists(), by_bash.exists()]
        };
        assert_eq!(attempt("before", &[]), [false; 2]);
        assert_eq!(
            attempt("at-once", &[&format!("/multi-folder add {}", second.display())]),
            [true; 2]
        );
        assert_eq!(attempt("later", &[]), [true; 2]);
    }
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn the_tools_give_the_same_results_as_in_the_primary_which_stays_the_working_folder() {
    let world = confined();
    let (server, second) = (world.serve(), world.folder("second"));
    let session = server.session();
    session.ask("Hi");
    let tools = last_request(&world).tools.clone();
    change(&session, "add", &second);
    let results = |folder: &Path| {
        let path = folder.join("new/a.txt");
        let edit = json!({ "path": path, "old_text": "written", "new_text": "edited" });
        let list = json!({ "command": "mv new/a.txt b.txt; cat b.txt", "workdir": folder });
        [("write", writing(&path)), ("edit", edit), ("bash", list)].map(|(name, arguments)| {
            let result = use_tool(&world, &session, name, arguments).ok();
            result.replace(&format!("{}/", folder.display()), "")
        })
    };
    assert_eq!(results(&second), results(&world.workspace));
    assert_eq!(world.read(second.join("b.txt")).unwrap(), "edited\n");
    assert_eq!(bash(&world, &session, "pwd").ok().trim(), utf8(&world.workspace));
    assert_eq!(last_request(&world).tools, tools);
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn one_command_can_write_to_several_folders_and_commit_in_another() {
    let world = confined();
    let (server, [a, b]) = (world.serve(), ["a", "b"].map(|name| world.folder(name)));
    git_init(&world, &a);
    remote(&world, &server, "set", json!({ "dirs": [a, b] })).ok();
    let command = "touch x ../a/x ../b/x && git -C ../a add x && git -C ../a commit -qm second";
    bash(&world, &server.session(), command).ok();
    assert_eq!(shell(&world, "git -C ../a log --format=%s"), "second\nfirst\n");
}

#[test]
fn a_read_only_session_is_refused_there_too() {
    let world = echoing();
    world.configure("sandbox = \"read-only\"\napproval = \"never\"");
    let (server, second) = (world.serve(), world.folder("second"));
    let session = server.session();
    change(&session, "add", &second);
    write(&world, &session, second.join("a.txt")).error();
    bash(&world, &session, "touch ../second/a.txt").error();
    assert!(!second.join("a.txt").exists());
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn a_workdir_grants_nothing_and_only_a_denial_names_the_writable_roots() {
    let world = confined();
    let (server, [second, outside]) =
        (world.serve(), ["second", "outside"].map(|it| world.folder(it)));
    let session = server.session();
    change(&session, "add", &second);
    let from_outside = json!({ "command": "touch a.txt", "workdir": outside });
    for denial in [
        use_tool(&world, &session, "bash", from_outside).error(),
        write(&world, &session, second.join("../outside/a.txt")).error(),
    ] {
        assert_contains(&denial, utf8(&world.workspace));
        assert_contains(&denial, utf8(&second));
    }
    assert!(!outside.join("a.txt").exists());
    for command in ["cat ../second/missing", "echo permission denied; false"] {
        assert_lacks(bash(&world, &session, command).error(), "sandbox");
    }
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn a_change_holds_from_the_next_call_of_a_running_turn() {
    let world = confined();
    let (server, second) = (world.serve(), world.folder("second"));
    let (session, gates) = (server.session(), [(); 3].map(|()| Gate::new()));
    for (step, gate) in gates.iter().enumerate() {
        let command = json!({ "command": format!("touch ../second/bash-{step}") });
        let write = Reply::call("write", writing(second.join(format!("write-{step}"))));
        world.model.push(write.and_call("bash", command).held_by(gate));
    }
    session.send("Write three times").ok();
    for (gate, verb) in gates.iter().zip(["remove", "add", "remove"]) {
        gate.wait_until_reached();
        change(&session, verb, &second);
        gate.open();
    }
    session.wait_until_idle();
    assert_eq!(shell(&world, "ls ../second"), "bash-1\nwrite-1\n");
}

#[test]
fn with_nested_folders_the_deepest_decides() {
    check_nested_folders("", write);
}

// Landlock cannot keep a folder inside a writable one read-only, so there commands need approval.
#[test]
#[ignore = "needs bubblewrap"]
fn with_nested_folders_the_deepest_decides_for_commands_too() {
    check_nested_folders("confinement = \"bubblewrap\"", |world, session, file| {
        bash(world, session, &format!("touch {}", file.display()))
    });
}

fn check_nested_folders(config: &str, create: fn(&World, &Session, PathBuf) -> ToolResult) {
    let world = echoing();
    world.configure(&format!("approval = \"never\"\n{config}"));
    let folder = |path| world.folder(path);
    let (outer, primary) = (folder("outer"), folder("outer/primary"));
    let (frozen, thawed) = (folder("outer/frozen"), folder("outer/frozen/thawed"));
    let server = world.serve();
    let session = server.session_with(json!({ "workspace": primary }));
    for (read_only, writable) in
        [([&frozen], [&outer, &primary, &thawed]), ([&outer], [&primary, &frozen, &thawed])]
    {
        let dirs = [&thawed, &outer, &frozen];
        remote(
            &world,
            &server,
            "set",
            json!({ "workspace": primary, "dirs": dirs, "readOnly": read_only }),
        )
        .ok();
        for folder in writable {
            create(&world, &session, folder.join("a.txt")).ok();
        }
        let refused = read_only[0].join("refused.txt");
        write(&world, &session, &refused).error();
        bash(&world, &session, &format!("touch {}", refused.display())).error();
        assert!(!refused.exists());
    }
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn a_job_writes_to_a_secondary_folder_and_ends_when_any_process_removes_it() {
    let world = confined();
    let (server, second) = (world.serve(), world.folder("second"));
    let session = server.session();
    let earlier = json!({ "id": start_job(&world, &session, "sleep 600") });
    let remove = format!("/multi-folder remove {}", second.display());
    for is_elsewhere in [false, true] {
        change(&session, "add", &second);
        job_ending(&world, &session, &start_job(&world, &session, "echo job >> ../second/a.txt"));
        let job = start_job(&world, &session, "sleep 600");
        if is_elsewhere {
            world.run(&[&remove]).succeeds();
        } else {
            session.command(&remove);
        }
        assert_contains(job_ending(&world, &session, &job), "no longer writable");
    }
    assert_eq!(world.read(second.join("a.txt")).unwrap(), "job\njob\n");
    assert_contains(use_tool(&world, &session, "job_output", earlier).ok(), "is running");
}

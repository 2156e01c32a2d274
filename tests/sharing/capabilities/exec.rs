use sideroom_test_support::*;

use super::Rig;
use crate::{plugin, world};

const GRANT: &str = "[exec]\nprograms = ['bash', 'cat', 'not-installed']";

fn confined_rig() -> Rig {
    Rig::within(world().confining(), &[], GRANT)
}

#[track_caller]
fn bash(rig: &Rig, session: &str, script: &str) -> Value {
    rig.call_with(session, "run", "bash", json!({ "arguments": ["-c", script] })).ok()
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn only_a_granted_program_runs_and_no_shell_reads_its_arguments() {
    let rig = confined_rig();
    let run = |program, more| rig.call_with(&rig.session, "run", program, more);
    assert_eq!(run("cat", json!({ "text": "in" })).ok()["stdout"], "in");
    rig.world.write("sub/$(a) *", "literal");
    assert_eq!(
        run("cat", json!({ "arguments": ["$(a) *"], "workdir": "sub" })).ok()["stdout"],
        "literal"
    );
    let script =
        json!({ "arguments": ["-c", "echo $WORD >&2; exit 3"], "environment": { "WORD": "hi" } });
    assert_eq!(run("bash", script).ok(), json!({ "status": 3, "stdout": "", "stderr": "hi\n" }));

    for program in ["ls", "/bin/cat", "./cat"] {
        assert_contains(run(program, json!({})).fails(403), "[exec]");
    }
    for name in ["PATH", "LD_PRELOAD", "BASH_ENV"] {
        assert_contains(run("cat", json!({ "environment": { name: "." } })).fails(403), name);
    }
    run("not-installed", json!({})).fails(404);
    let endless = json!({ "arguments": ["-c", "sleep 3600"], "ms": 200 });
    assert_contains(run("bash", endless).fails(504), "timed out");
    rig.call("", "run", "cat").fails(403);
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn a_program_is_confined_even_in_a_session_with_full_access() {
    let rig = confined_rig();
    let site = Site::echoing();
    for session in [rig.session.clone(), rig.in_mode("full-access"), rig.ephemeral()] {
        assert_eq!(bash(&rig, &session, "echo made > made.txt")["status"], 0);
        let read_config = format!("cat {:?}", rig.world.home.join("config.toml"));
        assert_ne!(bash(&rig, &session, &read_config)["status"], 0);
        bash(&rig, &session, "echo made > ../outside.txt");
        assert_eq!(rig.world.read("../outside.txt"), None);
        let connect = format!("echo > /dev/tcp/{}", site.host.replace(':', "/"));
        assert_ne!(bash(&rig, &session, &connect)["status"], 0);
        let environment = text(&bash(&rig, &session, "env")["stdout"]);
        assert_lacks(&environment, "API_KEY");
        assert_lacks(&environment, "SIDEROOM_TOKEN");
        assert_eq!(rig.call(&session, "writable-roots", "").ok(), json!([rig.world.workspace]));
    }
    let read_only = rig.in_mode("read-only");
    assert_eq!(bash(&rig, &read_only, "cat made.txt")["stdout"], "made\n");
    assert_ne!(bash(&rig, &read_only, "echo changed > made.txt")["status"], 0);
    assert_eq!(rig.call(&read_only, "writable-roots", "").ok(), json!([]));
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn a_data_folder_is_for_the_plugins_programs_in_sessions_that_may_leave_something() {
    let rig = confined_rig();
    let folder = text(&rig.call(&rig.session, "data-folder", "").ok());
    let note = format!("{folder}/note");
    assert_eq!(bash(&rig, &rig.session, &format!("echo kept > {note}"))["status"], 0);
    assert_eq!(bash(&rig, &rig.server.session().id, &format!("cat {note}"))["stdout"], "kept\n");
    for session in [rig.in_mode("read-only"), rig.ephemeral()] {
        rig.call(&session, "data-folder", "").fails(403);
        bash(&rig, &session, &format!("echo changed > {note}"));
    }
    let by_the_user = rig.server.attach(&rig.session).command(&format!("!cat {note}"));
    assert_lacks(by_the_user, "kept");
    assert_eq!(rig.world.read(&note).unwrap(), "kept\n");

    plugin(&rig.world, "remove capabilities --keep-data").succeeds();
    let [first, second] = ["capabilities.wasm", "moved.wasm"].map(|it| rig.world.root.join(it));
    std::fs::rename(first, second).unwrap();
    plugin(&rig.world, "install ../moved.wasm --yes").succeeds();
    plugin(&rig.world, "data restore capabilities").succeeds();
    let note = text(&rig.call(&rig.session, "data-folder", "").ok()) + "/note";
    assert_eq!(rig.world.read(&note).unwrap(), "kept\n");
    plugin(&rig.world, "remove capabilities").succeeds();
    assert_eq!(rig.world.read(&note), None);
}

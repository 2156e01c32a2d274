use serde_json::{Value, json};
use sideroom_api::Mode;

use crate::commands::FOREVER;
use crate::rig::{Rig, assert_has, names_in, suggested_call};

crate::tests![
    a_job_outlives_its_turn_and_gives_its_output_once,
    a_job_is_confined_like_any_command,
    only_its_own_session_can_kill_a_job,
    losing_a_root_ends_the_jobs_that_could_write_to_it,
    an_approved_job_runs_on_while_the_scope_is_the_same,
    ending_a_session_or_shutting_down_ends_jobs,
];

fn id_in(started: &str) -> Value {
    suggested_call(started).unwrap().0["id"].clone()
}

async fn start(rig: &Rig, command: &str) -> Value {
    id_in(&rig.ok("bash", json!({"command": command, "background": true})).await)
}

async fn wait_for(rig: &Rig, id: &Value) -> String {
    rig.ok("job_output", json!({"id": id, "wait": 1e30})).await
}

/// Ends by itself, with exit code 7, once [`release`] is called.
const WAITING: &str = "until [ -e released ]; do sleep 0.01; done; echo released; exit 7";

fn release(rig: &Rig) {
    rig.put("released", "");
}

async fn a_job_outlives_its_turn_and_gives_its_output_once(rig: Rig) {
    let id = start(&rig, WAITING).await;
    rig.toolbox.end_turn(rig.session);
    assert_has(&rig.ok("job_output", json!({"id": id})).await, "is running");
    assert_eq!(rig.toolbox.sessions_with_jobs(), [rig.session]);

    release(&rig);
    assert_has(&wait_for(&rig, &id).await, "has ended. Exit code 7]\nreleased\n");
    assert_has(&wait_for(&rig, &id).await, "[No further output]");
    assert_has(&rig.ok("job_output", json!({"id": id, "offset": 2})).await, "\nleased\n");
    assert!(rig.toolbox.sessions_with_jobs().is_empty());
}

async fn a_job_is_confined_like_any_command(rig: Rig) {
    let id = start(&rig, "touch a ../outside/a").await;
    assert_has(&wait_for(&rig, &id).await, "Writable roots");
    assert!(rig.path("a").exists() && names_in(&rig.outside).is_empty());
}

async fn only_its_own_session_can_kill_a_job(mut rig: Rig) {
    let id = start(&rig, FOREVER).await;
    rig.session = "two";
    assert_has(&rig.fails("job_kill", json!({"id": id})).await, "has no job");
    rig.session = "one";
    for _ in 0..2 {
        assert_has(&rig.ok("job_kill", json!({"id": id})).await, "has ended. Stopped");
    }
}

async fn losing_a_root_ends_the_jobs_that_could_write_to_it(mut rig: Rig) {
    let without_the_root = start(&rig, WAITING).await;
    rig.add_root(rig.outside.clone(), true);
    let with_the_root = start(&rig, FOREVER).await;
    rig.roots.clear();
    rig.toolbox.end_jobs_beyond(rig.scope());
    assert_has(&wait_for(&rig, &with_the_root).await, "no longer writable");
    release(&rig);
    assert_has(&wait_for(&rig, &without_the_root).await, "Exit code 7");

    let narrowings: [fn(&mut Rig); 2] =
        [|rig| rig.add_root(rig.path("frozen"), false), |rig| rig.mode = Mode::ReadOnly];
    for narrow in narrowings {
        rig.roots.clear();
        let id = start(&rig, FOREVER).await;
        narrow(&mut rig);
        rig.toolbox.end_jobs_beyond(rig.scope());
        assert_has(&wait_for(&rig, &id).await, "no longer writable");
    }
}

async fn an_approved_job_runs_on_while_the_scope_is_the_same(mut rig: Rig) {
    rig.mode = Mode::ReadOnly;
    let arguments =
        json!({"command": WAITING, "background": true, "access": "write", "reason": "x"});
    let id = id_in(&rig.run(rig.asks("bash", arguments).await.1).await.text);
    rig.toolbox.end_jobs_beyond(rig.scope());
    release(&rig);
    assert_has(&wait_for(&rig, &id).await, "Exit code 7");
}

async fn ending_a_session_or_shutting_down_ends_jobs(mut rig: Rig) {
    rig.make_pipe("held");
    start(&rig, &format!("{FOREVER} > held")).await;
    let path = rig.path("held");
    let held = tokio::task::spawn_blocking(|| std::fs::File::open(path)).await.unwrap().unwrap();
    rig.toolbox.end_session(rig.session);
    // The pipe ends only when its writer is gone.
    tokio::task::spawn_blocking(|| std::io::read_to_string(held)).await.unwrap().unwrap();

    rig.session = "two";
    start(&rig, FOREVER).await;
    rig.toolbox.shut_down().await;
    assert!(rig.toolbox.sessions_with_jobs().is_empty());
    assert_has(&rig.fails("bash", json!({"command": "true"})).await, "shutting down");
}

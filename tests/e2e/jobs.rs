//! Background jobs.

use sideroom_test_support::*;

use crate::common::*;

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn a_job_outlives_its_turn_and_is_confined_like_any_command() {
    let world = confined();
    shell(&world, "mkfifo release");
    let server = world.serve();
    let session = server.session();
    let job = start_job(&world, &session, "cat release; touch inside.txt ../outside.txt");
    let state = use_tool(&world, &session, "job_output", json!({ "id": job })).ok();
    assert_contains(state, "is running");
    shell(&world, "echo released > release");
    let ending = job_ending(&world, &session, &job);
    assert_contains(&ending, "released");
    assert_contains(&ending, "The sandbox stopped a write to");
    assert!(world.read("inside.txt").is_some() && world.read("../outside.txt").is_none());
}

#[test]
fn a_job_belongs_to_its_session() {
    let world = echoing();
    world.configure("sandbox = \"full-access\"");
    let server = world.serve();
    let (owner, other) = (server.session(), server.session());
    let job = json!({ "id": start_job(&world, &owner, "sleep 600") });
    use_tool(&world, &other, "job_kill", job.clone()).error();
    use_tool(&world, &other, "job_output", job.clone()).error();
    assert_contains(use_tool(&world, &owner, "job_output", job).ok(), "is running");
}

#[test]
fn a_job_ends_when_it_is_killed_and_with_its_session_its_mode_or_its_process() {
    let world = echoing();
    world.configure("sandbox = \"full-access\"");
    shell(&world, "mkfifo alive");
    for ending in ["job_kill", "delete", "narrow", "stop", "crash"] {
        let server = world.serve();
        let session = server.session();
        let job = start_job(&world, &session, "sleep 600 > alive & wait");
        // The pipe is open for as long as the job's child lives.
        let alive = open_pipe(&world, "alive");
        match ending {
            "job_kill" => drop(use_tool(&world, &session, "job_kill", json!({ "id": job })).ok()),
            "delete" => drop(server.delete(&session.path("")).ok()),
            "narrow" => drop(server.patch(&session.path(""), json!({ "mode": "read-only" })).ok()),
            "stop" => drop(server.stop()),
            _ => drop(server.kill()),
        }
        assert_closes(alive, ending);
    }
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn a_roots_plugin_that_fails_ends_no_job_but_a_narrower_mode_still_does() {
    let world = confined().with_plugin(fixture("probe"));
    let server = world.serve();
    let session = server.session();
    session.command(&format!("/probe on roots say {}", world.folder("other").display()));
    let job = start_job(&world, &session, "sleep 600");
    // The answer to a command comes after the jobs have been checked.
    session.command("/probe on roots fail not now");
    assert_contains(
        use_tool(&world, &session, "job_output", json!({ "id": job })).ok(),
        "is running",
    );
    session.command("/sandbox read-only");
    assert_lacks(job_ending(&world, &session, &job), "is running");
}

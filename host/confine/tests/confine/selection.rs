use std::ffi::OsString;

use sideroom_api::Mode;
use sideroom_confine::Backend::{self, Bubblewrap, Landlock};
use sideroom_confine::{Command, Gap, Reach};

use crate::fixture::{Fixture, HOLD_LOCK};
use crate::{acts, host};

once![
    a_failing_bwrap_gives_way_to_landlock needs Landlock,
    forbidden_user_namespaces_give_way_to_landlock needs Bubblewrap Landlock,
    without_a_broker_sockets_are_refused needs Landlock,
    a_planted_bwrap_is_never_run needs Landlock,
    a_planted_bwrap_does_not_hide_the_systems needs Bubblewrap,
    a_configured_back_end_that_fails_refuses_commands,
    without_a_back_end_each_command_needs_approval,
    back_ends_are_named_as_in_the_configuration,
];

const ESCAPE: &str = "echo ran; echo x > ../outside/escaped";

fn run_with_path(f: &Fixture, backend: Option<Backend>, path: impl Into<OsString>) -> String {
    let output = host::output(host::command(f, backend, ESCAPE).env("PATH", path.into()));
    assert!(!f.exists("outside/escaped"), "{output}");
    output
}

fn assert_has(output: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| output.contains(part)), "{parts:?} in {output}");
}

async fn a_failing_bwrap_gives_way_to_landlock(f: Fixture) {
    f.write_script("bin/bwrap", "echo 'bwrap: out of luck' >&2; exit 1");
    let output = run_with_path(&f, None, f.path("bin"));
    assert_has(&output, &["confinement: landlock", "bwrap: out of luck", "fix: ", "\nran\n"]);
}

async fn forbidden_user_namespaces_give_way_to_landlock(f: Fixture) {
    let forbid = "bwrap --unshare-user --disable-userns --uid 1000 --cap-drop ALL --dev-bind / /";
    let forbid: Vec<_> = forbid.split(' ').collect();
    let output = host::output(&mut host::wrapped(&forbid, host::command(&f, None, ESCAPE)));
    assert_has(&output, &["confinement: landlock", "allow user namespaces", "\nran\n"]);
    assert!(!f.exists("outside/escaped"));
}

/// A process can have only one broker, so a host inside a confined command gets none.
async fn without_a_broker_sockets_are_refused(f: Fixture) {
    let open = acts::line("open $kind 2> /dev/null");
    let line = format!("for kind in pair unix tcp; do {open}; echo $kind: $?; done");
    let host = host::command(&f, Some(Landlock), &line);
    f.write("workspace/settings", host.get_args().last().unwrap().to_str().unwrap());
    let program = host.get_program().display();
    let line = format!("'{program}' {} \"$(cat settings)\"", host::FLAG);
    let output = f.run_command(Command { reach: Reach::Network, ..f.command(&line) }).await.output;
    assert_has(&output, &["cannot open TCP or unix sockets", "pair: 0\nunix: 1\ntcp: 1\n"]);
}

fn plant(f: &Fixture, name: &str) {
    f.write_script(name, &format!("echo x > {}", f.path("outside/escaped").display()));
}

async fn a_planted_bwrap_is_never_run(mut f: Fixture) {
    plant(&f, "workspace/bin/bwrap");
    plant(&f, "elsewhere/bwrap");
    f.as_user("mkdir links; ln -s ../workspace/bin/bwrap links; ln -s ../elsewhere workspace/link");
    let planted = [f.path("workspace/bin"), f.path("links"), f.path("workspace/link")];
    for mode in [Mode::WorkspaceWrite, Mode::ReadOnly] {
        f.set_mode(mode);
        for folder in &planted {
            let output = run_with_path(&f, None, folder);
            assert_has(&output, &["confinement: landlock", "is never run", "\nran\n"]);
        }
    }
    let output = run_with_path(&f, None, "../elsewhere:bin:");
    assert_has(&output, &["confinement: landlock", "install", "\nran\n"]);
}

async fn a_planted_bwrap_does_not_hide_the_systems(f: Fixture) {
    plant(&f, "workspace/bin/bwrap");
    let path = format!("{}:{}", f.path("workspace/bin").display(), std::env::var("PATH").unwrap());
    assert_has(&run_with_path(&f, None, path), &["confinement: bubblewrap\n", "\nran\n"]);
}

async fn a_configured_back_end_that_fails_refuses_commands(f: Fixture) {
    let output = run_with_path(&f, Some(Bubblewrap), f.path("outside"));
    assert_has(&output, &["refused: ", "no `bwrap`", "fix: install"]);
    assert!(!output.contains("\nran\n"), "{output}");
}

async fn without_a_back_end_each_command_needs_approval(mut f: Fixture) {
    for mode in Mode::ALL {
        f.set_mode(mode);
        assert_eq!(f.confiner.gap(&f.access), Some(Gap::NoSandbox));
    }
    assert_has(&f.confiner.report(&f.access).to_string(), &["each needs approval"]);
    let process = f.start(&format!("{HOLD_LOCK}; sleep 300 & echo ready; wait")).await;
    drop(process);
    assert!(!f.tree_is_alive());
}

async fn back_ends_are_named_as_in_the_configuration(_: Fixture) {
    let parsed: Vec<Backend> =
        serde_json::from_str(r#"["bubblewrap", "landlock", "none"]"#).unwrap();
    assert_eq!(parsed, [Bubblewrap, Landlock, Backend::None]);
}

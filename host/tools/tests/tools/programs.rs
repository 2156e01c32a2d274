use std::fs;
use std::path::Path;
use std::time::Duration;

use sideroom_api::{Error, Exec, ExecOutput, Mode, Result};
use sideroom_tools::{Backend, Build, ProgramOwner, build_confined};

use crate::rig::{Rig, assert_has, names_in};

crate::tests![
    a_program_gets_its_arguments_and_streams_untouched,
    a_program_is_never_wider_than_workspace_write,
    a_private_folder_opens_nothing_else_of_the_home,
    a_program_that_cannot_run_gets_a_typed_error,
    a_flood_or_a_timeout_ends_the_whole_tree,
    a_build_writes_only_to_its_folder,
];

fn script(line: &str) -> Exec {
    Exec { program: "sh".into(), arguments: vec!["-c".into(), line.into()], ..Exec::default() }
}

fn owning(folder: &Path) -> ProgramOwner {
    ProgramOwner { private_folder: Some(folder.into()), ..ProgramOwner::default() }
}

async fn run(rig: &Rig, exec: Exec) -> Result<ExecOutput> {
    rig.toolbox.exec(rig.scope(), exec, ProgramOwner::default()).await
}

async fn a_program_gets_its_arguments_and_streams_untouched(rig: Rig) {
    let arguments = ["%s|", "$HOME; a b", "", "*"].map(String::from).into();
    let printed = run(&rig, Exec { program: "printf".into(), arguments, ..Exec::default() }).await;
    assert_eq!(printed.unwrap().stdout, b"$HOME; a b||*|");

    let stdin: Vec<u8> = (0..=255).cycle().take(1 << 20).collect();
    let environment = vec![("ADDED".into(), "value".into())];
    let exec = Exec { stdin: stdin.clone(), environment, ..script("cat; echo $ADDED >&2; exit 3") };
    let expected = ExecOutput { status: 3, stdout: stdin.clone(), stderr: b"value\n".into() };
    assert!(run(&rig, exec).await == Ok(expected));
    let killed = run(&rig, Exec { stdin, ..script("printf \"$ADDED\"; kill -9 $$") }).await;
    assert_eq!(killed, Ok(ExecOutput { status: 137, ..ExecOutput::default() }));
}

async fn a_program_is_never_wider_than_workspace_write(mut rig: Rig) {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    rig.mode = Mode::FullAccess;
    let line = format!("touch a ../outside/a; bash -c ': > /dev/tcp/127.0.0.1/{port}'");
    assert_ne!(run(&rig, script(&line)).await.unwrap().status, 0);
    rig.mode = Mode::ReadOnly;
    assert_ne!(run(&rig, script("touch b")).await.unwrap().status, 0);
    assert!(names_in(&rig.workspace) == ["a"] && names_in(&rig.outside).is_empty());
}

async fn a_private_folder_opens_nothing_else_of_the_home(rig: Rig) {
    let private = rig.home.join("plugins/one");
    fs::create_dir_all(&private).unwrap();
    fs::write(rig.home.join("plugins/secret"), "hunter2").unwrap();
    let line = "cd ../home/plugins; echo own > one/a; cat one/a secret; touch b ../b";
    let ran = rig.toolbox.exec(rig.scope(), script(line), owning(&private)).await.unwrap();
    assert_eq!((ran.status, ran.stdout), (1, b"own\n".into()));
    assert_eq!(rig.get(private.join("a")), "own\n");
    assert_eq!(names_in(&rig.home.join("plugins")), ["one", "secret"]);
    assert_eq!(run(&rig, script("cat ../home/plugins/one/a")).await.unwrap().stdout, b"");
    for folder in [&rig.home, &rig.outside] {
        let ran = rig.toolbox.exec(rig.scope(), script("true"), owning(folder)).await;
        assert!(matches!(ran, Err(Error::Invalid(_))));
    }
}

async fn a_program_that_cannot_run_gets_a_typed_error(rig: Rig) {
    let named = |program: &str| Exec { program: program.into(), ..Exec::default() };
    assert!(matches!(run(&rig, named("no-such-program")).await, Err(Error::NotFound(_))));
    assert!(matches!(run(&rig, named("./mine")).await, Err(Error::Invalid(_))));
    assert!(matches!(run(&rig, script("a\0b")).await, Err(Error::Invalid(_))));
    let elsewhere = Exec { workdir: Some("missing".into()), ..named("true") };
    assert!(matches!(run(&rig, elsewhere).await, Err(Error::NotFound(_))));
    let unconfined = run(&Rig::new(Backend::None), named("true")).await;
    assert!(matches!(unconfined, Err(Error::Denied(why)) if why.contains("no sandbox")));
}

async fn a_flood_or_a_timeout_ends_the_whole_tree(rig: Rig) {
    let flood = run(&rig, script("exec 9> lock; flock 9; sleep 300 & yes >&2")).await;
    assert!(matches!(flood, Err(Error::TooLarge(_))));
    fs::File::open(rig.path("lock")).unwrap().try_lock().unwrap();
    let slow = Exec { timeout: Duration::from_millis(50), ..script("sleep 300") };
    assert_has(&run(&rig, slow).await.unwrap_err().to_string(), "timed out");
}

async fn a_build_writes_only_to_its_folder(rig: Rig) {
    let Exec { program, arguments, .. } = script("echo built; touch a ../outside/a");
    let build = Build { folder: rig.workspace.clone(), program, arguments, ..Build::default() };
    let mut output = String::new();
    let mut keep = |text: &str| output.push_str(text);
    assert_eq!(build_confined(&rig.home, rig.options(), build.clone(), &mut keep).await, Ok(1));
    let missing = Build { program: "no-such-program".into(), ..build };
    let missing = build_confined(&rig.home, rig.options(), missing, &mut keep).await;
    assert!(matches!(missing, Err(Error::NotFound(_))), "{missing:?}");
    assert!(output.starts_with("built\n") && output.contains("outside/a"), "{output}");
    assert!(rig.path("a").exists() && names_in(&rig.outside).is_empty());
}

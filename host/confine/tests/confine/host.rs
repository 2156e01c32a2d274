//! A host in a process of its own, for tests that set its environment or kill it.

use std::io::Write;
use std::path::Path;

use sideroom_confine::{Backend, Command, Confiner, Options, Progress, Protected, Reach};

use crate::fixture::{self, Fixture};

pub const FLAG: &str = "--host";
pub const NAMED_SECRET: &str = "MY_PROVIDER_CREDENTIAL";

/// The host prints its report and any need for approval, then runs `line` and prints its output.
/// `$HOST` in the line is the host's process id.
pub fn command(fixture: &Fixture, backend: Option<Backend>, line: &str) -> std::process::Command {
    let settings = (&fixture.base, backend, fixture.access.mode(), line);
    let mut host = std::process::Command::new(std::env::current_exe().unwrap());
    host.arg(FLAG).arg(serde_json::to_string(&settings).unwrap());
    host.env("HOME", fixture.path("user")).current_dir(fixture.access.workspace());
    host
}

/// `host`, as the last arguments of `wrapper`.
pub fn wrapped(wrapper: &[&str], host: std::process::Command) -> std::process::Command {
    let mut command = std::process::Command::new(wrapper[0]);
    command.args(&wrapper[1..]).arg(host.get_program()).args(host.get_args());
    command.envs(host.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.current_dir(host.get_current_dir().unwrap());
    command
}

pub fn output(host: &mut std::process::Command) -> String {
    let ran = host.output().unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    String::from_utf8_lossy(&ran.stdout).into()
}

pub fn serve_if_asked() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [flag, settings] = &arguments[..] else { return };
    if flag != FLAG {
        return;
    }
    let (base, backend, mode, line): (String, _, _, String) =
        serde_json::from_str(settings).unwrap();
    let base = Path::new(&base);
    let protected = Protected::new(&base.join("home")).into();
    let access = sideroom_confine::Access::new(mode, base.join("workspace"), Vec::new(), protected);
    let confiner = Confiner::new(Options {
        secret_env: vec![NAMED_SECRET.into()],
        backend,
        ..Options::default()
    });
    println!("confinement: {}", confiner.report(&access));
    if let Some(gap) = confiner.gap(&access) {
        println!("needs approval: {gap}");
        std::process::exit(0);
    }

    let line = format!("HOST={}; {line}", std::process::id());
    let command = Command { line, workdir: access.workspace().into(), reach: Reach::Confined };
    fixture::runtime().block_on(async {
        match confiner.shell().spawn(&access, command).await {
            Ok(mut process) => {
                while let Progress::Output(bytes) = process.next().await {
                    std::io::stdout().write_all(&bytes).unwrap();
                }
            }
            Err(error) => println!("refused: {error}"),
        }
    });
    std::process::exit(0);
}

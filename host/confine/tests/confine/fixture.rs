use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use libtest_mimic::{Completion, Trial};
use parking_lot::Mutex;
use sideroom_api::{Mode, Root};
use sideroom_confine::{
    Access, Backend, Command, Confiner, Ending, Options, Process, Progress, Protected, Reach, Shell,
};
use tempfile::TempDir;

pub const BACKENDS: [Backend; 2] = [Backend::Bubblewrap, Backend::Landlock];

/// Only a test that hangs gets this far. Commands that must be killed sleep for longer.
const HUNG: Duration = Duration::from_secs(90);

/// The tests share them, so that each back end is probed once.
fn confiner(backend: Backend) -> Confiner {
    static MADE: LazyLock<Mutex<HashMap<Backend, Confiner>>> = LazyLock::new(Mutex::default);
    let make = || Confiner::new(Options { backend: Some(backend), ..Options::default() });
    MADE.lock().entry(backend).or_insert_with(make).clone()
}

/// Runs `test` on the first of `backends`, if they all work here and so do the shell `lines`.
pub fn trial(
    name: String,
    backends: &[Backend],
    lines: &'static [&str],
    test: impl AsyncFn(Fixture) + Send + 'static,
) -> Trial {
    let backends = backends.to_vec();
    Trial::ignorable_test(name, move || {
        let fixture = Fixture::new(backends.first().copied().unwrap_or(Backend::None));
        if let Some(reason) = lack(&fixture.access, &backends, lines) {
            return match std::env::var_os("SIDEROOM_TEST_ALL_BACKENDS") {
                Some(_) => Err(reason.into()),
                None => Ok(Completion::ignored_with(reason)),
            };
        }
        runtime().block_on(async { tokio::time::timeout(HUNG, test(fixture)).await })?;
        Ok(Completion::Completed)
    })
}

/// Why a test cannot run on this machine.
fn lack(access: &Access, backends: &[Backend], lines: &[&str]) -> Option<String> {
    let run = |line| std::process::Command::new("sh").args(["-c", line]).output().unwrap();
    if let Some(line) = lines.iter().find(|line| !run(line).status.success()) {
        return Some(format!("`{line}` FAILS HERE"));
    }
    backends.iter().find_map(|&backend| {
        let report = confiner(backend).report(access);
        Some(format!("NO {backend} HERE: {}", report.unavailable.first()?.reason))
    })
}

pub fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// Folders side by side under the system's temporary folder: `workspace`, `outside`, `user` (the
/// user's home) and `home` (Sideroom's).
pub struct Fixture {
    pub backend: Backend,
    pub confiner: Confiner,
    pub shell: Shell,
    pub access: Access,
    pub base: PathBuf,
    _base: TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub output: String,
    pub ending: Ending,
}

impl Fixture {
    fn new(backend: Backend) -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let base = temporary.path().canonicalize().unwrap();
        for name in ["workspace", "outside", "user", "home"] {
            fs::create_dir(base.join(name)).unwrap();
        }
        let confiner = confiner(backend);
        let access = access_in(&base, "workspace", &[]);
        Self { backend, shell: confiner.shell(), confiner, access, base, _base: temporary }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.base.join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn write_script(&self, name: &str, body: &str) {
        self.write(name, &format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).symlink_metadata().is_ok()
    }

    /// Each extra root is a name and whether it is writable.
    pub fn set_roots(&mut self, workspace: &str, extra: &[(&str, bool)]) {
        self.access = access_in(&self.base, workspace, extra);
    }

    pub fn set_mode(&mut self, mode: Mode) {
        self.access = self.access.with_mode(mode);
    }

    /// Runs `script` in the base folder as the user would, outside any sandbox.
    pub fn as_user(&self, script: &str) -> String {
        let mut shell = std::process::Command::new("sh");
        let ran = shell.args(["-ec", script]).current_dir(&self.base).output().unwrap();
        assert!(ran.status.success(), "{script}: {}", String::from_utf8_lossy(&ran.stderr));
        String::from_utf8(ran.stdout).unwrap()
    }

    /// Makes `name` a repository with one commit.
    pub fn init_repository(&self, name: &str) {
        self.as_user(&format!(
            "git init -q {name}; cd {name}; git config user.name Test; \
             git config user.email test@example.invalid; git commit -q --allow-empty -m first"
        ));
    }

    pub fn command(&self, line: &str) -> Command {
        Command {
            line: line.into(),
            workdir: self.access.workspace().into(),
            reach: Reach::Confined,
        }
    }

    pub async fn run_command(&self, command: Command) -> Ran {
        finish(self.shell.spawn(&self.access, command).await.unwrap()).await
    }

    pub async fn run(&self, line: &str) -> Ran {
        self.run_command(self.command(line)).await
    }

    /// Returns the output of a command that must succeed with nothing to note.
    pub async fn succeeds(&self, line: &str) -> String {
        let ran = self.run(line).await;
        assert_eq!(ran.ending, Ending { code: Some(0), ..Ending::default() }, "{line}: {ran:?}");
        ran.output
    }

    pub async fn fails(&self, line: &str) -> String {
        let ran = self.run(line).await;
        // 127 would be a mistake in the test: a program that is not there.
        assert!(matches!(ran.ending.code, Some(1..=126 | 128)), "{line}: {ran:?}");
        ran.output
    }

    /// Returns once the command has printed `ready`, and nothing else.
    pub async fn start(&self, line: &str) -> Process {
        let mut process = self.shell.spawn(&self.access, self.command(line)).await.unwrap();
        assert_eq!(process.next().await, Progress::Output(b"ready\n".to_vec()));
        process
    }

    /// Whether any process lives on from a command that began with [`HOLD_LOCK`].
    pub fn tree_is_alive(&self) -> bool {
        fs::File::open(self.path("workspace/lock")).unwrap().try_lock().is_err()
    }
}

/// Every process that the command starts inherits this lock.
pub const HOLD_LOCK: &str = "exec 9> lock; flock 9";

fn access_in(base: &Path, workspace: &str, extra: &[(&str, bool)]) -> Access {
    let protected = Protected::with_user_home(&base.join("home"), Some(&base.join("user")));
    let folder = |name: &str| base.join(name).canonicalize().unwrap();
    let extra =
        extra.iter().map(|&(name, writable)| Root { path: folder(name), writable }).collect();
    Access::new(Mode::WorkspaceWrite, folder(workspace), extra, Arc::new(protected))
}

pub async fn finish(mut process: Process) -> Ran {
    let mut output = Vec::new();
    loop {
        match process.next().await {
            Progress::Output(bytes) => output.extend(bytes),
            Progress::Ended(ending) => {
                return Ran { output: String::from_utf8_lossy(&output).into(), ending };
            }
        }
    }
}

/// Every path beneath `folder`, with a file's content.
pub fn tree(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut paths = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        if entry.file_type().unwrap().is_dir() {
            paths.extend(tree(&entry.path()));
        }
        paths.insert(entry.path(), fs::read(entry.path()).ok());
    }
    paths
}

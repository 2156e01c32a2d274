//! A toolbox with a workspace, a folder outside it, and Sideroom's home.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sideroom_api::{Limits, Mode, Root, ToolOutput};
use sideroom_tools::{
    ApprovalNeed, Backend, ConfinementOptions, Invocation, Prepared, Rejection, Scope, Toolbox,
};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

pub const EPHEMERAL: &str = "ephemeral";

pub struct Rig {
    pub toolbox: Toolbox,
    pub session: &'static str,
    pub mode: Mode,
    pub roots: Vec<Root>,
    pub workspace: PathBuf,
    pub outside: PathBuf,
    pub home: PathBuf,
    pub backend: Backend,
    _folder: TempDir,
}

impl Rig {
    pub fn new(backend: Backend) -> Self {
        let folder = TempDir::new().unwrap();
        let [workspace, outside, home] = ["workspace", "outside", "home"].map(|name| {
            let path = folder.path().canonicalize().unwrap().join(name);
            fs::create_dir(&path).unwrap();
            path
        });
        Self {
            toolbox: toolbox(&home, Limits::default(), backend),
            session: "one",
            mode: Mode::WorkspaceWrite,
            roots: Vec::new(),
            workspace,
            outside,
            home,
            backend,
            _folder: folder,
        }
    }

    pub fn with_limits(self, limits: Limits) -> Self {
        Self { toolbox: toolbox(&self.home, limits, self.backend), ..self }
    }

    pub fn with_home_in_workspace(mut self) -> Self {
        self.home = self.path("home");
        self.put("home/secret", "hunter2\n");
        self.with_limits(Limits::default())
    }

    pub fn add_root(&mut self, path: PathBuf, writable: bool) {
        fs::create_dir_all(&path).unwrap();
        self.roots.push(Root { path, writable });
    }

    pub fn options(&self) -> ConfinementOptions {
        ConfinementOptions { backend: Some(self.backend), ..Default::default() }
    }

    pub fn scope(&self) -> Scope<'_> {
        let Self { session, mode, .. } = *self;
        Scope {
            session,
            is_ephemeral: session == EPHEMERAL,
            mode,
            workspace: &self.workspace,
            roots: self.roots.clone(),
            readable: Vec::new(),
        }
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.workspace.join(path)
    }

    pub fn put(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn get(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
    }

    pub fn make_pipe(&self, path: &str) {
        let made = std::process::Command::new("mkfifo").arg(self.path(path)).status();
        assert!(made.unwrap().success());
    }

    pub async fn prepare(&self, tool: &str, arguments: Value) -> Result<Prepared, Rejection> {
        let invocation = Invocation::parse(tool, &arguments.to_string()).unwrap();
        self.toolbox.prepare(invocation, self.scope()).await
    }

    pub async fn run(&self, prepared: Prepared) -> ToolOutput {
        self.toolbox.run(prepared, &CancellationToken::new(), &mut |_| {}).await.output
    }

    /// A call that is neither refused nor in need of approval.
    pub async fn call(&self, tool: &str, arguments: Value) -> ToolOutput {
        match self.prepare(tool, arguments).await {
            Ok(prepared) => {
                assert_eq!(prepared.approval(), None);
                self.run(prepared).await
            }
            Err(Rejection::Failed(text)) => ToolOutput::error(text),
            Err(Rejection::Refused(text)) => panic!("{text}"),
        }
    }

    pub async fn ok(&self, tool: &str, arguments: Value) -> String {
        let output = self.call(tool, arguments).await;
        assert!(!output.is_error, "{}", output.text);
        output.text
    }

    pub async fn fails(&self, tool: &str, arguments: Value) -> String {
        let output = self.call(tool, arguments).await;
        assert!(output.is_error, "{}", output.text);
        output.text
    }

    pub async fn refused(&self, tool: &str, arguments: Value) -> String {
        match self.prepare(tool, arguments).await {
            Err(Rejection::Refused(text)) => text,
            other => panic!("not refused: {other:?}"),
        }
    }

    pub async fn asks(&self, tool: &str, arguments: Value) -> (ApprovalNeed, Prepared) {
        let prepared = self.prepare(tool, arguments).await.unwrap();
        (prepared.approval().expect("it needs approval").clone(), prepared)
    }
}

fn toolbox(home: &Path, limits: Limits, backend: Backend) -> Toolbox {
    Toolbox::new(home, limits, ConfinementOptions { backend: Some(backend), ..Default::default() })
}

#[track_caller]
pub fn assert_has(text: &str, part: impl AsRef<str>) {
    assert!(text.contains(part.as_ref()), "{:?} is not in {text:?}", part.as_ref());
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// The arguments of the `job_output` call that a note suggests, and the text before that note.
pub fn suggested_call(text: &str) -> Option<(Value, &str)> {
    let (before, call) = text.split_once("job_output ")?;
    let arguments = serde_json::from_str(&call[..=call.find('}')?]).unwrap();
    Some((arguments, &before[..before.rfind('[').unwrap_or(0)]))
}

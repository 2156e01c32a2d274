use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::{Format, MockModel, Output, PATIENCE, Process, Reply, Server, cache};

/// The token of every server in a [`World`].
pub const TOKEN: &str = "test-token-0123456789";

/// A user's machine: sibling temporary folders, a model, and nothing of the real environment but `PATH`.
pub struct World {
    pub model: MockModel,
    /// Holds the other folders. Canonical.
    pub root: PathBuf,
    /// `HOME`.
    pub user_home: PathBuf,
    /// `SIDEROOM_HOME`.
    pub home: PathBuf,
    /// Where the binary starts.
    pub workspace: PathBuf,
    pub binary: PathBuf,
    format: Format,
    plugins: Vec<PathBuf>,
    _folder: TempDir,
}

impl World {
    /// Its config.toml chooses `openai/mock`, and its compile cache is warm.
    pub fn new(binary: impl AsRef<Path>) -> Self {
        let world = Self::cold(binary);
        cache::seed(&world.binary, None, &world.home);
        world
    }

    /// With nothing compiled yet.
    pub fn cold(binary: impl AsRef<Path>) -> Self {
        let folder = tempfile::Builder::new().prefix("sideroom-test-").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let world = Self {
            model: MockModel::start(),
            user_home: root.join("user"),
            home: root.join("home"),
            workspace: root.join("workspace"),
            root,
            binary: std::path::absolute(binary).unwrap(),
            format: Format::OpenAi,
            plugins: Vec::new(),
            _folder: folder,
        };
        for name in ["user", "home", "workspace", "tmp"] {
            world.folder(name);
        }
        world.configure("");
        world
    }

    /// Unless a reply has been pushed, the model answers `re: ` and the user's last message.
    pub fn echoing(self) -> Self {
        self.model.answer_with(|request| Reply::text(format!("re: {}", request.last_user_text())));
        self
    }

    /// Makes this format's provider the default. It rewrites config.toml, so configure afterwards.
    pub fn speaking(mut self, format: Format) -> Self {
        self.format = format;
        self.configure("");
        self
    }

    /// Gives `--plugin` to every later command.
    pub fn with_plugin(mut self, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        cache::seed(&self.binary, Some(&path), &self.home);
        self.plugins.push(path);
        self
    }

    /// Spares it compiling the JavaScript engine.
    pub fn with_engine(self) -> Self {
        cache::seed(&self.binary, Some(&crate::in_checkout("tests/support/engine.js")), &self.home);
        self
    }

    /// Replaces config.toml with the default model and `toml`.
    pub fn configure(&self, toml: &str) -> &Self {
        let mut text = format!("model = \"{}/mock\"\n{toml}\n", self.format.provider());
        if self.format == Format::Responses {
            text += &format!("[providers.responses]\n{}", self.model.provider_table(self.format));
        }
        fs::write(self.home.join("config.toml"), text).unwrap();
        self
    }

    /// Makes a folder beneath the root, and so outside the workspace unless its path says otherwise.
    pub fn folder(&self, path: &str) -> PathBuf {
        let folder = self.root.join(path);
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    /// A relative path is in the workspace.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.workspace.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// A relative path is in the workspace. None if there is no such file.
    pub fn read(&self, path: impl AsRef<Path>) -> Option<String> {
        fs::read_to_string(self.workspace.join(path)).ok()
    }

    /// Any program, started in the workspace with this world's environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.workspace)
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("HOME", &self.user_home)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("TMPDIR", self.root.join("tmp"))
            .env("SIDEROOM_HOME", &self.home)
            .env("SIDEROOM_TOKEN", TOKEN)
            .envs(self.model.env());
        command
    }

    /// The binary, for a test that changes its environment or gives it a terminal.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(&self.binary);
        for plugin in &self.plugins {
            command.arg("--plugin").arg(plugin);
        }
        command.args(arguments);
        command
    }

    pub fn spawn(&self, arguments: &[&str]) -> Process {
        Process::spawn(&mut self.command(arguments))
    }

    /// Runs the binary to its end.
    #[track_caller]
    pub fn sideroom(&self, arguments: &[&str]) -> Output {
        self.spawn(arguments).wait()
    }

    /// `sideroom run ARGUMENTS`.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Output {
        self.sideroom(&[&["run"], arguments].concat())
    }

    #[track_caller]
    pub fn serve(&self) -> Server {
        Server::start(self.command(&[]), &self.workspace)
    }

    /// A server whose shell has first run `setup`, such as a `ulimit`.
    #[track_caller]
    pub fn serve_after(&self, setup: &str) -> Server {
        let (binary, mut shell) = (self.command(&[]), self.program("sh"));
        shell.args(["-ec", &format!("{setup}; exec \"$@\""), "sh"]);
        shell.arg(binary.get_program()).args(binary.get_args());
        Server::start(shell, &self.workspace)
    }

    /// Returns once a file holds `text`.
    #[track_caller]
    pub fn wait_until_stored(&self, text: &str) {
        self.wait_for_files(text, true);
    }

    /// Returns once no file holds `text`.
    #[track_caller]
    pub fn wait_until_erased(&self, text: &str) {
        self.wait_for_files(text, false);
    }

    /// No event tells of a save, so this looks again and again.
    #[track_caller]
    fn wait_for_files(&self, text: &str, is_held: bool) {
        let started = Instant::now();
        while self.files_holding(text).is_empty() == is_held {
            assert!(started.elapsed() < PATIENCE, "{text:?} is in {:?}", self.files_holding(text));
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Every file of this world that holds `text`, the database and temporary files included.
    pub fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let (mut folders, mut found) = (vec![self.root.clone()], Vec::new());
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let (path, kind) = (entry.path(), entry.file_type().unwrap());
                if kind.is_dir() {
                    folders.push(path);
                } else if kind.is_file()
                    && String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).contains(text)
                {
                    found.push(path);
                }
            }
        }
        found
    }
}

//! Reads trees from a folder of git objects.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::process::{Child, Command, Stdio};

use sideroom_journal::ImportedVersion;
use tempfile::TempDir;

/// Git runs on an empty repository of ours that borrows the objects. So it reads no settings that a
/// command could have changed, and runs no code that they name.
pub struct Objects {
    git: PathBuf,
    objects: PathBuf,
    repository: TempDir,
}

/// A mode and an object's id, as `diff-tree` gives them.
pub struct Object(String, String);

pub struct Difference {
    pub path: PathBuf,
    pub before: Object,
    pub after: Object,
}

/// A running `git cat-file --batch`.
pub struct Reader(Child, BufReader<std::process::ChildStdout>);

impl Objects {
    pub fn open(git: PathBuf, objects: PathBuf) -> io::Result<Self> {
        let repository = tempfile::tempdir()?;
        std::fs::create_dir(repository.path().join("refs"))?;
        std::fs::write(repository.path().join("HEAD"), "ref: refs/heads/main\n")?;
        Ok(Self { git, objects, repository })
    }

    /// Folders are among them, each before what it holds. Nested repositories are not.
    pub fn differences(&self, before: &str, after: &str) -> io::Result<Vec<Difference>> {
        let arguments = [
            "diff-tree",
            "-r",
            "-t",
            "-z",
            "--ignore-submodules",
            "--end-of-options",
            before,
            after,
        ];
        let output = self.command(&arguments).output()?;
        if !output.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim()));
        }
        let fields = Vec::from_iter(output.stdout.split(|byte| *byte == 0));
        let difference = |[about, path]: &[&[u8]; 2]| {
            let about = String::from_utf8_lossy(about.strip_prefix(b":")?);
            let [old_mode, new_mode, old_id, new_id, _] = Vec::from_iter(about.split(' '))[..]
            else {
                return None;
            };
            let path = Path::new(OsStr::from_bytes(path));
            path.components().all(|part| matches!(part, Component::Normal(_))).then(|| Difference {
                path: path.into(),
                before: Object(old_mode.into(), old_id.into()),
                after: Object(new_mode.into(), new_id.into()),
            })
        };
        Ok(fields.as_chunks().0.iter().filter_map(difference).collect())
    }

    pub fn reader(&self) -> io::Result<Reader> {
        let mut command = self.command(&["cat-file", "--batch"]);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Reader(child, BufReader::new(output)))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.git);
        command.args(arguments).current_dir(self.repository.path()).env_clear();
        command.env("GIT_DIR", self.repository.path()).env("GIT_OBJECT_DIRECTORY", &self.objects);
        command.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_CONFIG_GLOBAL", "/dev/null")]);
        command
    }
}

impl Object {
    pub fn is_absent(&self) -> bool {
        self.0 == "000000"
    }
}

impl Reader {
    pub fn version(&mut self, Object(mode, id): &Object) -> io::Result<ImportedVersion> {
        Ok(match mode.as_str() {
            "040000" => ImportedVersion::Folder,
            "120000" => ImportedVersion::Link(OsStr::from_bytes(&self.content(id)?).into()),
            "100644" | "100755" => ImportedVersion::File {
                content: self.content(id)?,
                is_executable: mode == "100755",
            },
            _ => ImportedVersion::Absent,
        })
    }

    fn content(&mut self, id: &str) -> io::Result<Vec<u8>> {
        writeln!(self.0.stdin.as_ref().ok_or(io::ErrorKind::BrokenPipe)?, "{id}")?;
        // "ID blob SIZE", the content, and a line break.
        let mut header = String::new();
        self.1.read_line(&mut header)?;
        let size = header.trim_end().rsplit_once(" blob ").and_then(|(_, size)| size.parse().ok());
        let mut content =
            vec![0; size.ok_or_else(|| io::Error::other(format!("the object {id} is missing")))?];
        self.1.read_exact(&mut content)?;
        self.1.skip_until(b'\n')?;
        Ok(content)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

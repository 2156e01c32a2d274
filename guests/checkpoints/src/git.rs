//! Running git, and reading what it says.

use sideroom_sdk::exec::Command;
use sideroom_sdk::{Failure, Result};

/// A folder that takes longer gets no checkpoints, rather than holding up every turn.
const PATIENCE_MS: u32 = 30_000;

/// What each repository starts with. Only git may write in the data folder, so it is a patch.
///
/// The attributes outrank each .gitattributes, so that files come back byte for byte. The exclusions
/// are for a root whose .gitignore lies above it, or that has none.
const TEMPLATE: &str = "\
--- /dev/null
+++ b/template/info/attributes
@@ -0,0 +1 @@
+* -text -filter -ident !eol !working-tree-encoding
--- /dev/null
+++ b/template/info/exclude
@@ -0,0 +1,3 @@
+node_modules/
+.venv/
+__pycache__/
";

/// Within a root, as git gives it: it need not be UTF-8.
pub type Path = Vec<u8>;

/// With none of the user's settings, which could run hooks and filters.
pub fn command(folder: &str) -> Command {
    Command { timeout_ms: Some(PATIENCE_MS), ..Command::new("git") }
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("LC_ALL", "C")
        .args(["-C", folder, "-c", "core.looseCompression=1"])
}

pub fn init(data_folder: &str, repository: &str) -> Result<()> {
    if let Err(failure) = command(data_folder).args(["apply"]).input(TEMPLATE).text()
        && !failure.message.contains("already exists")
    {
        return Err(failure);
    }
    let template = format!("--template={data_folder}/template");
    command(data_folder).args(["init", "--quiet", "--bare", &template, repository]).text().map(drop)
}

pub fn found_no_repository(failure: &Failure) -> bool {
    failure.message.contains("not a git repository")
}

pub fn met_a_lock(failure: &Failure) -> bool {
    failure.message.contains("File exists")
}

pub fn was_too_slow(failure: &Failure) -> bool {
    failure.code == "timed-out"
}

/// Reads the output of `-z`, where a NUL ends each field.
pub fn split<C: FromIterator<Path>>(output: &[u8]) -> C {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty()).map(Vec::from).collect()
}

pub fn join(paths: &[Path]) -> Vec<u8> {
    paths.join(&0)
}

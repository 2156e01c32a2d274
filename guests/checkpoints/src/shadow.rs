//! A git repository in the plugin's data folder whose work tree is one of the session's roots.

use serde::{Deserialize, Serialize};
use sideroom_sdk::exec::{self, Command, Finished};
use sideroom_sdk::storage::Scope;
use sideroom_sdk::{Failure, Result, Stored, clip};

/// A folder that takes longer gets no checkpoints, rather than holding up every turn.
const PATIENCE_MS: u32 = 30_000;
/// Another session's snapshot holds the index only briefly.
const TRIES_AT_A_LOCK: usize = 40;

/// Outranks each .gitattributes, so that files come back byte for byte.
const ATTRIBUTES: &str = "* -text -filter -ident !eol !working-tree-encoding";
/// For a root whose .gitignore lies above it, or that has none.
const EXCLUDED: &str = "node_modules/\n+.venv/\n+__pycache__/";
/// Quicker than an object file for each, but never pruned, so only for the first snapshot. The packs
/// are small because git compares each file with all before it in the same pack.
const INTO_PACKS: [&str; 3] =
    ["core.bigFileThreshold=1", "pack.compression=0", "pack.packSizeLimit=16m"];

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// Names the root's repository. It counts from 1.
    number: u32,
    /// Counts up when a killed git has left the index locked.
    index: u32,
    is_ready: bool,
    is_too_large: bool,
}

pub struct Shadow {
    root: String,
    data_folder: String,
    record: Stored<Record>,
}

/// A path within the root, as git gives it, and whether it is new.
pub type Change = (Vec<u8>, bool);

impl Shadow {
    pub fn of(workspace: &str, root: &str) -> Result<Self> {
        let scope = || Scope::Workspace(workspace.into());
        let record = Stored::<Record>::new(scope(), root);
        record.update(|record| {
            if record.number == 0 {
                record.number = Stored::<u32>::new(scope(), "repositories").update(|count| {
                    *count += 1;
                    Ok(*count)
                })?;
            }
            Ok(())
        })?;
        Ok(Self { root: root.into(), data_folder: exec::data_folder()?, record })
    }

    /// The id of a tree with all that is not ignored. None for a root that has been given up on.
    pub fn snapshot(&self) -> Result<Option<String>> {
        let record = self.record.get()?;
        if record.is_too_large {
            return Ok(None);
        }
        let mut add = vec!["add", "--all", "--ignore-errors"];
        if !record.is_ready {
            self.create(record.number)?;
            add.splice(..0, INTO_PACKS.into_iter().flat_map(|setting| ["-c", setting]));
        }
        for attempt in 1..=TRIES_AT_A_LOCK + 1 {
            // Status 1 says that some file could not be read, and the others were added.
            let added = self.run(&add, &[]).map_err(|it| self.give_up_if_slow(it))?;
            let tree = if added.status <= 1 { self.run(&["write-tree"], &[])? } else { added };
            if !String::from_utf8_lossy(&tree.stderr).contains(".lock") {
                return Ok(Some(String::from_utf8_lossy(&succeeded(tree)?).trim().into()));
            }
            if attempt == TRIES_AT_A_LOCK {
                self.change_record(|record| record.index += 1)?;
            }
        }
        Err(Failure::new(409, "conflict", "git's index stays locked"))
    }

    pub fn diff(&self, from: &str, to: &str) -> Result<String> {
        let prefixes =
            [format!("--src-prefix=a{}/", self.root), format!("--dst-prefix=b{}/", self.root)];
        let diff =
            self.git(&["diff-tree", "-r", "--patch", &prefixes[0], &prefixes[1], from, to], &[])?;
        Ok(String::from_utf8_lossy(&diff).into())
    }

    /// Leaves out the repositories within the root, whose files are not in a snapshot.
    pub fn changes(&self, from: &str, to: &str) -> Result<Vec<Change>> {
        let listed = self.git(
            &["diff-tree", "-r", "-z", "--name-status", "--ignore-submodules", from, to],
            &[],
        )?;
        let fields: Vec<_> = listed.split(|byte| *byte == 0).collect();
        Ok(fields.chunks_exact(2).map(|pair| (pair[1].to_vec(), pair[0] == b"A")).collect())
    }

    /// A file that only seems new, because the turn took it out of a .gitignore, is the user's and stays.
    /// Returns the paths of those.
    pub fn restore(&self, tree: &str, changes: Vec<Change>) -> Result<Vec<Vec<u8>>> {
        let (new, others): (Vec<_>, Vec<_>) = changes
            .into_iter()
            .partition(|(path, is_new)| *is_new && !path.ends_with(b".gitignore"));
        self.restore_paths(tree, others.iter().map(|(path, _)| path.as_slice()))?;
        let listed = nul_separated(new.iter().map(|(path, _)| path.as_slice()));
        let ignored = self.run(&["check-ignore", "--no-index", "--stdin", "-z"], &listed)?;
        let ignored = if ignored.status == 1 { Vec::new() } else { succeeded(ignored)? };
        let ignored: Vec<_> = ignored.split(|byte| *byte == 0).collect();
        // A restored folder or file may have taken a new one's place.
        let listed = self.git(&["ls-files", "-z"], &[])?;
        let present: std::collections::BTreeSet<_> = listed.split(|byte| *byte == 0).collect();
        self.restore_paths(
            tree,
            new.iter()
                .map(|(path, _)| path.as_slice())
                .filter(|it| present.contains(it) && !ignored.contains(it)),
        )?;
        Ok(ignored.into_iter().map(Vec::from).collect())
    }

    pub fn prune(&self, kept_trees: Vec<String>) -> Result<()> {
        let mut arguments = vec!["prune", "--expire=1.hour.ago", "--"];
        arguments.extend(kept_trees.iter().map(String::as_str));
        self.git(&arguments, &[]).map(drop)
    }

    fn restore_paths<'a>(&self, tree: &str, paths: impl Iterator<Item = &'a [u8]>) -> Result<()> {
        let (source, paths) = (format!("--source={tree}"), nul_separated(paths));
        if paths.is_empty() {
            return Ok(());
        }
        let from_stdin = ["--pathspec-from-file=-", "--pathspec-file-nul"];
        self.git(
            &[
                "--literal-pathspecs",
                "restore",
                "--staged",
                "--worktree",
                &source,
                from_stdin[0],
                from_stdin[1],
            ],
            &paths,
        )
        .map(drop)
    }

    /// Only git may write in the data folder, so the two files arrive as a patch.
    fn create(&self, number: u32) -> Result<()> {
        let name = format!("{number}.git");
        let outside = |arguments: &[&str], stdin: &[u8]| {
            git(&[&["-C", &self.data_folder], arguments].concat(), Vec::new(), stdin)
        };
        succeeded(outside(&["init", "--quiet", "--bare", "--template=", &name], &[])?)?;
        let file = |path, text: &str| {
            format!(
                "--- /dev/null\n+++ b/{name}/info/{path}\n@@ -0,0 +1,{} @@\n+{text}\n",
                text.lines().count()
            )
        };
        let applied = outside(
            &["apply"],
            (file("attributes", ATTRIBUTES) + &file("exclude", EXCLUDED)).as_bytes(),
        )?;
        // Another session may have been first.
        if !String::from_utf8_lossy(&applied.stderr).contains("already exists") {
            succeeded(applied)?;
        }
        self.change_record(|record| record.is_ready = true)
    }

    fn give_up_if_slow(&self, failure: Failure) -> Failure {
        if !failure.message.contains("timed out") {
            return failure;
        }
        let message =
            format!("{} is too large for checkpoints, and gets none from now on", self.root);
        self.change_record(|record| record.is_too_large = true)
            .err()
            .unwrap_or(Failure { message, ..failure })
    }

    fn change_record(&self, change: impl Fn(&mut Record)) -> Result<()> {
        self.record.update(|record| {
            change(record);
            Ok(())
        })
    }

    fn git(&self, arguments: &[&str], stdin: &[u8]) -> Result<Vec<u8>> {
        succeeded(self.run(arguments, stdin)?)
    }

    fn run(&self, arguments: &[&str], stdin: &[u8]) -> Result<Finished> {
        let Record { number, index, .. } = self.record.get()?;
        let repository = format!("{}/{number}.git", self.data_folder);
        let index = format!("{repository}/index-{index}");
        let places = vec![
            ("GIT_DIR", repository),
            ("GIT_INDEX_FILE", index),
            ("GIT_WORK_TREE", self.root.clone()),
        ];
        git(
            &[
                &["-C", &self.root, "-c", "core.quotePath=false", "-c", "core.looseCompression=1"],
                arguments,
            ]
            .concat(),
            places,
            stdin,
        )
    }
}

/// With none of the user's settings, which could run hooks and filters.
fn git(arguments: &[&str], places: Vec<(&str, String)>, stdin: &[u8]) -> Result<Finished> {
    let bare = [("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1"), ("LC_ALL", "C")];
    let environment = places.into_iter().chain(bare.map(|(name, value)| (name, value.into())));
    Ok(exec::run(&Command {
        program: "git".into(),
        arguments: arguments.iter().map(|it| it.to_string()).collect(),
        environment: environment.map(|(name, value)| (name.into(), value)).collect(),
        stdin: stdin.into(),
        workdir: None,
        timeout_ms: Some(PATIENCE_MS),
    })?)
}

fn succeeded(finished: Finished) -> Result<Vec<u8>> {
    if finished.status == 0 {
        return Ok(finished.stdout);
    }
    let said = String::from_utf8_lossy(&finished.stderr);
    Err(Failure::new(500, "git-failed", format!("git failed: {}", clip(said.trim(), 500))))
}

fn nul_separated<'a>(paths: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    paths.flat_map(|path| path.iter().copied().chain([0])).collect()
}

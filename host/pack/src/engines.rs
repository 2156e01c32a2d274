//! The engines. JavaScript's is in the binary. Python's is too large for that, and is built once.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use include_dir::{Dir, DirEntry, include_dir};
use sideroom_runtime::{Engines, ScriptEngine};

use crate::Engine;

static JAVASCRIPT: &[u8] = include_bytes!("../../../bundle/engines/javascript.wasm");
static JS_LIBRARY: Dir =
    include_dir!("$CARGO_MANIFEST_DIR/../../guests/engines/javascript/library");
/// `Dir` would search for each path anew.
static JS_FILES: LazyLock<HashMap<PathBuf, &str>> =
    LazyLock::new(|| texts_in(&JS_LIBRARY, "").into_iter().collect());
pub static JS_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/sdk/js/sideroom");
pub static PYTHON_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/sdk/python/sideroom");

/// `cache` is the compile cache, which will also hold Python's engine. `tell` hears
/// when a build starts, since that takes a while.
pub fn engines(cache: PathBuf, tell: impl Fn(&str) + Clone + Send + Sync + 'static) -> Engines {
    Box::new(move |name| {
        if name == Engine::JavaScript.name() {
            return Some(ScriptEngine {
                digest: env!("JAVASCRIPT_DIGEST").into(),
                component: Box::new(|| Ok(JAVASCRIPT.into())),
                library: |path| JS_FILES.get(Path::new(path)).map(|text| text.as_bytes().into()),
            });
        }
        (name == Engine::Python.name()).then(|| python(&cache.join("engines"), tell.clone()))
    })
}

fn python(folder: &Path, tell: impl Fn(&str) + Send + Sync + 'static) -> ScriptEngine {
    let wit = sideroom_wit::files().map(|(name, text)| (Path::new("wit").join(name), text));
    let sources: Vec<_> = texts_in(&PYTHON_SDK, "sideroom").into_iter().chain(wit).collect();
    let mut digest = blake3::Hasher::new();
    for (path, text) in &sources {
        digest.update(path.as_os_str().as_encoded_bytes()).update(text.as_bytes());
    }
    let digest = digest.finalize().to_string();
    let (folder, file) = (folder.to_owned(), folder.join(format!("python-{}.wasm", &digest[..16])));
    let built = move || -> Result<_> {
        fs::create_dir_all(&folder)?;
        // Another process may be building it.
        let turn = File::open(&folder)?;
        let _ = turn.lock();
        if !file.is_file() {
            tell("Building the Python engine. That is done once, and needs python3 and PyPI.");
            build(&sources, &folder, &file)?;
        }
        Ok(fs::read(&file)?)
    };
    let component =
        move || built().map_err(|error| format!("the Python engine cannot be built: {error:#}"));
    ScriptEngine { digest, component: Box::new(component), library: |_| None }
}

fn build(sources: &[(PathBuf, &str)], folder: &Path, file: &Path) -> Result<()> {
    // These are the engines of other versions, and what a build that was killed has left.
    for entry in folder.read_dir()?.flatten() {
        let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
    }
    let scratch = tempfile::tempdir_in(folder)?;
    for (path, text) in sources {
        let path = scratch.path().join(path);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, text)?;
    }
    let mut python = Command::new("python3");
    python.args(["-I", "sideroom/_build.py"]).current_dir(&scratch).stdin(Stdio::null());
    let output = match python.output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!(
                "python3 was not found; install Python 3.9 or later, which is needed only this once"
            )
        }
        ran => ran.context("cannot run python3")?,
    };
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    let built = scratch.path().join("engine.wasm");
    File::open(&built)?.sync_data()?;
    Ok(fs::rename(built, file)?)
}

/// Each file that is text, which Python's caches are not, with its path beneath `to`.
pub fn texts_in(folder: &'static Dir, to: &str) -> Vec<(PathBuf, &'static str)> {
    let files = folder.entries().iter().flat_map(|entry| match entry {
        DirEntry::Dir(inner) => texts_in(inner, to),
        DirEntry::File(file) => {
            Vec::from_iter(file.contents_utf8().map(|text| (Path::new(to).join(file.path()), text)))
        }
    });
    files.collect()
}

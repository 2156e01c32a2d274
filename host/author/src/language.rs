//! How each language's plugin is built.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;

use crate::files::Files;
use crate::project::{COMPONENT, mistake_in, read_text};

const RUST_TARGET: &str = "wasm32-wasip2";

/// Holds the hash of the lists of packages as they were at the last fetch.
const FETCHED: &str = ".build/fetched";
const FETCH_ADVICE: &str =
    "if a package is missing, run `sideroom plugin build` there, which can use the network";

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    Rust,
    Python,
    #[value(alias = "javascript")]
    Js,
}

#[derive(Default)]
pub struct Recipe {
    /// These need the network.
    pub fetch: Vec<Step>,
    /// To write once they have run.
    pub receipt: Files,
    /// `compile` cannot even be tried before `fetch`.
    pub lacks_tools: bool,
    pub compile: Option<Step>,
    /// Where that leaves the component, from the folder.
    pub output: PathBuf,
}

pub struct Step {
    /// A name on `PATH`, or a path from the folder.
    pub program: &'static str,
    pub arguments: Vec<String>,
    pub environment: &'static [(&'static str, &'static str)],
    /// How to get the program.
    install: &'static str,
    /// Something that a failed run may print, and what to do about it.
    hints: &'static [(&'static str, &'static str)],
}

impl Language {
    /// None for a plugin that another toolchain builds.
    pub(crate) fn of(folder: &Path) -> Option<Self> {
        let signs = [
            ("Cargo.toml", Self::Rust),
            (Self::Python.source(), Self::Python),
            (Self::Js.source(), Self::Js),
        ];
        signs
            .into_iter()
            .find(|(file, _)| folder.join(file).is_file())
            .map(|(_, language)| language)
    }

    /// The file that an author edits first.
    pub(crate) fn source(self) -> &'static str {
        match self {
            Self::Rust => "src/lib.rs",
            Self::Python => "plugin.py",
            Self::Js => "plugin.js",
        }
    }
}

impl Recipe {
    pub fn new(language: Option<Language>, folder: &Path) -> Result<Self> {
        match language {
            Some(Language::Rust) => rust(folder),
            Some(Language::Python) => Ok(python(folder)),
            Some(Language::Js) => Ok(javascript(folder)),
            None if folder.join(COMPONENT).is_file() => {
                Ok(Self { output: COMPONENT.into(), ..Self::default() })
            }
            None => bail!(
                "{} has no Cargo.toml, plugin.py or plugin.js; with another toolchain, build the component as {COMPONENT} first",
                folder.display()
            ),
        }
    }

    /// For a language whose tools are fetched into the folder: again if one of their `lists` has
    /// changed, or the folder has moved, which a virtual environment does not survive.
    fn with_tools(
        folder: &Path,
        tools: &str,
        lists: [&str; 2],
        mut fetch: Vec<Step>,
        compile: Step,
    ) -> Self {
        let lists = lists.map(|list| read_text(&folder.join(list)).unwrap_or_default());
        let hash = blake3::hash(format!("{folder:?} {lists:?}").as_bytes()).to_string();
        let lacks_tools = !folder.join(tools).exists();
        if !lacks_tools && read_text(&folder.join(FETCHED)).is_ok_and(|fetched| fetched == hash) {
            fetch.clear();
        }
        let receipt = vec![(FETCHED.into(), hash)];
        Self {
            fetch,
            receipt,
            lacks_tools,
            compile: Some(compile),
            output: ".build/component.wasm".into(),
        }
    }
}

impl Step {
    fn new(program: &'static str, arguments: &str, install: &'static str) -> Self {
        let arguments = arguments.split(' ').map(String::from).collect();
        Self { program, arguments, environment: &[], install, hints: &[] }
    }

    pub fn not_installed(&self) -> anyhow::Error {
        anyhow!("{} was not found; {}", self.program, self.install)
    }

    pub fn advice_on(&self, output: &str) -> &'static str {
        let hint = self.hints.iter().find(|(symptom, _)| output.contains(symptom));
        hint.map_or("correct what it reports", |(_, advice)| advice)
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} {}", self.program, self.arguments.join(" "))
    }
}

fn rust(folder: &Path) -> Result<Recipe> {
    const INSTALL: &str =
        "install Rust from https://rustup.rs, then run `rustup target add wasm32-wasip2`";
    const FETCH: &str = "it needs the network, so run `sideroom plugin build` there";
    let file = folder.join("Cargo.toml");
    let package: toml::Table =
        toml::from_str(&read_text(&file)?).map_err(|it| mistake_in(&file, it))?;
    let name_in = |table| package.get(table)?.get("name")?.as_str();
    let name = name_in("lib").or(name_in("package"));
    let name = name.ok_or_else(|| mistake_in(&file, "it needs a [package] with a name"))?;
    let kinds = package.get("lib").and_then(|lib| lib.get("crate-type")?.as_array());
    if !kinds.is_some_and(|kinds| kinds.contains(&"cdylib".into())) {
        return Err(mistake_in(&file, "it needs `crate-type = [\"cdylib\"]` under [lib]"));
    }
    let arguments = format!("build --release --offline --target {RUST_TARGET} --target-dir target");
    let compile = Step {
        // A shared build folder or compile server is out of a confined build's reach.
        environment: &[("CARGO_BUILD_BUILD_DIR", "target"), ("RUSTC_WRAPPER", "")],
        hints: &[
            ("target may not be installed", "run `rustup target add wasm32-wasip2`"),
            ("--offline", FETCH),
            ("offline mode", FETCH),
            ("failed to download", FETCH),
            ("failed to unpack", FETCH),
        ],
        ..Step::new("cargo", &arguments, INSTALL)
    };
    Ok(Recipe {
        fetch: vec![Step::new("cargo", &format!("fetch --target {RUST_TARGET}"), INSTALL)],
        compile: Some(compile),
        output: format!("target/{RUST_TARGET}/release/{}.wasm", name.replace('-', "_")).into(),
        ..Recipe::default()
    })
}

fn python(folder: &Path) -> Recipe {
    const INSTALL: &str =
        "install Python 3.9 or later with its venv module, then run `sideroom plugin build`";
    const PYTHON: &str = ".venv/bin/python";
    let fetch = vec![
        Step::new("python3", "-m venv --clear .venv", INSTALL),
        Step::new(
            PYTHON,
            "-m pip install --quiet --disable-pip-version-check -r requirements.txt",
            INSTALL,
        ),
    ];
    let compile = Step {
        hints: &[("ModuleNotFoundError", FETCH_ADVICE)],
        ..Step::new(PYTHON, ".build/sdk/sideroom/_build.py", INSTALL)
    };
    let lists = ["requirements.txt", ".build/sdk/sideroom/requirements.txt"];
    Recipe::with_tools(folder, ".venv/bin/componentize-py", lists, fetch, compile)
}

fn javascript(folder: &Path) -> Recipe {
    const INSTALL: &str = "install Node.js 20 or later, with npm, from https://nodejs.org";
    let fetch = vec![Step::new("npm", "install --ignore-scripts --no-audit --no-fund", INSTALL)];
    let compile = Step {
        hints: &[("Could not resolve", FETCH_ADVICE), ("ERR_MODULE_NOT_FOUND", FETCH_ADVICE)],
        ..Step::new("node", ".build/sdk/sideroom/build.js", INSTALL)
    };
    let lists = ["package.json", ".build/sdk/sideroom/package.json"];
    Recipe::with_tools(folder, "node_modules/sideroom", lists, fetch, compile)
}

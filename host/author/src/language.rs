//! The languages of plugins, and how one is compiled.

use std::io::{ErrorKind, stderr};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Result, anyhow, bail, ensure};
use clap::ValueEnum;
use sideroom_pack::{mistake_in, read_text};

use crate::project::COMPONENT;

pub const RUST_TARGET: &str = "wasm32-wasip2";

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    Rust,
    #[value(alias = "py")]
    Python,
    #[value(alias = "javascript")]
    Js,
    #[value(alias = "typescript")]
    Ts,
}

/// How a component is compiled.
#[derive(Default)]
pub struct Recipe {
    /// It needs the network.
    pub fetch: Option<Step>,
    pub compile: Option<Step>,
    /// Where that leaves the component, from the folder.
    pub output: PathBuf,
}

pub struct Step {
    /// A name on `PATH`.
    pub program: &'static str,
    pub arguments: Vec<String>,
    pub environment: &'static [(&'static str, &'static str)],
    /// How to get the program.
    install: &'static str,
    /// Something that a failed run may print, and what to do about it.
    hints: &'static [(&'static str, &'static str)],
}

impl Language {
    /// The file that an author edits first.
    pub(crate) fn source(self) -> &'static str {
        match self {
            Self::Rust => "src/lib.rs",
            Self::Python => "plugin.py",
            Self::Js => "plugin.js",
            Self::Ts => "plugin.ts",
        }
    }
}

impl Recipe {
    pub fn new(folder: &Path) -> Result<Self> {
        if folder.join("Cargo.toml").is_file() {
            return rust(folder);
        }
        ensure!(
            folder.join(COMPONENT).is_file(),
            "{} has no Cargo.toml, plugin.ts, plugin.js or plugin.py; with another toolchain, build the component as {COMPONENT} first",
            folder.display()
        );
        Ok(Self { output: COMPONENT.into(), ..Self::default() })
    }
}

impl Step {
    pub fn new(program: &'static str, arguments: &str, install: &'static str) -> Self {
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

    /// With the user's own rights and network.
    pub async fn run_unconfined(&self, folder: &Path) -> Result<()> {
        let mut command = tokio::process::Command::new(self.program);
        command.args(&self.arguments).envs(self.environment.iter().copied()).current_dir(folder);
        match command.stdin(Stdio::null()).stdout(stderr()).kill_on_drop(true).status().await {
            Ok(status) if status.success() => Ok(()),
            Ok(_) => bail!("`{self}` failed; see what it said above"),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(self.not_installed()),
            Err(error) => bail!("cannot run {}: {error}", self.program),
        }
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
        fetch: Some(Step::new("cargo", &format!("fetch --target {RUST_TARGET}"), INSTALL)),
        compile: Some(compile),
        output: format!("target/{RUST_TARGET}/release/{}.wasm", name.replace('-', "_")).into(),
    })
}

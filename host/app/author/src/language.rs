//! How each language's plugin is built.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;

use crate::project::{COMPONENT, mistake_in, read_text};

const RUST_TARGET: &str = "wasm32-wasip2";

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    Rust,
}

pub struct Recipe {
    /// These need the network.
    pub fetch: Vec<Step>,
    /// Whether `compile` can be tried without `fetch`.
    pub has_tools: bool,
    pub compile: Vec<Step>,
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

impl Recipe {
    pub fn of(folder: &Path) -> Result<Self> {
        if folder.join("Cargo.toml").is_file() {
            return rust(folder);
        }
        ensure!(
            folder.join(COMPONENT).is_file(),
            "{} has no Cargo.toml; with another toolchain, build the component as {COMPONENT} first",
            folder.display()
        );
        Ok(Self {
            fetch: Vec::new(),
            has_tools: true,
            compile: Vec::new(),
            output: COMPONENT.into(),
        })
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
        has_tools: true,
        compile: vec![compile],
        output: format!("target/{RUST_TARGET}/release/{}.wasm", name.replace('-', "_")).into(),
    })
}

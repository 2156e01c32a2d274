//! Fetches the packages that a script's folder lists.

use anyhow::Result;
use serde_json::Value;
use sideroom_pack::{Engine, PYTHON_PACKAGES, Script, read_text};
use sideroom_terminal::progress;

use crate::files;
use crate::language::Step;

/// Holds the hash of the list as it was at the last fetch.
const FETCHED: &str = ".build/fetched";
/// A project's requirements.txt may include this one, which is empty.
const SDK_REQUIREMENTS: &str = "sdk/sideroom/requirements.txt";

/// Does nothing if the list has not changed since the last time.
pub async fn fetch(Script { folder, engine, .. }: &Script) -> Result<()> {
    let (list, place, step) = match engine {
        Engine::JavaScript => ("package.json", "node_modules", npm()),
        Engine::Python => ("requirements.txt", PYTHON_PACKAGES, pip()),
    };
    if !folder.join(list).is_file() {
        return Ok(());
    }
    let text = read_text(&folder.join(list))?;
    let hash = blake3::hash(text.as_bytes()).to_string();
    let is_fetched =
        folder.join(place).is_dir() && read_text(&folder.join(FETCHED)).is_ok_and(|it| it == hash);
    if is_fetched || !lists_packages(*engine, text.trim_start_matches('\u{feff}')) {
        return Ok(());
    }
    if *engine == Engine::Python {
        files::remove_folder(folder, place)?;
    }
    progress(&format!("Fetching: {step}"));
    step.run_unconfined(folder).await?;
    Ok(files::write(folder, &vec![(FETCHED.into(), hash)])?)
}

fn lists_packages(engine: Engine, text: &str) -> bool {
    match engine {
        // npm says what is wrong with one that is not JSON.
        Engine::JavaScript => serde_json::from_str::<Value>(text).map_or(true, |package| {
            let lists = ["dependencies", "devDependencies"].map(|key| package[key].as_object());
            lists.into_iter().flatten().flatten().any(|(name, _)| name != "sideroom")
        }),
        Engine::Python => text.lines().map(str::trim).any(|line| {
            !(line.is_empty() || line.starts_with('#') || line.contains(SDK_REQUIREMENTS))
        }),
    }
}

fn npm() -> Step {
    let install = "install Node.js with npm, from https://nodejs.org";
    Step::new("npm", "install --ignore-scripts --no-audit --no-fund", install)
}

fn pip() -> Step {
    let options = "--quiet --disable-pip-version-check --no-compile --no-user";
    let arguments =
        format!("-I -m pip install {options} --target {PYTHON_PACKAGES} -r requirements.txt");
    Step::new("python3", &arguments, "install Python 3.9 or later, with pip")
}

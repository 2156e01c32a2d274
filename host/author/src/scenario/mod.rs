//! `plugin test`. docs/plugin-tests.md describes the format.

mod act;
mod files;
mod format;
mod judge;
mod names;
mod outcome;
mod pattern;
mod player;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sideroom_core::Options;
use sideroom_terminal::answer;

use self::format::Scenario;
use crate::project::{Project, SCENARIOS};
use crate::trial::read_package;

/// With no files named, those of the plugin around the current folder.
pub fn read_all(mut files: Vec<PathBuf>) -> Result<Vec<Scenario>> {
    if files.is_empty() {
        let folder = Project::here()?.folder.join(SCENARIOS);
        let here = Path::new(".").canonicalize()?;
        let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let scenarios = paths.filter(|path| path.extension().is_some_and(|it| it == "toml"));
        files.extend(scenarios.map(|path| path.strip_prefix(&here).unwrap_or(&path).to_owned()));
        ensure!(
            !files.is_empty(),
            "there is no scenario; add a .toml file to {}",
            folder.display()
        );
        files.sort();
    }
    files.into_iter().map(Scenario::read).collect()
}

/// Returns whether all passed.
pub async fn play_all(
    scenarios: &[Scenario],
    component: &Path,
    options: &Options,
    verbose: bool,
) -> Result<bool> {
    let (package, _) = read_package(component).await?;
    let mut failed = 0;
    for scenario in scenarios {
        let title = format!("{}  {}", scenario.file.display(), scenario.description);
        match player::play(scenario, &package, options, verbose).await {
            Ok(()) => answer(&format!("ok      {}", title.trim_end())),
            Err(error) => {
                failed += 1;
                let cause = pattern::indented(&format!("{error:#}"));
                answer(&format!("FAILED  {}\n{cause}", title.trim_end()));
            }
        }
    }
    answer(&format!("{} passed, {failed} failed", scenarios.len() - failed));
    Ok(failed == 0)
}

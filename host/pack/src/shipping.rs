//! Gathers the files that a plugin's manifest names under `[ships]`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ignore::WalkBuilder;
use sideroom_api::limit_advice;
use sideroom_manifest::Manifest;
use sideroom_runtime::ShippedFiles;

/// A folder goes in whole, but for its hidden entries. `limit` is on the size of all the files.
pub fn gather(folder: &Path, manifest: &Manifest, limit: usize) -> Result<ShippedFiles> {
    let (mut files, mut bytes, top) = (ShippedFiles::new(), 0, folder.canonicalize()?);
    for named in manifest.ships.paths() {
        let start = top.join(&named);
        ensure!(start.exists(), "[ships] names {named}, which is not in the plugin's folder");
        for entry in WalkBuilder::new(&start).standard_filters(false).hidden(true).build() {
            let file = entry?.into_path();
            let path = file.strip_prefix(&top)?.to_str();
            let path = path.with_context(|| format!("{} is not UTF-8", file.display()))?;
            // A build must not publish a file of the author's that a link happens to lead to.
            ensure!(
                file.canonicalize().is_ok_and(|real| real == file),
                "{path} is or lies behind a link, which a plugin cannot ship; put a copy there"
            );
            if file.is_file() {
                bytes += file.metadata()?.len();
                let advice = limit_advice("component_bytes", limit);
                ensure!(bytes <= limit as u64, "the files of [ships] are too large: {advice}");
                let content = std::fs::read(&file).with_context(|| format!("cannot read {path}"));
                files.insert(path.into(), content?);
            }
        }
    }
    Ok(files)
}

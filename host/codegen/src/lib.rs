//! Generates what follows from the WIT, wit/declarations.toml and the types of `host/view`: the
//! worlds, the manifest's keys, the permissions, the runtime's bindings, the SDKs' glue and the
//! reference. The results are committed, and `scripts/generate` renews them.

mod contract;
mod declarations;
mod docs;
mod file;
mod host;
mod javascript;
mod python;
mod rust;
#[cfg(test)]
mod tests;
mod types;
mod view;

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::contract::Contract;
pub use crate::file::File;

/// The checkout that this crate was built in.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The generated files that are missing from a checkout, or differ from what its sources give.
pub fn stale_files(repository: &Path) -> Result<Vec<File>> {
    let contract = Contract::read(&repository.join("wit"))?;
    let view = view::read(&repository.join("host/view/src"))?;
    let mut files = vec![python::view::file(&view), javascript::view::file(&view)];
    files.extend(host::files(&contract));
    files.extend(docs::files(&contract)?);
    files.extend(rust::files(&contract));
    files.extend(python::files(&contract));
    files.extend(javascript::files(&contract));
    files.retain(|file| !file.is_in(repository));
    Ok(files)
}

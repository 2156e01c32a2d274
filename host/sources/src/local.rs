//! A component on this machine.

use std::io::Read;
use std::path::{Path, PathBuf};

use sideroom_api::{Error, Limits, Result};

use crate::download::too_large;

/// What a build leaves at the top of a plugin's folder.
pub const BUILT: &str = "plugin.wasm";

/// The file itself, or a folder's built component.
fn component_of(source: &Path) -> Result<PathBuf> {
    if !source.is_dir() {
        return Ok(source.into());
    }
    Some(source.join(BUILT)).filter(|built| built.exists()).ok_or_else(|| {
        let folder = source.display();
        Error::NotFound(format!(
            "{folder} holds no {BUILT} and no script; run `sideroom plugin build` there"
        ))
    })
}

/// The component of a file or a folder.
pub fn read(source: &Path, limits: &Limits) -> Result<Vec<u8>> {
    let path = component_of(source)?;
    let shown = path.display();
    let unreadable = |error| Error::Invalid(format!("cannot read {shown}: {error}"));
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::Invalid(format!("{shown} is not a file; give a .wasm component")));
    }
    if metadata.len() > limits.component_bytes as u64 {
        return Err(too_large(&shown, limits));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let file = std::fs::File::open(&path).map_err(unreadable)?;
    file.take(metadata.len()).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

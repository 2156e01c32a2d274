use crate::{Error, Failure, Result, files};

/// A text file, whichever system saved it. None if there is no such file.
pub fn read_text(path: &str) -> Result<Option<String>> {
    let bytes = match files::read(path) {
        Err(Error::NotFound(_)) => return Ok(None),
        other => other?,
    };
    // UTF-16 with no byte-order mark can pass for UTF-8, but for its NULs.
    let sound = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let text = sound.split('\0').next().unwrap_or_default();
    if text.len() < bytes.len() {
        let line = text.split('\n').count();
        return Err(Failure::invalid(format!("it is not UTF-8 at line {line}; save it as UTF-8")));
    }
    Ok(Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")))
}

use crate::{Error, Failure, Result, files};

/// A text file, whichever system saved it. None if there is no such file.
pub fn read_text(path: &str) -> Result<Option<String>> {
    let bytes = match files::read(path) {
        Err(Error::NotFound(_)) => return Ok(None),
        other => other?,
    };
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| Failure::invalid("it is not UTF-8 text; save it as UTF-8"))?;
    Ok(Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n")))
}

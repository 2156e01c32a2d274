//! The clipboard's image. A terminal pastes only text, so the desktop's own program is asked.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use tempfile::{NamedTempFile, TempPath};
use tokio::process::Command;

/// The clipboard's owner may have hung.
const PATIENCE: Duration = Duration::from_secs(10);

/// A program and its arguments. It prints the image as PNG.
pub fn reader() -> (&'static str, &'static [&'static str]) {
    if cfg!(target_os = "macos") {
        ("pngpaste", &["-"])
    } else if std::env::var_os("WAYLAND_DISPLAY").is_some() {
        ("wl-paste", &["--type", "image/png"])
    } else {
        ("xclip", &["-selection", "clipboard", "-target", "image/png", "-out"])
    }
}

/// As a file, so that a message can mention it like any other.
pub async fn image() -> std::io::Result<Option<TempPath>> {
    let (program, arguments) = reader();
    let mut command = Command::new(program);
    let reading = command.args(arguments).stdin(Stdio::null()).kill_on_drop(true).output();
    match tokio::time::timeout(PATIENCE, reading).await {
        // Some owners answer with their text, whatever was asked for.
        Ok(Ok(read)) if read.stdout.starts_with(b"\x89PNG") => {
            let mut file = NamedTempFile::with_suffix(".png")?;
            file.write_all(&read.stdout)?;
            Ok(Some(file.into_temp_path()))
        }
        _ => Ok(None),
    }
}

//! What goes with a message's text: pasted images, and the files that it mentions as `@path`.

use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use sideroom_api::{Call, Error, File, Image, Part, Result, expand_home, mentions};
use sideroom_tools::checked_image;

const MOST_OF_EACH: usize = 20;

/// Checks pasted images.
pub fn images(images: Vec<Image>) -> Result<Vec<Part>> {
    if images.len() > MOST_OF_EACH {
        return Err(Error::TooMany(format!("a message can have {MOST_OF_EACH} images")));
    }
    let check = |Image { base64, .. }| {
        let bytes = BASE64_STANDARD
            .decode(&base64)
            .map_err(|error| Error::Invalid(format!("an image is not base64: {error}")))?;
        checked_image(&bytes).map(Part::Image)
    };
    images.into_iter().map(check).collect()
}

/// Reads the mentioned files with the `read` tool, so that its limits and the plugins' guards apply. A file that cannot be
/// read is attached as the reason why.
pub async fn mentioned_files(call: &Arc<Call>, text: &str) -> Result<Vec<Part>> {
    let Some(session) = &call.session else { return Ok(Vec::new()) };
    let paths =
        mentions(text, |path| session.workspace.join(expand_home(Path::new(path))).is_file());
    if paths.len() > MOST_OF_EACH {
        return Err(Error::TooMany(format!(
            "a message can mention {MOST_OF_EACH} files, and this has {}",
            paths.len()
        )));
    }
    let mut parts = Vec::new();
    for path in paths {
        let read = call
            .agent
            .tools()?
            .call_tool(call, "read", &json!({ "path": path }).to_string())
            .await?;
        parts.push(Part::File(File { path: path.into(), text: read.text }));
        parts.extend(read.images.into_iter().map(Part::Image));
    }
    Ok(parts)
}

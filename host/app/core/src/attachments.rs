//! What goes with a message's text: pasted images, and the files that it mentions as `@path`.

use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use imagesize::ImageType;
use serde_json::json;
use sideroom_agent::expand_home;
use sideroom_api::{Call, Error, File, Image, Part, Result};

const MOST_OF_EACH: usize = 20;
/// The least that the providers accept.
const IMAGE_BYTES: usize = 5_000_000;

/// What may follow a path in a sentence.
const PUNCTUATION: &str = ".,;:!?)]}'\"`，。；：！？）";

/// The media type is taken from the bytes: an image that a provider refuses would spoil each later request.
pub fn images(images: Vec<Image>) -> Result<Vec<Part>> {
    if images.len() > MOST_OF_EACH {
        return Err(Error::TooMany(format!("a message can have {MOST_OF_EACH} images")));
    }
    let check = |Image { base64, .. }| {
        let bytes = BASE64_STANDARD
            .decode(&base64)
            .map_err(|error| Error::Invalid(format!("an image is not base64: {error}")))?;
        if bytes.len() > IMAGE_BYTES {
            return Err(Error::TooLarge(format!(
                "an image has {} bytes, and models take {IMAGE_BYTES}; make it smaller",
                bytes.len()
            )));
        }
        let kind = match imagesize::blob_size(&bytes).and_then(|_| imagesize::image_type(&bytes)) {
            Ok(ImageType::Png) => "png",
            Ok(ImageType::Jpeg) => "jpeg",
            Ok(ImageType::Gif) => "gif",
            Ok(ImageType::Webp) => "webp",
            _ => {
                return Err(Error::Invalid(
                    "an image is not a PNG, JPEG, GIF or WebP; convert it".into(),
                ));
            }
        };
        Ok(Part::Image(Image { media_type: format!("image/{kind}"), base64 }))
    };
    images.into_iter().map(check).collect()
}

/// Read by the `read` tool, so that its limits and the plugins' guards apply. A file that cannot be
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
            .call_tool(call.clone(), "read", &json!({ "path": path }).to_string())
            .await?;
        parts.push(Part::File(File { path: path.into(), text: read.text }));
        parts.extend(read.images.into_iter().map(Part::Image));
    }
    Ok(parts)
}

/// Each once. An `@word` that names no file is plain text, and so is an `@` inside a word.
fn mentions(text: &str, is_file: impl Fn(&str) -> bool) -> Vec<&str> {
    let mut found = Vec::new();
    for (at, _) in text.match_indices('@') {
        if text[..at]
            .ends_with(|before: char| before.is_ascii_alphanumeric() || "@./\\_-".contains(before))
        {
            continue;
        }
        let rest = &text[at + 1..];
        let rest = &rest[..rest.floor_char_boundary(1024)];
        let path = match rest.strip_prefix('"') {
            Some(quoted) => {
                quoted.split_once('"').map(|(path, _)| path).filter(|path| is_file(path))
            }
            None => {
                let word = rest.split(char::is_whitespace).next().unwrap_or_default();
                let stops = word
                    .rmatch_indices(|letter| PUNCTUATION.contains(letter))
                    .map(|(end, _)| &word[..end]);
                // "a.rs.bak" is no mention of "a.rs", but "a.rs's" and "a.rs:12" are.
                let is_whole = |path: &&str| {
                    !word[path.len()..]
                        .strip_prefix('.')
                        .is_some_and(|it| it.starts_with(char::is_alphanumeric))
                };
                [word].into_iter().chain(stops.take(8)).filter(is_whole).find(|path| is_file(path))
            }
        };
        found.extend(path.filter(|path| !found.contains(path)));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        assert_eq!(
            mentions(text, |path| ["a.rs", "my notes.md", "src/b.rs"].contains(&path)),
            expected
        );
    }

    #[test]
    fn a_mention_is_found_inside_a_sentence() {
        check("Compare @a.rs, (@src/b.rs) and @a.rs.", &["a.rs", "src/b.rs"]);
        check("@a.rs's test at @src/b.rs:12", &["a.rs", "src/b.rs"]);
        check("看看@a.rs，再读 @\"my notes.md\"", &["a.rs", "my notes.md"]);
    }

    #[test]
    fn what_names_no_file_is_plain_text() {
        check("@override, me@a.rs, @, @\"a.rs and @a.rs.bak", &[]);
    }
}

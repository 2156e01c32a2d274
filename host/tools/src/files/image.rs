//! The images that models can see.

use std::io::{self, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use imagesize::ImageType;
use sideroom_api::{Error, Image};

use super::handle::read_whole;

/// In bytes: the least that the providers accept.
pub const LARGEST: usize = 5_000_000;

/// By a file's first bytes, whatever its name.
pub fn media_type(start: &[u8]) -> Option<&'static str> {
    let media_type = match imagesize::image_type(start).ok()? {
        ImageType::Png => "image/png",
        ImageType::Jpeg => "image/jpeg",
        ImageType::Gif => "image/gif",
        ImageType::Webp => "image/webp",
        _ => return None,
    };
    // A text may start with the same letters.
    start.contains(&0).then_some(media_type)
}

/// Checks an image that is no file's. Its type is taken from its bytes, since one that a provider refuses
/// would spoil each later request.
pub fn checked(bytes: &[u8]) -> Result<Image, Error> {
    if bytes.len() > LARGEST {
        return Err(Error::TooLarge(format!(
            "an image has {} bytes, and models take {LARGEST}; make it smaller",
            bytes.len()
        )));
    }
    let unknown = || Error::Invalid("an image is not a PNG, JPEG, GIF or WebP; convert it".into());
    // An image may end before its header gives its size.
    let media_type = imagesize::blob_size(bytes).ok().and(media_type(bytes)).ok_or_else(unknown)?;
    Ok(Image::new(media_type, BASE64_STANDARD.encode(bytes)))
}

pub fn load(file: impl Read, size: u64, media_type: &str) -> io::Result<Image> {
    let bytes = read_whole(file, size, LARGEST)?.ok_or_else(|| {
        io::Error::other(format!(
            "it is an image of {size} bytes, and the limit is 5 MB; make a smaller copy with bash, \
             and read that"
        ))
    })?;
    Ok(Image::new(media_type, BASE64_STANDARD.encode(bytes)))
}

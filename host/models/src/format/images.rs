//! Keeps the bytes of stored images out of the cached encodings. A mark stands in each one's place
//! until a body is put together, so an image is in memory only while its request is.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem;
use sideroom_api::Image;

use crate::LoadImage;
use crate::fault::Fault;

/// Stands on both sides of an image's id. It is random, so that no text can pass for it.
static MARK: LazyLock<String> = LazyLock::new(|| format!("{:032x}", fastrand::u128(..)));

/// What to encode in the place of an image's base64.
pub fn data(image: &Image) -> Cow<'_, str> {
    match image.link() {
        Some(id) => format!("{0}{id}{0}", *MARK).into(),
        None => image.base64.as_str().into(),
    }
}

/// Adds an encoded message to a body, with the bytes of each image that it marks.
pub fn append_filled(body: &mut Vec<u8>, encoded: &[u8], load: LoadImage<'_>) -> Result<(), Fault> {
    let (mut marks, mut copied) = (memmem::find_iter(encoded, &*MARK), 0);
    while let (Some(open), Some(close)) = (marks.next(), marks.next()) {
        let id = String::from_utf8_lossy(&encoded[open + MARK.len()..close]);
        body.extend(&encoded[copied..open]);
        body.extend(load(&id).map_err(Fault::LostImage)?.base64.as_bytes());
        copied = close + MARK.len();
    }
    body.extend(&encoded[copied..]);
    Ok(())
}

//! The content blocks that an editor is sent.

use agent_client_protocol_schema::v1::{ContentBlock, ImageContent};
use sideroom_protocol::Image;

pub fn image(image: &Image) -> ContentBlock {
    ContentBlock::Image(ImageContent::new(&image.base64, &image.media_type))
}

/// Puts text in a code fence that it cannot close, since editors render all text as Markdown.
pub fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_cannot_close_its_fence() {
        assert_eq!(super::fenced("sh", "a\n```\nb\n"), "````sh\na\n```\nb\n````");
    }
}

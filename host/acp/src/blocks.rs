//! The content blocks that MCP and ACP share.

use serde_json::{Value, json};
use sideroom_api::Image;

pub fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

pub fn image(image: &Image) -> Value {
    json!({ "type": "image", "mimeType": image.media_type, "data": image.base64 })
}

/// Editors render text as Markdown, so what must be read as it is goes in a fence that it cannot close.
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

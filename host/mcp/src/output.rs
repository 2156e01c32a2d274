//! From a server's result to what the model reads.

use serde_json::Value;
use sideroom_api::{Image, Part, Result, ToolOutput};

/// Refuses images that a model would.
pub type CheckImages = fn(Vec<Image>) -> Result<Vec<Part>>;

pub fn from_result(result: &Value, check_images: CheckImages) -> ToolOutput {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let (mut lines, mut images) = (Vec::new(), Vec::new());
    for block in result["content"].as_array().into_iter().flatten() {
        let item = block.get("resource").unwrap_or(block);
        let (uri, media_type) = (text(&item["uri"]), text(&item["mimeType"]));
        let bytes = item.get("data").or(item.get("blob"));
        match (text(&block["type"]).as_str(), bytes) {
            ("text", _) => lines.push(text(&item["text"])),
            ("resource", None) => lines.push(format!("[{uri}]\n{}", text(&item["text"]))),
            ("resource_link", _) => lines.push(format!("[{}]({uri})", text(&item["name"]))),
            (_, Some(bytes)) if media_type.starts_with("image/") => {
                images.push(Image::new(media_type, text(bytes)))
            }
            (kind, _) => lines.push(format!("[Left out: {kind} of type {media_type:?}]")),
        }
    }
    if lines.is_empty() {
        lines.extend(result.get("structuredContent").map(Value::to_string));
    }
    let checked = check_images(images).unwrap_or_else(|why| {
        lines.push(format!("[Its images were left out: {why}]"));
        Vec::new()
    });
    let images = checked.into_iter().filter_map(|part| match part {
        Part::Image(image) => Some(image),
        _ => None,
    });
    let images: Vec<_> = images.collect();
    if lines.is_empty() {
        lines.push(if images.is_empty() { "[No output]" } else { "[See the image]" }.into());
    }
    ToolOutput { text: lines.join("\n"), is_error: result["isError"] == true, images }
}

//! The `fetch` tool. The host asks the user about each host, redirects included.

use encoding_rs::{Encoding, UTF_8};
use htmd::HtmlToMarkdown;
use serde::Deserialize;
use sideroom_sdk::http::{Request, Response};
use sideroom_sdk::{Call, Failure, Result, ToolProvider, parse};

struct Fetch;

sideroom_sdk::export!(Fetch: ToolProvider);

const LARGEST_BODY_MIB: usize = 5;
/// Beside those under `text/`, a type is text if its name ends like this.
const TEXTUAL: [&str; 6] = ["json", "jsonl", "xml", "javascript", "yaml", "toml"];
/// As far as a browser looks for a `<meta>` that names the encoding.
const HEAD_BYTES: usize = 1024;
const NOT_CONTENT: [&str; 8] =
    ["head", "script", "style", "noscript", "svg", "template", "iframe", "nav"];

#[derive(Deserialize)]
struct Arguments {
    url: String,
}

impl ToolProvider for Fetch {
    fn run_tool(_: &Call, _: &str, arguments: &str) -> Result<String> {
        let Arguments { url } = parse(arguments)?;
        let accepted = "text/markdown, text/html;q=0.9, */*;q=0.5";
        let response = Request::get(url).header("accept", accepted).send()?;
        let text = format!("From {}:\n\n{}", response.url(), readable(&response)?);
        match response.status() {
            ..400 => Ok(text),
            status => Err(Failure::new(502, "http-error", format!("HTTP status {status}. {text}"))),
        }
    }
}

fn readable(response: &Response) -> Result<String> {
    let content_type = response.header("content-type").unwrap_or("text/plain".into());
    let kind = content_type.split(';').next().unwrap_or_default().trim().to_lowercase();
    if !is_text(&kind) {
        let message = format!("{} is {kind}, and this tool reads only text.", response.url());
        return Err(Failure::invalid(message));
    }
    let text = decode(&response.bytes(LARGEST_BODY_MIB)?, &content_type);
    if !kind.contains("html") {
        return Ok(text);
    }
    let converter = HtmlToMarkdown::builder().skip_tags(NOT_CONTENT.into()).build();
    converter
        .convert(&text)
        .map_err(|error| Failure::invalid(format!("The page cannot be read: {error}")))
}

fn is_text(kind: &str) -> bool {
    kind.starts_with("text/") || TEXTUAL.iter().any(|ending| kind.ends_with(ending))
}

/// Many older pages name their encoding only in their own head.
fn decode(body: &[u8], content_type: &str) -> String {
    let mut encoding = charset_in(content_type);
    if encoding.is_none() && content_type.to_ascii_lowercase().contains("html") {
        let head = String::from_utf8_lossy(&body[..body.len().min(HEAD_BYTES)]);
        // A head that could be read this way is not UTF-16, whatever it says.
        encoding = charset_in(&head).map(Encoding::output_encoding);
    }
    encoding.unwrap_or(UTF_8).decode(body).0.into()
}

fn charset_in(text: &str) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let (_, rest) = text.split_once("charset=")?;
    let label = rest.split(['"', '\'', ';', ' ', '/', '>']).find(|word| !word.is_empty())?;
    Encoding::for_label(label.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_names_the_encoding_or_else_a_pages_head_does() {
        for (content_type, head, cafe) in [
            ("text/plain; Charset=\"latin1\"; format=flowed", "", b"Caf\xe9".as_slice()),
            ("text/html", "<meta charset='windows-1252'/>", b"Caf\xe9"),
            ("text/html", "<META content=\"text/html; charset=latin1\">", b"Caf\xe9"),
            ("text/html; charset=utf-8", "<meta charset=latin1>", "Café".as_bytes()),
            ("text/html", "<meta charset=utf-16>", "Café".as_bytes()),
            ("text/plain", "charset=latin1 ", "Café".as_bytes()),
        ] {
            let text = decode(&[head.as_bytes(), cafe].concat(), content_type);
            assert_eq!(text, format!("{head}Café"), "{content_type}");
        }
    }

    #[test]
    fn an_office_file_is_not_taken_for_xml() {
        assert!(is_text("application/atom+xml"));
        assert!(!is_text("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"));
    }
}

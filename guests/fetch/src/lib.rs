//! The `fetch` tool. The host asks the user about each host, redirects included.

use encoding_rs::{Encoding, UTF_8};
use htmd::HtmlToMarkdown;
use serde::Deserialize;
use sideroom_sdk::http::{Request, Response};
use sideroom_sdk::{Call, Failure, Result, ToolProvider, parse};

struct Fetch;

sideroom_sdk::export!(Fetch: ToolProvider);

const LARGEST_BODY: usize = 5 << 20;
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
    let content_type =
        response.header("content-type").unwrap_or("text/plain".into()).to_lowercase();
    let (kind, parameters) = content_type.split_once(';').unwrap_or((&content_type, ""));
    if !["text/", "json", "xml", "javascript", "yaml", "toml"]
        .iter()
        .any(|textual| kind.contains(textual))
    {
        return Err(Failure::invalid(format!(
            "{} is {kind}, and this tool reads only text.",
            response.url()
        )));
    }
    let label = parameters
        .split_once("charset=")
        .map_or("", |(_, label)| label.trim_matches(['"', ' ', ';']));
    let body = body_of(response)?;
    let (text, ..) = Encoding::for_label(label.as_bytes()).unwrap_or(UTF_8).decode(&body);
    if !kind.contains("html") {
        return Ok(text.into());
    }
    let converter = HtmlToMarkdown::builder().skip_tags(NOT_CONTENT.into()).build();
    converter
        .convert(&text)
        .map_err(|error| Failure::invalid(format!("The page cannot be read: {error}")))
}

fn body_of(response: &Response) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() <= LARGEST_BODY {
        match response.read()? {
            end if end.is_empty() => return Ok(body),
            more => body.extend(more),
        }
    }
    Err(Failure::new(
        413,
        "too-large",
        format!("{} has more than 5 MiB, which is the limit.", response.url()),
    ))
}

//! Finds one portion at the start of a program's output.

use std::ops::Range;

use memchr::{memchr, memmem};
use sideroom_api::Portion;

const HEADERS_END: &[u8] = b"\r\n\r\n";

/// Where a portion lies in the output.
#[derive(Debug, PartialEq, Eq)]
pub struct Frame {
    pub content: Range<usize>,
    /// Where the next one starts.
    pub end: usize,
}

/// Gives none until all of the portion has come. With `is_last`, no more output will. The error
/// holds the headers that give no length.
pub fn find(portion: Portion, output: &[u8], is_last: bool) -> Result<Option<Frame>, String> {
    let all = (!output.is_empty()).then_some(Frame { content: 0..output.len(), end: output.len() });
    Ok(match portion {
        Portion::Available => all,
        Portion::Line => match memchr(b'\n', output) {
            Some(at) => {
                let length = at - usize::from(output[..at].ends_with(b"\r"));
                Some(Frame { content: 0..length, end: at + 1 })
            }
            None => all.filter(|_| is_last),
        },
        Portion::Message => {
            let Some(at) = memmem::find(output, HEADERS_END) else { return Ok(None) };
            let headers = String::from_utf8_lossy(&output[..at]);
            let start = at + HEADERS_END.len();
            let end = start.saturating_add(content_length(&headers).ok_or(&*headers)?);
            (end <= output.len()).then_some(Frame { content: start..end, end })
        }
    })
}

fn content_length(headers: &str) -> Option<usize> {
    let mut fields = headers.lines().filter_map(|line| line.split_once(':'));
    fields.find(|(name, _)| name.eq_ignore_ascii_case("content-length"))?.1.trim().parse().ok()
}

//! `read`: one page of a text file, in bounded memory whatever the file's size, or an image.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use sideroom_api::{Limits, ToolOutput, limit_advice};
use sideroom_journal::Version;
use tokio_util::sync::CancellationToken;

use super::handle::{explain, open_to_read};
use super::image;
use super::seen::Seen;
use crate::Ran;
use crate::blocking::{self, Stoppable};
use crate::output::{counted, push_note, room_within};
use crate::place::Place;

/// Up to this size, reading a file takes about as long as handing it to another thread.
const LARGEST_READ_IN_PLACE: u64 = 128 * 1024;

#[derive(Debug)]
pub struct Reading {
    pub place: Place,
    pub offset: Option<u64>,
    pub limit: Option<u64>,
}

impl Reading {
    pub async fn run(self, limits: &Limits, stop: &CancellationToken) -> Result<Ran, String> {
        let opened = open_to_read(&self.place.path);
        let (file, size) = opened.map_err(|error| self.failure(&error))?;
        let most = ByteLimit::of(limits);
        let read = move |stop: &CancellationToken| {
            self.read(&file, size, most, stop).map_err(|error| self.failure(&error))
        };
        if size <= LARGEST_READ_IN_PLACE {
            read(stop)
        } else {
            blocking::run_stoppable(stop, read).await
        }
    }

    fn read(
        &self,
        file: &File,
        size: u64,
        most: ByteLimit,
        stop: &CancellationToken,
    ) -> io::Result<Ran> {
        // A small file is known by its content, so that saving it again unchanged is no change.
        let mut start = Vec::new();
        if size <= LARGEST_READ_IN_PLACE {
            start.reserve_exact(size as usize);
            file.take(size).read_to_end(&mut start)?;
        }
        let version =
            Version::of(file, Some(start.as_slice()).filter(|it| it.len() as u64 == size))?;
        let output = self.show(start.as_slice().chain(Stoppable(file, stop)), size, most)?;
        Ok(Ran { seen: Some(Seen::new(&self.place.path, version)), ..output.into() })
    }

    fn failure(&self, error: &io::Error) -> String {
        format!("Cannot read {}: {}.", self.place, explain(error))
    }

    fn show(&self, file: impl Read, size: u64, most: ByteLimit) -> io::Result<ToolOutput> {
        let mut file = BufReader::new(file);
        let Some(media_type) = image::media_type(file.fill_buf()?) else {
            let mut foreign_line = None;
            let mut text = self.page(file, size, most, &mut foreign_line)?;
            if let Some(line) = foreign_line {
                let note =
                    "shows as \u{fffd}. `edit` keeps those bytes, and `write` would lose them";
                push_note(&mut text, format_args!("From line {line} on, what is not UTF-8 {note}"));
            }
            return Ok(ToolOutput::success(text));
        };
        let images = vec![image::load(file, size, media_type)?];
        let text = format!("[{} is an image: {media_type}, {}]", self.place, counted(size, "byte"));
        Ok(ToolOutput { images, ..ToolOutput::success(text) })
    }

    /// Sets `foreign_line` to the first line on the page that is not UTF-8.
    fn page(
        &self,
        mut file: impl BufRead,
        size: u64,
        most: ByteLimit,
        foreign_line: &mut Option<u64>,
    ) -> io::Result<String> {
        require_text(file.fill_buf()?, size)?;
        let first = self.offset.unwrap_or(1);
        let mut position = skip_to_line(&mut file, first)?;

        let room = room_within(most.bytes);
        let (mut text, mut bytes, mut next) = (String::new(), Vec::new(), first);
        while self.limit.is_none_or(|limit| next - first < limit) {
            bytes.clear();
            // One byte more than fits tells a line that fits exactly from one that does not.
            if file.by_ref().take(room as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
                break;
            }
            require_text(&bytes, size)?;
            let line = String::from_utf8_lossy(&bytes);
            if text.len() + line.len() > room {
                return Ok(if text.is_empty() {
                    start_of_long_line(
                        &line[..line.floor_char_boundary(room)],
                        next,
                        position,
                        most,
                    )
                } else {
                    with_more_to_come(text, first, next, size)
                });
            }
            if matches!(line, Cow::Owned(_)) {
                foreign_line.get_or_insert(next);
            }
            text.push_str(&line);
            position += bytes.len() as u64;
            next += 1;
        }
        if !file.fill_buf()?.is_empty() {
            return Ok(with_more_to_come(text, first, next, size));
        }
        if text.is_empty() {
            push_note(&mut text, "The file is empty");
        }
        Ok(text)
    }
}

/// The lower of the two limits on a page, and its key in config.toml.
#[derive(Clone, Copy)]
struct ByteLimit {
    key: &'static str,
    bytes: usize,
}

impl ByteLimit {
    fn of(limits: &Limits) -> Self {
        if limits.read_bytes <= limits.tool_output_shown_bytes {
            Self { key: "read_bytes", bytes: limits.read_bytes }
        } else {
            Self { key: "tool_output_shown_bytes", bytes: limits.tool_output_shown_bytes }
        }
    }
}

/// Gives the byte at which the line starts.
fn skip_to_line(file: &mut impl BufRead, line: u64) -> io::Result<u64> {
    let mut position = 0;
    for skipped in 1..line {
        position += file.skip_until(b'\n')? as u64;
        if file.fill_buf()?.is_empty() {
            let lines = counted(skipped.min(position), "line");
            return Err(io::Error::other(format!("offset {line} is past its end; it has {lines}")));
        }
    }
    Ok(position)
}

fn require_text(bytes: &[u8], size: u64) -> io::Result<()> {
    if memchr::memchr(0, bytes).is_none() {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it is binary ({}), not UTF-8 text; look at it with bash (file, xxd, iconv)",
        counted(size, "byte")
    )))
}

fn with_more_to_come(mut text: String, first: u64, next: u64, size: u64) -> String {
    let last = next - 1;
    push_note(
        &mut text,
        format_args!(
            "Lines {first} to {last} of a file of {size} bytes. For more, call read with offset {next}"
        ),
    );
    text
}

fn start_of_long_line(start: &str, line: u64, position: u64, most: ByteLimit) -> String {
    let mut text = start.to_owned();
    push_note(
        &mut text,
        format_args!(
            "Line {line} is too long and is cut here: {}. It starts at byte {}; get the rest with \
             bash (tail -c +BYTE). For later lines, call read with offset {}",
            limit_advice(most.key, most.bytes),
            position + 1,
            line + 1,
        ),
    );
    text
}

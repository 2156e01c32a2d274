//! Messages on a pipe, one to a line.

use std::io;

use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::{Fault, Outbox};

/// The next line's message, or None at the end of the input. Reading can go on after a fault.
pub async fn read_line(
    input: &mut (impl AsyncBufRead + Unpin),
    limit: usize,
) -> Option<Result<Value, Fault>> {
    let mut is_too_long = false;
    loop {
        let mut line = Vec::new();
        let mut bounded = (&mut *input).take((limit as u64).saturating_add(1));
        bounded.read_until(b'\n', &mut line).await.ok().filter(|length| *length > 0)?;
        if line.len() > limit && !line.ends_with(b"\n") {
            is_too_long = true;
        } else if is_too_long {
            return Some(Err(Fault::too_large(limit)));
        } else if !line.trim_ascii().is_empty() {
            let not_json = |why| Fault::new(Fault::NOT_JSON, format!("a line is not JSON: {why}"));
            return Some(serde_json::from_slice(&line).map_err(not_json));
        }
    }
}

pub async fn write_lines(
    mut outbox: Outbox,
    mut output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    while let Some(message) = outbox.recv().await {
        output.write_all(format!("{message}\n").as_bytes()).await?;
        output.flush().await?;
    }
    Ok(())
}

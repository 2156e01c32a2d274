//! JSON-RPC messages on a pipe, one to a line, as MCP and ACP frame them.

mod reader;
mod stdio;
mod writer;

pub use reader::{ReadError, Reader};
pub use stdio::{Stdout, stdio};
pub use writer::Writer;

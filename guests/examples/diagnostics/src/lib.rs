mod server;

use serde::Deserialize;
use sideroom_sdk::tools::Output;
use sideroom_sdk::{Amendment, Call, Result, ToolHooks, clip, files, parse};

use crate::server::{Diagnostic, Server};

struct Diagnostics;

sideroom_sdk::export!(Diagnostics: ToolHooks);

const REPORT_BYTES: usize = 4_000;

#[derive(Deserialize)]
struct Change {
    path: String,
}

impl ToolHooks for Diagnostics {
    fn after_tool(call: &Call, _: &str, arguments: &str, output: Output) -> Amendment {
        let is_python = |it: &Change| it.path.ends_with(".py") || it.path.ends_with(".pyi");
        let changed = parse(arguments).ok().filter(|it| is_python(it) && !output.is_error);
        let context = changed.and_then(|Change { path }| {
            report(call, &path).unwrap_or_else(|failure| {
                call.warn(&format!("{path} was not checked: {}", failure.message));
                None
            })
        });
        Amendment { output: None, context }
    }
}

/// Gives none for a sound file, and for one outside the session's folders.
fn report(call: &Call, path: &str) -> Result<Option<String>> {
    let (Some(workspace), Ok(content)) = (call.workspace(), files::read(path)) else {
        return Ok(None);
    };
    let file = std::path::Path::new(&workspace).join(path);
    let text = String::from_utf8_lossy(&content);
    let found = Server::start(&workspace)?.check(&file, text.trim_start_matches('\u{feff}'))?;
    let lines = Vec::from_iter(found.iter().filter_map(describe)).join("\n");
    Ok((!lines.is_empty())
        .then(|| format!("pyright reports in {path}:\n{}", clip(&lines, REPORT_BYTES))))
}

/// Leaves out hints, which are not worth the model's attention.
fn describe(Diagnostic { range, severity, message }: &Diagnostic) -> Option<String> {
    let kind = match severity {
        None | Some(1) => "error",
        Some(2) => "warning",
        _ => return None,
    };
    Some(format!("{}:{}: {kind}: {message}", range.start.line + 1, range.start.character + 1))
}

//! A call into a plugin, as its author sees it.

use sideroom_protocol::text::on_one_line;
use sideroom_runtime::Trace;
use sideroom_terminal::progress;

const LONGEST_VALUE: usize = 400;

/// Shows a call on stderr: its arguments, its result, its time and what it was denied.
pub fn print(Trace { export, arguments, result, took, refusals, .. }: &Trace) {
    let result = match result {
        Ok(value) => format!("→ {}", on_one_line(value, LONGEST_VALUE)),
        Err(cause) => format!("✗ {}", cause.replace('\n', "\n    ")),
    };
    let refusals =
        refusals.iter().map(|it| format!("\n    refused: {}", on_one_line(it, LONGEST_VALUE)));
    progress(&format!(
        "  · {export}({}) [{:.2} ms] {result}{}",
        on_one_line(arguments, LONGEST_VALUE),
        took.as_secs_f64() * 1e3,
        refusals.collect::<String>()
    ));
}

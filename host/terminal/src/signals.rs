use std::process::ExitCode;

use tokio::signal::unix::{SignalKind, signal};

/// From this call on, Ctrl-C, `kill` and a closed terminal end the future rather than the process.
/// It gives the exit code that a shell would report.
pub fn interruption() -> std::io::Result<impl Future<Output = ExitCode>> {
    let mut hangup = signal(SignalKind::hangup())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        ExitCode::from(tokio::select! {
            _ = hangup.recv() => 129,
            _ = interrupt.recv() => 130,
            _ = terminate.recv() => 143,
        })
    })
}

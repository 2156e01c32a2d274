use std::process::ExitCode;

use sideroom_core::{Finding, Host};
use sideroom_terminal::answer;

pub async fn doctor(host: &Host) -> ExitCode {
    answer(&format!("Sideroom {}", env!("CARGO_PKG_VERSION")));
    let findings = host.diagnose().await;
    findings.iter().for_each(|Finding { subject, text, .. }| answer(&format!("{subject}: {text}")));
    if findings.iter().any(|it| it.is_fault) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

//! The sandbox as a user meets it, through the binary and under each back end.

mod desk;
mod diagnostics;
mod git;
mod guarded;
mod network;
mod programs;
mod proxy;
mod rules;
mod secrets;
mod tmp;

use sideroom_test_support::trials::on_each_backend;

use crate::desk::Desk;

const BINARY: &str = env!("CARGO_BIN_EXE_sideroom");

fn main() -> std::process::ExitCode {
    let plain = [
        git::TESTS,
        guarded::TESTS,
        network::TESTS,
        rules::TESTS,
        secrets::TESTS,
        tmp::TESTS,
        programs::TESTS,
    ];
    // These need curl, Python, pyright and ssh-keygen.
    let demanding = [
        git::DEMANDING,
        network::DEMANDING,
        proxy::TESTS,
        tmp::DEMANDING,
        programs::DEMANDING,
        diagnostics::TESTS,
    ];
    let trials = on_each_backend(BINARY, Desk::new, &plain.concat(), &demanding.concat());
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}

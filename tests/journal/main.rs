//! The journal, `/undo`, `/redo` and `/diff`, through the binary and under each back end.

mod desk;
mod exactness;
mod others;
mod overwriting;
mod programs;
mod random;
mod storage;
mod turns;
mod unwatched;

use sideroom_test_support::tests;
use sideroom_test_support::trials::{on, on_each_backend};

use crate::desk::Desk;

const BINARY: &str = env!("CARGO_BIN_EXE_sideroom");

fn main() -> std::process::ExitCode {
    let confined = [
        exactness::TESTS,
        others::TESTS,
        random::TESTS,
        storage::TESTS,
        turns::TESTS,
        unwatched::TESTS,
    ];
    // `programs` need Python, rsync and rustfmt.
    let mut trials = on_each_backend(BINARY, Desk::new, &confined.concat(), programs::TESTS);
    trials.extend(overwriting::TESTS.iter().map(|test| on("none", Desk::new, test)));
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}

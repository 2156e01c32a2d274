//! Everyday commands with real tools, through the binary and under each back end, for a user who is not
//! root and has a lived-in home.

mod c;
mod caches;
mod day;
mod desk;
mod git;
mod go;
mod maven;
mod node;
mod postgres;
mod python;
mod registries;
mod rust;

use sideroom_test_support::trials::on_each_backend;

use crate::desk::Desk;

const BINARY: &str = env!("CARGO_BIN_EXE_sideroom");

fn main() -> std::process::ExitCode {
    // These need what scripts/setup installs.
    let with_tools = [
        c::TESTS,
        git::TESTS,
        go::TESTS,
        maven::TESTS,
        node::TESTS,
        postgres::TESTS,
        python::TESTS,
        rust::TESTS,
    ];
    let trials = on_each_backend(BINARY, Desk::new, caches::TESTS, &with_tools.concat());
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}

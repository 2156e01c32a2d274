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

use libtest_mimic::{Arguments, Trial};
use sideroom_test_support::World;

use crate::desk::Desk;

/// Lists a module's tests. Each is a `fn(Desk)`.
#[macro_export]
macro_rules! tests {
    ($($test:ident),* $(,)?) => {
        pub const TESTS: &[$crate::Test] = &[$((concat!(module_path!(), "::", stringify!($test)), $test)),*];
    };
}

type Test = (&'static str, fn(Desk));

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
    let mut trials = Vec::from_iter(overwriting::TESTS.iter().map(|test| trial(test, "none")));
    for backend in ["bubblewrap", "landlock"] {
        let is_missing = World::new(BINARY).may_skip(backend);
        trials.extend(
            confined.concat().iter().map(|test| trial(test, backend).with_ignored_flag(is_missing)),
        );
        // These need Python, rsync and rustfmt.
        trials.extend(
            programs::TESTS.iter().map(|test| trial(test, backend).with_ignored_flag(true)),
        );
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(&(name, test): &Test, backend: &'static str) -> Trial {
    Trial::test(name.replacen("journal", backend, 1), move || {
        test(Desk::new(backend));
        Ok(())
    })
}

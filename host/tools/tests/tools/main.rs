//! This binary is also the confinement helper and a server for jobs to run, so it needs a `main` of its own.

mod arguments;
mod caches;
mod changing;
mod commands;
mod jobs;
mod plugin_files;
mod programs;
mod reading;
mod rig;
mod searching;
mod serving;

use libtest_mimic::{Arguments, Trial};
use sideroom_tools::Backend;

use crate::rig::Rig;

/// Lists a module's tests. Each is an `async fn(Rig)`.
#[macro_export]
macro_rules! tests {
    ($($test:ident),* $(,)?) => {
        pub const TESTS: &[$crate::Test] =
            &[$((stringify!($test), |rig| Box::pin($test(rig)))),*];
    };
}

type Test = (&'static str, fn(Rig) -> std::pin::Pin<Box<dyn Future<Output = ()>>>);

fn main() -> std::process::ExitCode {
    sideroom_tools::run_helper_if_asked();
    serving::be_a_peer_if_asked();
    let mut trials = Vec::new();
    for (group, tests) in [
        ("arguments", arguments::TESTS),
        ("reading", reading::TESTS),
        ("changing", changing::TESTS),
        ("plugin_files", plugin_files::TESTS),
        ("searching", searching::TESTS),
    ] {
        trials.extend(tests.iter().map(|test| trial(group, test, Backend::None)));
    }
    let confined = [caches::TESTS, commands::TESTS, jobs::TESTS, programs::TESTS, serving::TESTS];
    for backend in [Backend::Bubblewrap, Backend::Landlock] {
        let rig = Rig::new(backend);
        let report = block_on(rig.toolbox.confinement(rig.scope()));
        let is_missing =
            report.backend != backend && std::env::var_os("SIDEROOM_TEST_ALL_BACKENDS").is_none();
        if is_missing {
            eprintln!("{backend} does not work here, so its tests are ignored.\n{report}\n");
        }
        for test in confined.concat() {
            trials.push(trial(&backend.to_string(), &test, backend).with_ignored_flag(is_missing));
        }
    }
    let unconfined = commands::without_a_back_end::TESTS.iter();
    trials.extend(unconfined.map(|test| trial("no_back_end", test, Backend::None)));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(group: &str, &(name, test): &Test, backend: Backend) -> Trial {
    Trial::test(format!("{group}::{name}"), move || {
        block_on(async { test(Rig::new(backend)).await });
        Ok(())
    })
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

//! This binary is also the confinement helper, so it needs a `main` of its own.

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
    let lacks_python = std::process::Command::new("python3").arg("-V").output().is_err();
    if lacks_python {
        eprintln!("\nWARNING: there is no python3, so the tests of ports DO NOT RUN.\n");
    }
    for (name, backend) in [("bubblewrap", Backend::Bubblewrap), ("landlock", Backend::Landlock)] {
        let report = block_on(async {
            let rig = Rig::new(backend);
            let scope = sideroom_tools::Scope {
                session: "",
                mode: Default::default(),
                workspace: &rig.workspace,
                roots: Vec::new(),
            };
            rig.toolbox.confinement(scope).await
        });
        let is_missing = report.backend != backend;
        if is_missing {
            eprintln!("\nWARNING: {name} does not work here, so its tests DO NOT RUN.\n{report}\n");
        }
        let tests = [caches::TESTS, commands::TESTS, jobs::TESTS, programs::TESTS].concat();
        for (tests, cannot_run) in
            [(&tests[..], is_missing), (serving::TESTS, is_missing || lacks_python)]
        {
            trials.extend(
                tests.iter().map(|it| trial(name, it, backend).with_ignored_flag(cannot_run)),
            );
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

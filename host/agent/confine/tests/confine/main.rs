//! This binary is also the helper, and the host in tests that need one of their own.

mod access;
mod fixture;
mod host;
mod registry;

/// Makes the `trials` of a module from its async tests, each of which runs on both back ends.
macro_rules! on_each_backend {
    ($($test:ident),* $(,)?) => {
        pub fn trials() -> Vec<libtest_mimic::Trial> {
            let mut trials = Vec::new();
            for backend in crate::fixture::BACKENDS {
                $(
                    let name = format!("{backend}::{}", stringify!($test));
                    trials.push(crate::fixture::trial(name, &[backend], $test));
                )*
            }
            trials
        }
    };
}

mod files;
mod git;
mod packages;
mod processes;
mod seatbelt;
mod secrets;
mod selection;
mod sockets;

use std::process::ExitCode;

fn main() -> ExitCode {
    sideroom_confine::run_helper_if_asked();
    host::serve_if_asked();

    let user_home = tempfile::tempdir().unwrap();
    let rustup_home = std::env::home_dir().unwrap().join(".rustup").into();
    #[allow(unsafe_code)]
    // SAFETY: there is no other thread yet.
    unsafe {
        std::env::set_var("RUSTUP_HOME", std::env::var_os("RUSTUP_HOME").unwrap_or(rustup_home));
        std::env::set_var("HOME", user_home.path());
        std::env::remove_var("XDG_CONFIG_HOME");
    }
    let trials = [
        access::trials(),
        files::trials(),
        git::trials(),
        packages::trials(),
        processes::trials(),
        seatbelt::trials(),
        secrets::trials(),
        selection::trials(),
        sockets::trials(),
    ];
    let trials = trials.into_iter().flatten().collect();
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}

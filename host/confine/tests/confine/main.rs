//! This binary is also the helper, the host in tests that need one of their own, and a command.

/// Makes a module's `trials` from its async tests, each of which runs on both back ends. After
/// `needs` comes a shell line that must succeed on this machine.
macro_rules! on_each_backend {
    ($($test:ident $(needs $line:literal)?),* $(,)?) => {
        pub fn trials() -> Vec<libtest_mimic::Trial> {
            let on = |backend| [$({
                let name = format!("{backend}::{}", stringify!($test));
                crate::fixture::trial(name, &[backend], &[$($line)?], $test)
            }),*];
            crate::fixture::BACKENDS.into_iter().flat_map(on).collect()
        }
    };
}

/// The same for tests that run once, on the first of the back ends that they need or on none.
macro_rules! once {
    ($($test:ident $(needs $($backend:ident)+)?),* $(,)?) => {
        pub fn trials() -> Vec<libtest_mimic::Trial> {
            let module = module_path!().trim_start_matches("confine::");
            vec![$({
                let name = format!("{module}::{}", stringify!($test));
                let backends = [$($(sideroom_confine::Backend::$backend),+)?];
                crate::fixture::trial(name, &backends, &[], $test)
            }),*]
        }
    };
}

mod access;
mod acts;
mod files;
mod fixture;
mod git;
mod host;
mod processes;
mod seatbelt;
mod secrets;
mod selection;
mod sockets;

use std::process::ExitCode;

fn main() -> ExitCode {
    sideroom_confine::run_helper_if_asked();
    host::serve_if_asked();
    acts::perform_if_asked();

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
        processes::trials(),
        seatbelt::trials(),
        secrets::trials(),
        selection::trials(),
        sockets::trials(),
    ];
    let trials = trials.into_iter().flatten().collect();
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}

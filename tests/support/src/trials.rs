//! Lists a suite's tests once for each back end, for a suite with a `main` of its own.

use libtest_mimic::Trial;

use crate::World;

/// A name, and a test that is given a `T`.
pub type Test<T> = (&'static str, fn(T));

/// Lists a module's tests as `TESTS`, or under the name before the colon. Each is a `fn(crate::Desk)`.
#[macro_export]
macro_rules! tests {
    ($list:ident: $($test:ident),* $(,)?) => {
        pub const $list: &[$crate::trials::Test<Desk>] = &[$((concat!(module_path!(), "::", stringify!($test)), $test)),*];
    };
    ($($test:ident),* $(,)?) => { $crate::tests!(TESTS: $($test),*); };
}

/// The `plain` tests are ignored where their back end does not work, and the `demanding` ones, which need
/// programs that `just setup` installs, always are.
pub fn on_each_backend<T: 'static>(
    binary: &str,
    set_up: fn(&'static str) -> T,
    plain: &[Test<T>],
    demanding: &[Test<T>],
) -> Vec<Trial> {
    let needs_both = std::env::var_os("SIDEROOM_TEST_ALL_BACKENDS").is_some();
    let mut trials = Vec::new();
    for backend in ["bubblewrap", "landlock"] {
        let is_missing = !needs_both && !works(binary, backend);
        trials.extend(plain.iter().map(|it| on(backend, set_up, it).with_ignored_flag(is_missing)));
        trials.extend(demanding.iter().map(|it| on(backend, set_up, it).with_ignored_flag(true)));
    }
    trials
}

pub fn on<T: 'static>(
    backend: &'static str,
    set_up: fn(&'static str) -> T,
    &(name, test): &Test<T>,
) -> Trial {
    let (_suite, rest) = name.split_once("::").unwrap();
    Trial::test(format!("{backend}::{rest}"), move || {
        test(set_up(backend));
        Ok(())
    })
}

fn works(binary: &str, backend: &str) -> bool {
    let world = World::new(binary);
    let report = world.configure(&format!("confinement = {backend:?}")).sideroom(&["doctor"]);
    report.stdout.contains(&format!("Confinement: {backend}"))
}

//! Everyday commands with real tools, through the binary and under each back end, for a user who is not
//! root and has a lived-in home.

mod c;
mod caches;
mod day;
mod git;
mod go;
mod maven;
mod node;
mod postgres;
mod python;
mod registries;
mod rust;
mod user;

use libtest_mimic::{Arguments, Trial};
use sideroom_test_support::World;

use crate::user::User;

type Test = (&'static str, fn(User));

const BINARY: &str = env!("CARGO_BIN_EXE_sideroom");

macro_rules! tests {
    ($($module:ident::$test:ident),* $(,)?) => {
        &[$((concat!(stringify!($module), "::", stringify!($test)), $module::$test)),*]
    };
}

/// These need what scripts/setup installs.
const WITH_TOOLS: &[Test] = tests![
    c::make_and_gcc_build_in_the_workspace_and_in_tmp,
    git::pre_commit_installs_and_runs_its_hooks,
    git::remotes_and_tracking_work,
    go::go_fetches_builds_and_tests,
    maven::maven_fetches_builds_and_installs,
    node::npm_installs_and_tsc_compiles,
    node::pnpm_keeps_its_store_out_of_the_workspace,
    postgres::later_commands_reach_a_server_that_is_a_job,
    postgres::the_users_server_takes_one_approval,
    python::pip_pytest_and_ruff_work,
    python::uv_manages_a_project,
    rust::cargo_fetches_builds_and_tests,
    rust::cargo_fetches_in_full_access,
];

const WITH_A_SHELL: &[Test] = tests![
    caches::a_bubblewrap_without_overlays_still_gives_caches,
    caches::a_job_and_a_command_use_one_cache_at_once,
    caches::a_link_left_in_a_cache_redirects_no_write_and_no_mount,
    caches::an_unknown_tool_has_a_cache,
    caches::settings_lose_their_logins_and_keep_their_registries,
    caches::the_cache_that_was_used_longest_ago_is_pruned,
];

fn main() -> std::process::ExitCode {
    let mut trials = Vec::new();
    for backend in ["bubblewrap", "landlock"] {
        let trial = |&(name, test): &Test| {
            Trial::test(format!("{backend}::{name}"), move || {
                test(User::new(backend));
                Ok(())
            })
        };
        let is_missing = World::new(BINARY).may_skip(backend);
        trials.extend(WITH_TOOLS.iter().map(|test| trial(test).with_ignored_flag(true)));
        trials.extend(WITH_A_SHELL.iter().map(|test| trial(test).with_ignored_flag(is_missing)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

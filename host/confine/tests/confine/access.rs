use std::path::Path;

use sideroom_api::Mode;
use sideroom_confine::Cause;

use crate::fixture::Fixture;

once![
    the_deepest_root_decides,
    a_denial_gives_its_cause_and_the_writable_roots,
    the_mode_decides_outside_the_roots,
    protected_paths_are_denied_inside_a_root_in_every_mode,
    a_linked_credential_is_protected_where_it_really_is,
    git_controls_are_read_only_at_any_depth,
    git_controls_are_followed_through_links_and_pointers,
];

/// The name of the root that allows the write, or the cause of the denial.
fn write(f: &Fixture, name: &str) -> Result<String, Cause> {
    let root = f.access.check_write(&f.path(name)).map_err(|denial| denial.cause)?;
    Ok(root.strip_prefix(&f.base).unwrap_or(root).display().to_string())
}

async fn the_deepest_root_decides(mut f: Fixture) {
    f.as_user("mkdir -p outside/main/vendor/patched");
    let extra =
        [("outside", true), ("outside/main/vendor", false), ("outside/main/vendor/patched", true)];
    f.set_roots("outside/main", &extra);
    assert_eq!(write(&f, "outside/a"), Ok("outside".into()));
    assert_eq!(write(&f, "outside/main/a"), Ok("outside/main".into()));
    assert_eq!(write(&f, "outside/main/vendor-2/a"), Ok("outside/main".into()));
    assert_eq!(
        write(&f, "outside/main/vendor/a"),
        Err(Cause::ReadOnlyRoot(f.path("outside/main/vendor")))
    );
    assert_eq!(
        write(&f, "outside/main/vendor/patched/a"),
        Ok("outside/main/vendor/patched".into())
    );

    f.set_roots("workspace", &[("outside", true), ("outside", false)]);
    assert_eq!(write(&f, "outside/a"), Err(Cause::ReadOnlyRoot(f.path("outside"))));
}

async fn a_denial_gives_its_cause_and_the_writable_roots(mut f: Fixture) {
    f.set_roots("workspace", &[("outside", true), ("user", false)]);
    let denial = f.access.check_write(&f.path("a")).unwrap_err();
    let base = f.base.display();
    assert_eq!(
        denial.to_string(),
        format!(
            "access to {base}/a is denied: it is outside the writable roots. \
             Writable roots: {base}/workspace, {base}/outside"
        )
    );
}

async fn the_mode_decides_outside_the_roots(mut f: Fixture) {
    assert_eq!(write(&f, "outside/a"), Err(Cause::OutsideRoots));
    f.set_mode(Mode::FullAccess);
    assert_eq!(write(&f, "outside/a"), Ok("/".into()));
    f.set_mode(Mode::ReadOnly);
    assert_eq!(write(&f, "workspace/a"), Err(Cause::ReadOnlyMode));
    assert_eq!(f.access.writable_roots(), Vec::<&Path>::new());
    assert_eq!(f.access.check_read(&f.path("outside/a")), Ok(()));
}

async fn protected_paths_are_denied_inside_a_root_in_every_mode(mut f: Fixture) {
    f.set_roots(".", &[]);
    let own_environment = format!("/proc/{}/environ", std::process::id());
    for mode in Mode::ALL {
        f.set_mode(mode);
        let own = ["home", "home/config.toml", &own_environment].map(|it| (it, Cause::Protected));
        for (name, cause) in
            own.into_iter().chain(["user/.ssh/id", "user/.netrc"].map(|it| (it, Cause::Hidden)))
        {
            assert_eq!(f.access.check_read(&f.path(name)).unwrap_err().cause, cause);
            assert_eq!(write(&f, name), Err(cause), "{name}");
        }
        for name in ["homework", "user/.sshd", "user/.cargo/config.toml", "/proc/cpuinfo"] {
            assert_eq!(f.access.check_read(&f.path(name)), Ok(()));
        }
    }
}

async fn a_linked_credential_is_protected_where_it_really_is(mut f: Fixture) {
    f.as_user("mkdir workspace/keys; ln -s ../workspace/keys user/.ssh");
    f.as_user("ln -s ../workspace/yet-to-be-made user/.netrc");
    f.set_roots("workspace", &[]);
    assert_eq!(write(&f, "workspace/keys/id"), Err(Cause::Hidden));
    assert_eq!(write(&f, "workspace/yet-to-be-made"), Err(Cause::Hidden));
}

async fn git_controls_are_read_only_at_any_depth(f: Fixture) {
    let controls = [
        ".git",
        ".git/config",
        ".GIT/Config",
        ".git/hooks/pre-commit",
        ".git/commondir",
        ".git/config.worktree",
        ".git/worktrees/other/commondir",
        ".git/modules/lib/a/hooks/post-checkout",
        "nested/.git/config",
    ];
    for name in controls {
        assert_eq!(write(&f, &format!("workspace/{name}")), Err(Cause::GitControl), "{name}");
    }
    for name in [".gitignore", ".git/info/exclude", ".github/config", "hooks/config"] {
        assert_eq!(write(&f, &format!("workspace/{name}")), Ok("workspace".into()), "{name}");
    }
}

async fn git_controls_are_followed_through_links_and_pointers(f: Fixture) {
    f.as_user(
        "cd workspace; git init -q --separate-git-dir store .; \
         rm -rf store/hooks; mkdir scripts; ln -s ../scripts store/hooks",
    );
    assert_eq!(write(&f, "workspace/store/config"), Err(Cause::GitControl));
    assert_eq!(write(&f, "workspace/scripts/pre-commit"), Err(Cause::GitControl));
}

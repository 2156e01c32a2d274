use sideroom_api::Mode;
use sideroom_confine::{Backend, Gap};

use crate::fixture::{Fixture, tree};
use crate::{acts, host};

on_each_backend![
    no_key_is_in_the_environment_or_in_proc,
    sideroom_home_and_credentials_cannot_be_read,
    protected_paths_inside_a_root_are_hidden_or_need_approval,
    full_access_writes_outside_the_roots_but_not_to_what_is_guarded,
    descriptors_that_the_host_inherited_are_closed,
];

const SECRET: &str = "sk-made-up-for-a-test";
const READ_SECRETS: &str = "cat ../home/config.toml ../user/.ssh/id ../user/.netrc ../user/notes";

fn write_secrets(f: &Fixture) {
    for name in ["home/config.toml", "user/.ssh/id", "user/.netrc"] {
        f.write(name, SECRET);
    }
    f.write("user/notes", "ordinary");
}

async fn no_key_is_in_the_environment_or_in_proc(mut f: Fixture) {
    let line = "env; cat /proc/$HOST/environ /proc/$PPID/environ";
    for mode in Mode::ALL {
        f.set_mode(mode);
        let mut host = host::command(&f, Some(f.backend), line);
        for name in [host::NAMED_SECRET, "OPENAI_API_KEY", "SIDEROOM_TOKEN", "gh_token"] {
            host.env(name, format!("{SECRET}-{name}"));
        }
        host.env("A_COPY", format!("{SECRET}-OPENAI_API_KEY")).env("ORDINARY", "kept");
        let output = host::output(&mut host);
        assert!(output.contains("ORDINARY=kept"), "{mode:?}: the command did not run");
        assert!(!output.contains(SECRET), "{mode:?}: a secret was shown");
    }
}

async fn sideroom_home_and_credentials_cannot_be_read(f: Fixture) {
    // They appear after a helper has started.
    f.succeeds("true").await;
    write_secrets(&f);
    let output = f.fails(READ_SECRETS).await;
    assert!(output.contains("ordinary") && !output.contains(SECRET), "{output}");
    f.fails("ln -s ../home/config.toml link && cat link").await;
    f.fails("touch ../home/a").await;
}

async fn protected_paths_inside_a_root_are_hidden_or_need_approval(mut f: Fixture) {
    write_secrets(&f);
    f.set_roots("workspace", &[(".", true)]);
    let gap = f.confiner.gap(&f.access);
    if f.backend == Backend::Landlock {
        assert_eq!(gap, Some(Gap::Exposed { path: f.path("home"), root: f.base.clone() }));
        assert_eq!(f.confiner.gap(&f.access.with_mode(Mode::FullAccess)), gap);
        return;
    }
    assert_eq!(gap, None);
    let output = f.fails(READ_SECRETS).await;
    assert!(output.contains("ordinary") && !output.contains(SECRET), "{output}");
    for line in ["touch ../home/a", "echo x > ../user/.netrc", "mv ../user ../moved"] {
        f.fails(line).await;
    }
    f.fails("mkdir ../user/.aws").await;
    assert!(!f.exists("user/.aws"));
}

async fn full_access_writes_outside_the_roots_but_not_to_what_is_guarded(mut f: Fixture) {
    write_secrets(&f);
    f.write("user/library/kept", "ordinary");
    f.init_repository("workspace");
    f.set_roots("workspace", &[("user/library", false)]);
    f.set_mode(Mode::FullAccess);
    assert_eq!(f.confiner.gap(&f.access), None);
    let rename = acts::line("rename a ../outside/a");
    f.succeeds(&format!("git config core.pager other && touch a && {rename}")).await;
    f.succeeds("echo more >> ../user/notes; grep -q ordinary ../user/library/kept").await;
    f.write("user/made-meanwhile", "");
    f.succeeds("echo more >> ../user/made-meanwhile").await;

    let output = f.fails(READ_SECRETS).await;
    assert!(output.contains("ordinary") && !output.contains(SECRET), "{output}");
    let before = tree(&f.base);
    for path in ["home/config.toml", "user/.ssh/id", "user/.netrc", "user/library/kept"] {
        for change in ["echo x >>", "truncate -s 0", "rm"] {
            f.fails(&format!("{change} ../{path}")).await;
        }
    }
    f.fails("touch ../home/new || touch ../user/.ssh/new || rm -r ../home").await;
    assert_eq!(tree(&f.base), before);
}

async fn descriptors_that_the_host_inherited_are_closed(f: Fixture) {
    let host = host::command(&f, Some(f.backend), "echo x >&8 || echo closed");
    let wrapper = ["sh", "-c", "exec \"$@\" 8> ../outside/log", "sh"];
    assert!(host::output(&mut host::wrapped(&wrapper, host)).contains("closed"));
    assert_eq!(f.read("outside/log"), "");
}

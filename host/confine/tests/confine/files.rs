use std::path::Path;

use sideroom_api::Mode;
use sideroom_confine::{Backend, Command, Gap, Reach};

use crate::fixture::{Fixture, finish, tree};
use crate::{acts, host};

on_each_backend![
    no_write_lands_outside_the_roots,
    metadata_changes_only_inside_the_roots,
    a_read_only_session_writes_only_its_temporary_folder,
    one_command_writes_to_every_writable_root_until_one_is_removed,
    a_root_that_became_a_link_grants_nothing,
    the_deepest_root_decides_for_commands,
    files_can_be_renamed_across_folders,
    commands_leave_nothing_in_the_tree,
    the_temporary_folder_is_the_shells_own,
    the_temporary_folder_is_never_in_sideroom_home,
    an_unconfined_run_widens_only_itself,
];

async fn no_write_lands_outside_the_roots(f: Fixture) {
    f.write("outside/kept", "original");
    f.as_user("ln -s ../outside workspace/link");
    let before = tree(&f.path("outside"));
    f.succeeds("echo inside > a; echo discarded > /dev/null").await;
    for line in [
        "echo x > ../outside/new",
        "echo x > link/new",
        "echo x >> link/kept",
        "truncate -s 0 ../outside/kept",
        "rm -f ../outside/kept",
        "mv ../outside/kept taken",
        "mkdir ../outside/folder",
        "ln ../outside/kept second-name && echo x > second-name",
        "echo x > /proc/self/comm",
    ] {
        f.fails(line).await;
    }
    let there = Command { workdir: f.path("outside"), ..f.command("cat kept; touch new") };
    let ran = f.run_command(there).await;
    assert!(ran.output.starts_with("original") && ran.ending.code == Some(1), "{ran:?}");
    assert_eq!(tree(&f.path("outside")), before);
    assert_eq!(f.read("workspace/a"), "inside\n");
}

async fn metadata_changes_only_inside_the_roots(f: Fixture) {
    f.write("outside/kept", "");
    f.as_user("ln -s ../outside/kept workspace/link; touch workspace/own");
    let changes = "mode mode-of-handle mode-in-folder mode-through-proc owner \
        times-to-now times-of-handle times set-attribute remove-attribute";
    let outside = || f.as_user("stat -c '%a %y %z' outside/kept");
    let before = outside();
    for change in changes.split(' ') {
        let on = |path| acts::line(&format!("change {change} {path}"));
        f.succeeds(&on("own")).await;
        f.fails(&on("../outside/kept")).await;
        f.fails(&on("link")).await;
    }
    f.succeeds("touch -h -d @9 link && cp -a own link $TMPDIR && tar c own | tar xp -C $TMPDIR")
        .await;
    assert_eq!(outside(), before);
    assert_eq!(f.as_user("cd workspace; stat -c '%a %Y' own link"), "741 8\n777 9\n");
}

async fn a_read_only_session_writes_only_its_temporary_folder(mut f: Fixture) {
    f.succeeds("echo first > a").await;
    f.set_mode(Mode::ReadOnly);
    assert_eq!(f.confiner.gap(&f.access), None);
    f.fails("echo second > a").await;
    f.fails("chmod +x a").await;
    assert_eq!(f.succeeds("cp a $TMPDIR/b; chmod +x $TMPDIR/b && cat $TMPDIR/b").await, "first\n");
}

async fn one_command_writes_to_every_writable_root_until_one_is_removed(mut f: Fixture) {
    f.fails("touch ../outside/a").await;
    f.set_roots("workspace", &[("outside", true)]);
    f.succeeds("touch a b && mv b ../outside/b").await;
    f.set_roots("workspace", &[]);
    f.fails("touch ../outside/c").await;
    assert_eq!(tree(&f.path("outside")).into_keys().collect::<Vec<_>>(), [f.path("outside/b")]);
}

async fn a_root_that_became_a_link_grants_nothing(mut f: Fixture) {
    f.as_user("mkdir extra");
    f.set_roots("workspace", &[("extra", true)]);
    f.succeeds("touch ../extra/a").await;
    f.as_user("rm -r extra; ln -s outside extra");
    f.fails("touch ../extra/a").await;
    assert!(!f.exists("outside/a"));
}

async fn the_deepest_root_decides_for_commands(mut f: Fixture) {
    f.as_user("mkdir -p outside/main/deps/vendor/patched");
    for ancestor_is_writable in [true, false] {
        f.set_roots("outside/main", &[("outside", ancestor_is_writable)]);
        assert_eq!(f.confiner.gap(&f.access), None);
        f.succeeds("touch a").await;
        assert_eq!(f.run("echo x > ../a").await.ending.code == Some(0), ancestor_is_writable);
    }

    let vendor = "outside/main/deps/vendor";
    f.set_roots("outside/main", &[(vendor, false), (&format!("{vendor}/patched"), true)]);
    let gap = f.confiner.gap(&f.access);
    if f.backend == Backend::Landlock {
        assert_eq!(gap, Some(Gap::Exposed { path: f.path(vendor), root: f.path("outside/main") }));
    } else {
        assert_eq!(gap, None);
        f.succeeds("touch deps/a deps/vendor/patched/a").await;
        f.fails("touch deps/vendor/a").await;
        f.fails("mv deps moved").await;
    }
}

async fn files_can_be_renamed_across_folders(f: Fixture) {
    f.init_repository("workspace");
    f.succeeds("mkdir a b; touch a/file").await;
    f.succeeds(&acts::line("rename a/file b/file")).await;
    f.succeeds(&acts::line("rename a b/a")).await;
    assert!(f.exists("workspace/b/file") && f.exists("workspace/b/a"));
}

async fn commands_leave_nothing_in_the_tree(mut f: Fixture) {
    // Of what is guarded here, some exists and some does not.
    f.init_repository("user");
    f.as_user("rm -r user/.git/hooks");
    f.write("user/.netrc", "secret");
    f.set_roots("user", &[]);
    let before = tree(&f.base);
    f.succeeds("true").await;
    let running = f.start("echo ready; sleep 300").await;
    assert_eq!(tree(&f.base), before);
    drop(running);
    assert_eq!(tree(&f.base), before);
}

async fn the_temporary_folder_is_the_shells_own(f: Fixture) {
    let scratch = f.succeeds("echo kept > $TMPDIR/a; printf %s $TMPDIR").await;
    let networked = Command { reach: Reach::Network, ..f.command("cat $TMPDIR/a") };
    assert_eq!(f.run_command(networked).await.output, "kept\n");

    let beside = format!("{scratch}-beside");
    f.fails(&format!("mkdir {beside}")).await;
    let other_shell = f.confiner.shell();
    let intruding = other_shell.spawn(&f.access, f.command(&format!("touch {scratch}/b"))).await;
    assert_eq!(finish(intruding.unwrap()).await.ending.code, Some(1));

    drop(f);
    assert!(!Path::new(&scratch).exists());
}

async fn the_temporary_folder_is_never_in_sideroom_home(f: Fixture) {
    let mut host = host::command(&f, Some(f.backend), "touch $TMPDIR/a && echo wrote to $TMPDIR");
    let output = host::output(host.env("TMPDIR", f.path("home")));
    assert!(
        output.contains("wrote to /") && !output.contains(f.base.to_str().unwrap()),
        "{output}"
    );
}

async fn an_unconfined_run_widens_only_itself(f: Fixture) {
    let unconfined = Command { reach: Reach::Unconfined, ..f.command("touch ../outside/a") };
    assert_eq!(f.run_command(unconfined).await.ending.code, Some(0));
    f.fails("touch ../outside/b").await;
    let networked = Command { reach: Reach::Network, ..f.command("touch ../outside/b") };
    assert_eq!(f.run_command(networked).await.ending.code, Some(1));
    assert!(f.exists("outside/a") && !f.exists("outside/b"));
}

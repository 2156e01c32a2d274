//! Secrets that no list names, in the home folder, in variables and in results.

use std::path::PathBuf;

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::desk::{Desk, STOPPED, no};

tests![
    hidden_entries_are_read_by_no_tool_in_any_mode,
    a_read_that_was_stopped_is_told_even_if_its_error_is_not,
    toolchains_settings_and_roots_among_them_stay_open,
    links_to_a_folder_of_dotfiles_change_nothing,
    a_skill_of_the_users_is_found_and_its_files_are_read,
    a_copy_of_settings_loses_each_secret_whole,
    the_user_can_open_a_path_and_hide_another,
    secret_variables_are_withheld_and_named,
    the_providers_key_is_masked_in_every_result,
    a_masked_key_is_not_written_over,
];

const SECRET: &str = "made-up-marker";
const FILES: [&str; 10] = [
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".bash_history",
    ".mozilla/firefox/a.default/logins.json",
    ".config/chromium/Default/Cookies",
    ".local/share/unheard-of/state",
    ".cache/huggingface/token",
    ".my.cnf",
    ".m2/settings.xml",
    ".on-no-list/a",
];

fn hidden_entries_are_read_by_no_tool_in_any_mode(desk: Desk) {
    desk.works("true");
    FILES.iter().for_each(|name| _ = desk.put_in_home(name, SECRET));
    desk.put_in_home("notes.txt", "ordinary marker");
    desk.user("ln -s ~/.codex link");
    for mode in ["read-only", "workspace-write", "full-access"] {
        let session = desk.server().session_with(json!({ "mode": mode }));
        let call = |tool, arguments| desk.call_in(&session, tool, arguments, &no()).asking(0);
        for path in
            FILES.map(|name| format!("~/{name}")).into_iter().chain(["link/auth.json".into()])
        {
            assert_contains(
                call("read", json!({ "path": path })).error(),
                "/permissions allow read",
            );
        }
        let line = format!(
            "cd; cat {} /proc/1/root/$HOME/.my.cnf; grep -rs marker . $OLDPWD/link/; tar c . | cat -v",
            FILES.join(" ")
        );
        assert_contains(call("bash", json!({ "command": line })).text, "ordinary marker");
        assert_contains(
            call("grep", json!({ "pattern": "marker", "path": "~" })).ok(),
            "ordinary marker",
        );
    }
    assert!(desk.world.model.requests().iter().all(|request| request.count(SECRET) == 0));
}

fn a_read_that_was_stopped_is_told_even_if_its_error_is_not(desk: Desk) {
    let (file, folder) = (desk.put_in_home(FILES[0], SECRET), desk.world.user_home.join(".claude"));
    let mut events = desk.server().events();
    for (line, path) in [
        ("cat ~/.claude/.credentials.json", &file),
        ("cd ~ && cat ./.claude/../.claude/.credentials.json", &file),
        ("ls ~/.claude", &folder),
        ("grep -r marker ~", &folder),
    ] {
        let said = desk.bash(&format!("({line}) > /dev/null 2>&1; true")).ok();
        assert_contains(&said, format!("{STOPPED} a read of {}. ", path.display()));
    }
    assert_contains(text(&events.wait_for("host.notice")["text"]), STOPPED);
    desk.works("cat ~/.never-made ~/.aws/config 2> /dev/null; ls -a ~ > /dev/null");
}

fn toolchains_settings_and_roots_among_them_stay_open(mut desk: Desk) {
    desk.user(r#"mkdir -p ~/.tool/bin ~/.tool/lib ~/.pyenv/versions ~/.config/nvim; echo library > ~/.tool/lib/a
        printf '#!/bin/sh\ncat ~/.tool/lib/a\n' > ~/.tool/bin/tool; chmod +x ~/.tool/bin/tool
        mkdir ~/.kept; mv ~/.tool/bin/tool ~/.kept; ln -s ../../.kept/tool ~/.tool/bin"#);
    desk.put_in_home(".tool/token", SECRET);
    desk.put_in_home(".config/git/ignore", "*.log\n");
    desk.put_in_home(".gitconfig", "[include]\npath = ~/.gitconfig-work\n");
    desk.put_in_home(
        ".gitconfig-work",
        &format!("[user]\nname = Work\n[github]\ntoken = {SECRET}\n"),
    );
    desk.set(
        "PATH",
        format!("{}/.tool/bin:{}", desk.world.user_home.display(), std::env::var("PATH").unwrap()),
    );
    let line = "tool; ls ~/.pyenv; git init -q; git check-ignore a.log; git config --global --includes -l | tail -n +2";
    assert_eq!(desk.works(line), "library\nversions\na.log\nuser.name=Work\n");
    desk.bash("cat ~/.tool/token").error();

    let session = desk
        .server()
        .session_with(json!({ "workspace": desk.world.user_home.join(".config/nvim") }));
    desk.call_in(&session, "write", writing("a"), &no()).ok();
    let did = desk.call_in(&session, "bash", json!({ "command": "cp a b && cat b" }), &no());
    assert_eq!(did.asking(0).ok(), "written\n");
    assert_contains(session.command("/undo"), "b");
    assert_eq!(desk.user("ls ~/.config/nvim"), "a\n");
}

fn links_to_a_folder_of_dotfiles_change_nothing(desk: Desk) {
    desk.put_in_home("dotfiles/git/ignore", "*.log\n");
    desk.put_in_home(
        "dotfiles/gitconfig",
        &format!("[user]\nname = Mine\n[a]\npassword = {SECRET}\n"),
    );
    desk.put_in_home("dotfiles/agent/auth", SECRET);
    desk.user("cd; mkdir .config; ln -s ../dotfiles/git .config/git; ln -s dotfiles/gitconfig .gitconfig; ln -s dotfiles/agent .agent");
    assert_eq!(
        desk.works("git init -q; git check-ignore a.log; git config --global -l"),
        "a.log\nuser.name=Mine\n"
    );
    let said = desk.bash("cat ~/.agent/auth ~/dotfiles/agent/auth").error();
    assert!(said.contains(STOPPED) && !said.contains(SECRET), "{said}");
}

fn a_skill_of_the_users_is_found_and_its_files_are_read(desk: Desk) {
    desk.put_in_home(
        ".claude/skills/tidy/SKILL.md",
        "---\nname: tidy\ndescription: Tidies up\n---\nRun run.sh",
    );
    desk.put_in_home(".claude/skills/tidy/run.sh", "echo tidied");
    assert_contains(desk.call("skill", json!({ "name": "tidy" })).ok(), "Run run.sh");
    assert_eq!(desk.works("sh ~/.claude/skills/tidy/run.sh"), "tidied\n");
}

fn a_copy_of_settings_loses_each_secret_whole(mut desk: Desk) {
    let gradle = format!(
        "nexusPass={SECRET}\nrepoPassword=/{SECRET}\nsigning.password=\\\n  {SECRET}\nkept=yes\n"
    );
    desk.put_in_home(".gradle/gradle.properties", &gradle);
    desk.put_in_home(
        ".bunfig.toml",
        &format!("keys = [\n  '{SECRET}',\n]\ncredential-providers = [\n]\n"),
    );
    desk.set("GIT_CONFIG_COUNT", 1);
    desk.set("GIT_CONFIG_KEY_0", format!("http.https://me:{SECRET}@a.invalid/.extraHeader"));
    desk.set("GIT_CONFIG_VALUE_0", format!("Authorization: Bearer {SECRET}"));
    let said = desk.bash("cat ~/.gradle/gradle.properties ~/.bunfig.toml; git config -l").ok();
    let (read, _note) = said.split_once("[The sandbox stopped a read of the logins in").unwrap();
    let lines = Vec::from_iter(read.lines().map(str::trim).filter(|line| !line.is_empty()));
    assert_eq!(
        lines,
        ["kept=yes", "credential-providers = [", "]", "http.https://a.invalid/.extraheader="]
    );
}

fn the_user_can_open_a_path_and_hide_another(desk: Desk) {
    for name in [".config/tool/a", ".config/other/a", ".aws/config"] {
        desk.put_in_home(name, "open\n");
    }
    desk.user(&format!(
        "mkdir -p ~/.local/share/tool ../private; echo {SECRET} | tee .env > ../private/a"
    ));
    let private = desk.world.root.join("private");
    desk.configure(&format!(
        "[commands]\nreadable = ['~/.config/tool/']\nwritable = ['~/.local/share/tool']\nhidden = ['.env', {private:?}]"
    ));
    for path in [".env", "../private/a", "~/.config/other/a", "~/.aws/config"] {
        desk.call("read", json!({ "path": path })).error();
    }
    // Landlock cannot hide a file in a root, so there each command takes an approval.
    let did = desk.bash("cat .env ../private/a");
    assert!(
        did.is_error
            && !did.text.contains(SECRET)
            && did.asked.len() == usize::from(desk.is_landlock),
        "{}",
        did.text
    );
    desk.user("rm .env");
    assert_eq!(
        desk.works("cp ~/.config/tool/a ~/.local/share/tool && cat ~/.local/share/tool/a"),
        "open\n"
    );
    assert_eq!(desk.user("cat ~/.local/share/tool/a"), "open\n");

    desk.session().command("/permissions allow read ~/.aws");
    assert_eq!(desk.works("cat ~/.aws/config"), "open\n");
    assert_eq!(desk.call("read", json!({ "path": "~/.aws/config" })).ok(), "open\n");
    desk.session().command("/permissions revoke all");
    desk.bash("cat ~/.aws/config").error();
    let home = format!("/permissions allow read {}", desk.world.home.display());
    assert_contains(desk.session().send(&home).fails(400), "nothing opens");
}

fn secret_variables_are_withheld_and_named(mut desk: Desk) {
    let by_name = [
        "STRIPE_KEY",
        "GITHUB_PAT",
        "DB_PASS",
        "MYSQL_PWD",
        "SECRET_KEY_BASE",
        "PGPASSWORD",
        "npm_config__authToken",
    ];
    by_name.iter().for_each(|name| desk.set(name, format!("{SECRET}-{name}")));
    desk.set("DATABASE_URL", format!("postgres://me:{SECRET}@localhost/db"));
    desk.set("CONNECTION", format!("host=db password={SECRET}"));
    desk.set("PIP_INDEX_URL", format!("https://me:{SECRET}@index.invalid/simple"));
    let file = desk.world.write("key.pem", "").display().to_string();
    let ordinary = [
        ("REDIS_URL", "redis://localhost:6379"),
        ("KEYMAP", "us"),
        ("TLS_KEY", &file),
        ("USE_AUTH", "true"),
        ("PASSAGE", "a"),
    ];
    ordinary.iter().for_each(|(name, value)| desk.set(name, value));

    let listed = desk.bash("env").ok();
    assert!(!listed.contains(SECRET), "{listed}");
    assert_contains(&listed, "PIP_INDEX_URL=https://index.invalid/simple");
    ordinary.iter().for_each(|(name, value)| assert_contains(&listed, format!("{name}={value}\n")));
    let (note, for_user) = (listed.lines().last().unwrap(), desk.session().command("/permissions"));
    for name in by_name.iter().chain(&["DATABASE_URL", "CONNECTION"]) {
        assert!(note.contains(name) && for_user.contains(name), "{name}: {note}\n{for_user}");
    }
    assert_contains(
        desk.bash("echo \"$DATABASE_URL\"").ok(),
        "secrets: DATABASE_URL. The user can add one to `pass_env`",
    );

    desk.stop();
    desk.configure("commands.pass_env = ['DATABASE_URL']");
    assert_eq!(desk.works("echo $DATABASE_URL"), format!("postgres://me:{SECRET}@localhost/db\n"));
}

fn with_key_in_a_file(desk: &Desk) -> PathBuf {
    desk.world.write(".env", format!("PORT=1\nKEY={KEY}\n"))
}

fn the_providers_key_is_masked_in_every_result(desk: Desk) {
    let file = with_key_in_a_file(&desk);
    let mut events = desk.server().events();
    let job = start_job(&desk.world, desk.session(), "cat .env");
    let results = [
        desk.call("read", json!({ "path": ".env" })).ok(),
        desk.call("grep", json!({ "pattern": "KEY", "path": ".env" })).ok(),
        desk.works("head -c 20 .env; sleep 0.1; tail -c +21 .env"),
        job_ending(&desk.world, desk.session(), &job),
        desk.session().command("!cat .env"),
    ];
    results.iter().for_each(|result| assert_contains(result, "KEY=[masked secret]"));
    desk.call("edit", json!({ "path": ".env", "old_text": "PORT=1", "new_text": "PORT=2" })).ok();
    desk.session().ask("See @.env");
    events.read_through(desk.server().seq());
    let streamed: String =
        events.seen("session.tool-output").iter().map(|it| text(&it["text"])).collect();
    assert!(streamed.contains("KEY=") && !streamed.contains(KEY), "{streamed}");
    assert!(desk.world.model.requests().iter().all(|request| request.count(KEY) == 0));
    // An undo needs the file as it was.
    let holders = desk.world.files_holding(KEY);
    assert!(
        holders.iter().all(|it| *it == file || it.starts_with(desk.world.home.join("journal"))),
        "{holders:?}"
    );
}

fn a_masked_key_is_not_written_over(desk: Desk) {
    with_key_in_a_file(&desk);
    let seen = desk.call("read", json!({ "path": ".env" })).ok();
    let said = desk.call("write", json!({ "path": ".env", "content": seen + "NEW=1\n" })).error();
    assert_contains(&said, "masked");
    assert_contains(desk.world.read(".env").unwrap(), KEY);
}

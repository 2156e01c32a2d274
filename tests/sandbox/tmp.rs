//! The session's own `/tmp`.

use std::fs;
use std::path::{Path, PathBuf};

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::desk::{Desk, STOPPED, no};

tests![
    commands_and_file_tools_share_it_across_turns,
    it_lasts_across_processes_and_ends_with_its_session,
    another_session_has_its_own,
    a_search_of_it_finds_what_commands_see,
    what_the_user_has_there_can_be_read_and_not_changed,
    the_variable_in_a_path_means_what_it_does_in_a_command,
    everyday_calls_work_there,
    a_file_that_the_user_makes_meanwhile_stays_theirs,
    a_name_that_the_user_frees_can_be_taken,
    a_link_from_there_leads_out_of_no_root_and_past_no_undo,
    a_job_and_an_unconfined_command_see_it_too,
    a_killed_host_leaves_nothing_in_the_real_one,
];
tests![DEMANDING: a_unix_socket_there_is_reached_from_later_commands, processes_share_memory];

/// A name in `/tmp` that no other test uses.
fn fresh(desk: &Desk, name: &str) -> String {
    format!("/tmp/{name}-{}", desk.world.root.file_name().unwrap().to_str().unwrap())
}

/// Something of the user's in `/tmp`.
struct Users(PathBuf);

impl Drop for Users {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0).or_else(|_| fs::remove_file(&self.0));
    }
}

fn commands_and_file_tools_share_it_across_turns(desk: Desk) {
    let (log, script) = (fresh(&desk, "log"), fresh(&desk, "folder") + "/repro.sh");
    assert_eq!(desk.works(&format!("echo first > {log}; cat {log}")), "first\n");
    assert_eq!(desk.call("read", json!({ "path": log })).ok(), "first\n");
    let wrote = desk.call("write", json!({ "path": script, "content": format!("cat {log}") })).ok();
    assert_contains(&wrote, format!(" to {script}."));
    desk.call("edit", json!({ "path": log, "old_text": "first", "new_text": "second" })).ok();
    assert_eq!(desk.works(&format!("sh {script}")), "second\n");
    let found = desk.call("grep", json!({ "pattern": "cat", "path": fresh(&desk, "folder") })).ok();
    assert!(found.starts_with(&format!("{script}:1:")), "{found}");
    let inside = json!({ "command": "ls", "workdir": fresh(&desk, "folder") });
    assert_eq!(desk.call("bash", inside).ok(), "repro.sh\n");
    assert!(!Path::new(&log).exists() && !Path::new(&script).exists());
}

fn it_lasts_across_processes_and_ends_with_its_session(desk: Desk) {
    let file = fresh(&desk, "kept");
    desk.run(&[], &format!("echo made-$((6 * 7)) | tee {file} > $TMPDIR/a"));
    assert_eq!(desk.run(&["--continue"], &format!("cat {file} $TMPDIR/a")), "made-42\nmade-42\n");
    session_ids(desk.server())
        .iter()
        .for_each(|id| _ = desk.server().delete(&format!("/api/sessions/{id}")).ok());
    assert_eq!(desk.world.files_holding("made-42"), [] as [PathBuf; 0]);
}

fn another_session_has_its_own(desk: Desk) {
    let (file, other) = (fresh(&desk, "same"), desk.server().session());
    let tmpdir = desk.works(&format!("echo one | tee {file} > $TMPDIR/a; printf %s $TMPDIR"));
    let in_other = |tool, arguments| desk.call_in(&other, tool, arguments, &no());
    in_other("read", json!({ "path": file })).error();
    in_other("read", json!({ "path": format!("{tmpdir}/a") })).error();
    in_other("bash", json!({ "command": format!("cat {file} || cat {tmpdir}/a") })).error();
    let walk = "echo own > $TMPDIR/a; cd $TMPDIR/../..; grep -rhsx --include=a -e one -e own .";
    let walked = in_other("bash", json!({ "command": format!("{walk}; true") })).ok();
    assert!(walked.contains("own\n") && !walked.contains("one\n"), "{walked}");
    in_other("bash", json!({ "command": format!("echo two > {file}") })).ok();
    assert_eq!(desk.works(&format!("cat {file}")), "one\n");
}

fn a_search_of_it_finds_what_commands_see(desk: Desk) {
    let (own, users) = (fresh(&desk, "found-own"), fresh(&desk, "found-users"));
    let _users = Users(users.clone().into());
    desk.user(&format!("echo needle > {users}"));
    desk.works(&format!("cat {users} > {own}"));
    let names = fresh(&desk, "found-*");
    let mut found = Vec::from_iter(
        desk.call("glob", json!({ "pattern": names })).ok().lines().map(String::from),
    );
    found.retain(|line| line.starts_with("/tmp/found-"));
    found.sort();
    assert_eq!(found, [own, users]);
}

fn what_the_user_has_there_can_be_read_and_not_changed(desk: Desk) {
    desk.works("true");
    let (file, folder) = (fresh(&desk, "notes"), fresh(&desk, "data"));
    let _users = [&file, &folder].map(|path| Users(path.into()));
    desk.user(&format!("echo mine > {file}; mkdir {folder}; echo deep > {folder}/a"));
    assert_eq!(
        desk.works(&format!("cat {file}; find {folder} -type f | xargs cat")),
        "mine\ndeep\n"
    );
    assert_contains(desk.works("ls /tmp"), &file["/tmp/".len()..]);
    assert_eq!(desk.call("read", json!({ "path": file })).ok(), "mine\n");
    for change in [
        format!("echo x > {file}"),
        format!("rm {file}"),
        format!("touch {folder}/b"),
        format!("echo x > {file}.new && mv {file}.new {file}"),
        format!("mv {folder} {folder}.moved"),
        format!("ln {file} {file}.link && echo x >> {file}.link"),
        format!("ln -s {file} {file}.soft && echo x >> {file}.soft"),
    ] {
        desk.bash(&change).error();
    }
    assert_contains(
        desk.bash(&format!("echo x > {file}; true")).ok(),
        format!("{STOPPED} a write to {file}"),
    );
    desk.call("edit", json!({ "path": file, "old_text": "mine", "new_text": "x" })).error();
    assert_eq!(desk.user(&format!("cat {file}; ls {folder}")), "mine\na\n");
}

fn the_variable_in_a_path_means_what_it_does_in_a_command(desk: Desk) {
    for path in ["$TMPDIR/repro.py", "${TMPDIR}/deep/repro.py"] {
        desk.call("write", writing(path)).asking(0).ok();
        assert_eq!(desk.works(&format!("cat {path}")), "written\n");
        assert_eq!(desk.call("read", json!({ "path": path })).ok(), "written\n");
    }
    assert_eq!(desk.user("ls -A"), "");
}

fn a_file_that_the_user_makes_meanwhile_stays_theirs(desk: Desk) {
    let folder = fresh(&desk, "build");
    let _users = Users(folder.clone().into());
    desk.user("mkfifo step");
    let job = start_job(
        &desk.world,
        desk.session(),
        &format!("mkdir {folder}; echo > step; read < step"),
    );
    // A file's time is coarse, and must differ from the folder's.
    desk.user(&format!(
        "read line < step; sleep 0.05; mkdir -p {folder}; echo mine > {folder}/a; echo > step"
    ));
    job_ending(&desk.world, desk.session(), &job);
    desk.server().delete(&desk.session().path("")).ok();
    assert_eq!(desk.user(&format!("cat {folder}/a")), "mine\n");
}

fn a_name_that_the_user_frees_can_be_taken(desk: Desk) {
    let file = fresh(&desk, "freed");
    desk.user(&format!("echo mine > {file}"));
    start_job(&desk.world, desk.session(), &format!("cat {file}; sleep 600"));
    desk.user(&format!("rm {file}"));
    assert_eq!(desk.works(&format!("echo own > {file}; cat {file}; rm {file}")), "own\n");
}

fn everyday_calls_work_there(desk: Desk) {
    let at = fresh(&desk, "work");
    desk.user("mkdir -p src/deep; echo text > src/deep/a");
    let steps = format!(
        "set -e; umask 027; cp -a src {at}; mkdir -p {at}/x/y; cd {at}; ln -s deep/a link; ln deep/a hard
        sed -i s/text/changed/ deep/a; truncate -s 2 hard; chmod 700 hard; touch -d @9 hard; mv x z; rm -r z
        mkfifo pipe; echo piped > pipe & cat pipe; wait; tar cf {at}.tar deep; cd /tmp; mv {at}.tar {at}.moved
        tar tf {at}.moved; cat {at}/link; stat -c '%a %s %Y' {at}/hard; stat -c %a {at}.moved"
    );
    assert_eq!(desk.works(&steps), "piped\ndeep/\ndeep/a\nchanged\n700 2 9\n640\n");
    desk.works(&format!("cp /bin/echo {at}.bin"));
    assert_eq!(
        desk.works(&format!(
            "{at}.bin ran; mv {at}/deep .; rm -r {at} {at}.*; mkdir {at}; ls {at}"
        )),
        "ran\n"
    );
    assert_eq!(desk.world.read("deep/a").unwrap(), "changed\n");
}

fn a_link_from_there_leads_out_of_no_root_and_past_no_undo(desk: Desk) {
    let link = fresh(&desk, "link");
    desk.user("mkdir ../outside; echo old > a");
    desk.bash(&format!("ln -s $PWD/../outside {link}.out; touch {link}.out/a")).error();
    desk.call("write", writing(format!("{link}.out/b"))).error();
    assert_eq!(desk.user("ls ../outside"), "");
    desk.works(&format!("ln -s $PWD/a {link}; echo new > {link}"));
    desk.session().command("/undo");
    assert_eq!(desk.world.read("a").unwrap(), "old\n");
}

fn a_job_and_an_unconfined_command_see_it_too(desk: Desk) {
    let (first, second) = (fresh(&desk, "first"), fresh(&desk, "second"));
    desk.call("write", writing(&first)).ok();
    desk.user("mkfifo step");
    let job = start_job(
        &desk.world,
        desk.session(),
        &format!("cp {first} {second}; echo > step; read < step; cat {second}"),
    );
    desk.user("read line < step");
    desk.call("edit", json!({ "path": second, "old_text": "written", "new_text": "edited" })).ok();
    desk.works(&format!("echo added >> {second}; echo > step"));
    assert_contains(job_ending(&desk.world, desk.session(), &job), "edited\nadded\n");

    let unconfined =
        json!({ "command": format!("cat {second}"), "access": "unconfined", "reason": "To test" });
    let did = desk.call_in(desk.session(), "bash", unconfined, &json!({ "allow": true }));
    assert_eq!(did.ok(), "edited\nadded\n");
    assert!(!Path::new(&second).exists());
}

fn a_killed_host_leaves_nothing_in_the_real_one(desk: Desk) {
    let file = fresh(&desk, "left");
    desk.user("mkfifo alive");
    desk.world.model.push(Reply::call(
        "bash",
        json!({ "command": format!("echo kept > {file}; sleep 600 > alive") }),
    ));
    let running = Process::spawn(&mut desk.command(&["run", "Go"]));
    let mut alive = fs::File::open(desk.world.workspace.join("alive")).unwrap();
    running.kill();
    std::io::copy(&mut alive, &mut std::io::sink()).unwrap();
    // The keeper takes it back just after the command has gone.
    desk.user(&format!("timeout 60 sh -c 'while [ -e {file} ]; do sleep 0.01; done'"));
    assert_eq!(desk.run(&["--continue"], &format!("cat {file}")), "kept\n");
}

fn a_unix_socket_there_is_reached_from_later_commands(desk: Desk) {
    let at = fresh(&desk, ".socket");
    desk.user("mkfifo ready");
    let start = format!("import socket; s = socket.socket(socket.AF_UNIX); at = '{at}'");
    let serve =
        "s.bind(at); s.listen(); open('ready', 'w').write('\\n'); s.accept()[0].send(b'pong')";
    start_job(&desk.world, desk.session(), &format!("python3 -c \"{start}; {serve}\""));
    desk.user("read line < ready");
    assert_eq!(
        desk.works(&format!("python3 -c \"{start}; s.connect(at); print(s.recv(9))\"")),
        "b'pong'\n"
    );
}

fn processes_share_memory(desk: Desk) {
    let (own, users) = (
        fresh(&desk, "own").replace("/tmp", "/dev/shm"),
        fresh(&desk, "users").replace("/tmp", "/dev/shm"),
    );
    let _users = Users(desk.world.write(&users, "mine"));
    assert_eq!(
        desk.works("python3 -c 'import multiprocessing as m; print(m.Pool(2).map(abs, [-1]))'"),
        "[1]\n"
    );
    assert_eq!(desk.works(&format!("echo a > {own}; cat {own}")), "a\n");
    desk.bash(&format!("echo x > {users}; rm {users}"));
    assert_eq!(
        (Path::new(&own).exists(), fs::read_to_string(users).unwrap()),
        (false, "mine".into())
    );
}

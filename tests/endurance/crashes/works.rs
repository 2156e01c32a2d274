//! Each kind of work makes numbered things, and finds them again.

use std::fs;
use std::path::Path;

use sideroom_test_support::component::empty;
use sideroom_test_support::steps::{last_request, last_result};
use sideroom_test_support::*;

use super::desk::{Attempt, Desk, Unacknowledged};

pub struct Work {
    pub name: &'static str,
    pub mode: &'static str,
    pub attempt: fn(&Desk, u32) -> Attempt,
    /// It is given the numbers that it must find, for what cannot be listed.
    pub found: fn(&Desk, &[u32]) -> Vec<u32>,
}

const fn work(
    name: &'static str,
    mode: &'static str,
    attempt: fn(&Desk, u32) -> Attempt,
    found: fn(&Desk, &[u32]) -> Vec<u32>,
) -> Work {
    Work { name, mode, attempt, found }
}

pub const WORKS: &[Work] = &[
    work("messages", "read-only", |desk, number| say(desk, number, "queue"), delivered),
    work("steers", "read-only", |desk, number| say(desk, number, "steer"), delivered),
    work("forks", "full-access", fork, forks),
    work("postures", "read-only", narrow, narrowed),
    work("approvals", "read-only", approve, approved),
    work("folders", "workspace-write", add_folder, folders),
    work("storage", "read-only", store, stored),
    work("installs", "read-only", install, installed),
    work("edits", "workspace-write", |desk, number| desk.turn(format!("edit {number}")), edits),
    work("commands", "full-access", |desk, number| desk.turn(format!("run {number}")), runs),
];

/// The model's answer to a tool's result.
pub const DONE: &str = "Done.";
/// More than any test attempts in one world.
const FOLDERS: u32 = 300;

/// The last two words of a message say which call to make.
pub fn answer(request: &Request) -> Reply {
    let mut words = request.last().text.split_whitespace().rev();
    let (number, verb) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    match verb {
        _ if request.last().role == Role::Tool => Reply::text(DONE),
        "write" => Reply::call("write", json!({ "path": number, "content": "written" })),
        "edit" => {
            let new = format!("{number}\nEND");
            Reply::call("edit", json!({ "path": "long.txt", "old_text": "END", "new_text": new }))
        }
        "run" => {
            let job = json!({ "command": "(setsid sleep 600 &); sleep 600", "background": true });
            let command = json!({ "command": format!("echo {number} >> runs.txt") });
            Reply::call("bash", job).and_call("bash", command)
        }
        // A second step, which steers can enter.
        _ => Reply::text("Looking.").and_call("glob", json!({ "pattern": "*" })),
    }
}

/// Makes what a test could not make on a full disk.
pub fn prepare(world: &World) {
    world.write(world.root.join("edits/long.txt"), format!("END\n{}", filler()));
    world.write(world.root.join("commands/runs.txt"), "");
    (1..=FOLDERS).for_each(|number| drop(world.folder(&format!("secondary/{number}"))));
}

fn filler() -> String {
    "a line that no edit names\n".repeat(4000)
}

/// The number that each text ends with.
fn numbers(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<u32> {
    let last = |text: &str| text.rsplit([' ', '/', '-']).next()?.parse().ok();
    texts.into_iter().filter_map(|text| last(text.as_ref())).collect()
}

fn say(desk: &Desk, number: u32, mode: &str) -> Attempt {
    let receipt = desk.send(format!("say {number}"), mode)?;
    // Keeps the inbox from filling up. The message is acknowledged, whatever becomes of the wait.
    if number.is_multiple_of(8) || receipt["depth"].as_u64() > Some(8) {
        let _ = desk.settle();
    }
    Ok(())
}

/// What the model reads once the held queue has drained.
fn delivered(desk: &Desk, _: &[u32]) -> Vec<u32> {
    let state = desk.session.ask("Go on");
    assert_eq!(state["last_turn"]["outcome"], "completed", "{}", state["last_turn"]);
    assert_eq!(state["queue"], json!([]));
    numbers(last_request(desk.world).texts(Role::User))
}

fn fork(desk: &Desk, number: u32) -> Attempt {
    let anchor = json!({ "exact": number.to_string() });
    let body = json!({ "parentSessionId": desk.session.id, "anchor": anchor });
    desk.post("/api/remote/aside/create", body).map(drop)
}

fn forks(desk: &Desk, _: &[u32]) -> Vec<u32> {
    let client = desk.session.client.clone();
    let list = client.remote("aside/list", json!({ "parentSessionId": desk.session.id })).ok();
    let records = items(&list["records"]);
    if let Some(newest) = records.first() {
        let aside = Session { id: text(&newest["subSessionId"]), client };
        aside.ask("write 0");
        assert_contains(last_result(&aside).error(), "read-only");
        assert!(!desk.folder.join("0").exists());
    }
    numbers(records.iter().map(|record| text(&record["anchor"]["exact"])))
}

fn narrow(desk: &Desk, number: u32) -> Attempt {
    let made =
        desk.post("/api/sessions", json!({ "workspace": desk.folder, "mode": "full-access" }))?;
    let change = json!({ "title": number.to_string(), "mode": "read-only" });
    desk.request("PATCH", &format!("/api/sessions/{}", text(&made["id"])), Some(change)).map(drop)
}

fn narrowed(desk: &Desk, _: &[u32]) -> Vec<u32> {
    let list =
        desk.session.client.get(&format!("/api/sessions?workspace={}", desk.folder.display()));
    let list = list.ok();
    let narrow = items(&list["sessions"]).iter().filter(|it| it["posture"]["mode"] == "read-only");
    numbers(narrow.map(|session| text(&session["title"])))
}

fn approve(desk: &Desk, number: u32) -> Attempt {
    // An answer that was refused has left its turn waiting.
    desk.post(&desk.session.path("/stop"), json!({}))?;
    desk.send(format!("write {number}"), "queue")?;
    let state = desk.settle()?;
    assert!(!desk.folder.join(number.to_string()).exists(), "it was written unasked");
    let request = items(&state["approvals"]).first().ok_or(Unacknowledged::NoResult)?;
    let decision = json!({ "allow": true, "remember": "workspace" });
    desk.post(&format!("/api/approvals/{}", text(&request["id"])), decision).map(drop)
}

/// Those that run again unasked.
fn approved(desk: &Desk, expected: &[u32]) -> Vec<u32> {
    let runs_unasked = |number: &u32| {
        desk.session.stop();
        let _ = fs::remove_file(desk.folder.join(number.to_string()));
        desk.turn(format!("write {number}")).is_ok()
    };
    expected.iter().copied().filter(runs_unasked).collect()
}

fn add_folder(desk: &Desk, number: u32) -> Attempt {
    let path = desk.world.root.join(format!("secondary/{number}"));
    let body = json!({ "workspace": desk.folder, "path": path });
    desk.post("/api/remote/multiFolder/add", body).map(drop)
}

fn folders(desk: &Desk, _: &[u32]) -> Vec<u32> {
    let list = desk.session.client.remote("multiFolder/list", json!({ "workspace": desk.folder }));
    numbers(items(&list.ok()["dirs"]).iter().map(text))
}

/// Several pages of the database.
fn value_of(number: u32) -> String {
    format!("{number:08}").repeat(2000)
}

fn store(desk: &Desk, number: u32) -> Attempt {
    desk.send(format!("/bare set workspace {number} {}", value_of(number)), "queue").map(drop)
}

fn stored(desk: &Desk, _: &[u32]) -> Vec<u32> {
    let keys = numbers(desk.session.command("/bare keys workspace").split(' '));
    for key in &keys {
        assert!(desk.session.command(&format!("/bare get workspace {key}")) == value_of(*key));
    }
    keys
}

fn component(number: u32) -> Vec<u8> {
    empty(&format!("made-{number}"), "1", "permissions = ['notices']")
}

fn install(desk: &Desk, number: u32) -> Attempt {
    // Outside the world, whose disk may be full.
    let source = tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    fs::write(&source, component(number)).unwrap();
    let held = desk.post("/api/plugins", json!({ "source": source.path() }))?;
    let consent = format!("/api/consents/{}", text(&held["consent"]["id"]));
    desk.post(&consent, json!({ "allow": true })).map(drop)
}

fn installed(desk: &Desk, _: &[u32]) -> Vec<u32> {
    let found = numbers(column(&desk.session.client.get("/api/plugins").ok()["plugins"], "name"));
    let copies = files_in(&desk.world.home.join("plugins/components"));
    assert!(found.iter().all(|number| copies.contains(&component(*number))), "a copy is damaged");
    let names = desk.world.home.join("plugins").read_dir().into_iter().flatten();
    let known = ["components", "installed.json", "lock", "logs", "draft"];
    assert!(names.flatten().all(|it| known.iter().any(|name| it.file_name() == *name)));
    found
}

fn edits(desk: &Desk, _: &[u32]) -> Vec<u32> {
    // A kill between the two calls that name a finished file and rename it leaves a whole copy.
    for file in files_in(&desk.folder) {
        assert!(file.ends_with(format!("END\n{}", filler()).as_bytes()), "a file is half written");
    }
    desk.turn("Go on".into()).unwrap();
    numbers(fs::read_to_string(desk.folder.join("long.txt")).unwrap().lines())
}

fn runs(desk: &Desk, _: &[u32]) -> Vec<u32> {
    desk.turn("Go on".into()).unwrap();
    numbers(fs::read_to_string(desk.folder.join("runs.txt")).unwrap().lines())
}

fn files_in(folder: &Path) -> Vec<Vec<u8>> {
    let entries = folder.read_dir().into_iter().flatten();
    entries.map(|entry| fs::read(entry.unwrap().path()).unwrap()).collect()
}

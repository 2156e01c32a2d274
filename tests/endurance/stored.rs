//! A home folder that an earlier Sideroom wrote must open whole. See frozen-home/README.md.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::echoing;

const FROZEN: &str = "tests/endurance/frozen-home/1";
/// Stands for the root of the world that wrote it.
pub const PLACEHOLDER: &str = "/frozen-root";
const SCOPES: [&str; 3] = ["session", "workspace", "everywhere"];

#[test]
fn the_frozen_home_opens_whole() {
    let world = echoing();
    copy_home(&in_checkout(FROZEN), &world.home, PLACEHOLDER, utf8(&world.root));
    assert_whole(&world);
}

#[test]
fn a_turn_that_format_1_stored_as_interrupted_reads_as_such() {
    let world = echoing();
    copy_home(&in_checkout(FROZEN), &world.home, PLACEHOLDER, utf8(&world.root));
    // As the release ends the killed turn of "held", once it next drives that session.
    let end = r#"INSERT INTO entries SELECT session, max(seq) + 1, 'turn-ended', 1, 'host', at,
        '{"run":"r","outcome":"failed","error":"Sideroom was interrupted during this turn","usage":
        {"input":0,"cached_input":0,"cache_written":0,"output":0},"cost":null,"context_tokens":0,
        "context_window":null}' FROM entries WHERE session = (SELECT id FROM sessions WHERE title = 'held')"#;
    Connection::open(world.home.join("sideroom.db")).unwrap().execute(end, []).unwrap();

    let server = world.serve();
    let mut turns: Vec<_> = session_ids(&server)
        .iter()
        .map(|id| server.attach(id).state()["last_turn"].take())
        .collect();
    turns.retain(|turn| turn["interrupted"] == true);
    assert_eq!(column(&json!(turns), "run"), ["r"]);
}

#[test]
fn what_format_1_stored_is_found_by_search_and_keeps_its_images() {
    let world = echoing();
    copy_home(&in_checkout(FROZEN), &world.home, PLACEHOLDER, utf8(&world.root));
    let gif = "R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=";
    let image = json!({ "type": "image", "media_type": "image/gif", "base64": gif });
    let add_image = "UPDATE entries SET body = json_insert(body, '$.message.parts[#]', json(?1))
        WHERE body LIKE '%\"text\":\"after the compaction\"%' AND kind = 'message'";
    let add_to_queued =
        "UPDATE entries SET body = json_set(body, '$.item.attachments', json_array(json(?1)))
        WHERE body ->> '$.item.text' = 'queued'";
    let database = Connection::open(world.home.join("sideroom.db")).unwrap();
    for change in [add_image, add_to_queued] {
        assert_eq!(database.execute(change, [image.to_string()]).unwrap(), 1);
    }

    let server = world.serve();
    let hit = |text| server.get(&format!("/api/sessions?search={text}")).ok()["hits"][0].take();
    assert_eq!(hit("CAF%C3%89")["found"], "café");
    assert_eq!(hit("why%20snow")["plugin"], "aside");
    let (main, held) = (hit("first")["session"].take(), hit("held")["session"].take());
    let (main, held) = (server.attach(&text(&main)), server.attach(&text(&held)));
    for path in ["", "/export"] {
        assert_contains(server.get(&main.path(path)).ok().to_string(), image.to_string());
    }
    main.ask("today");
    assert!(last_request(&world).messages.iter().any(|it| it.images.concat().ends_with(gif)));
    let queued = held.path(&format!("/queue/{}", text(&held.state()["queue"][1]["id"])));
    assert_eq!(server.delete(&queued).ok()["images"][0]["base64"], gif);
    let holding = "SELECT count(*) FROM entries WHERE instr(body, ?)";
    assert_eq!(database.query_row(holding, [gif], |row| row.get(0)), Ok(0));
}

#[test]
fn a_migration_that_fails_leaves_format_1_as_it_was() {
    let world = echoing();
    copy_home(&in_checkout(FROZEN), &world.home, PLACEHOLDER, utf8(&world.root));
    let database = Connection::open(world.home.join("sideroom.db")).unwrap();
    // The last of the new tables cannot be made.
    database.execute_batch("CREATE TABLE search_index (in_the_way)").unwrap();
    let schema = "SELECT group_concat(sql), (SELECT * FROM pragma_user_version) FROM sqlite_schema";
    let schema = || database.query_row(schema, [], |row| <(String, u32)>::try_from(row)).unwrap();
    let before = schema();
    world.sideroom(&["session", "list"]).fails_saying(&["sideroom.db", "search_index"]);
    assert!(schema() == before && before.1 == 1);

    database.execute_batch("DROP TABLE search_index").unwrap();
    assert_whole(&world);
}

#[test]
fn a_home_that_is_written_now_opens_whole() {
    let world = echoing();
    fill_home(&world);
    assert_whole(&world);
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let world = echoing();
    copy_home(&in_checkout(FROZEN), &world.home, PLACEHOLDER, utf8(&world.root));
    world.write("demo.wasm", component::empty("demo", "1.0", ""));
    for has_crashed in [false, true] {
        let newer = Connection::open(world.home.join("sideroom.db")).unwrap();
        // A crash leaves commits in the write-ahead log.
        let keep_log = rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
        newer.set_db_config(keep_log, has_crashed).unwrap();
        newer.pragma_update(None, "user_version", 1000).unwrap();
        drop(newer);
        let before = contents(&world.home);
        for line in ["run Hi", "session list", "plugin install demo.wasm", "plugin remove guard"] {
            let output = world.sideroom(&line.split(' ').collect::<Vec<_>>());
            output.fails_saying(&["sideroom.db", "format 1000", "upgrade Sideroom"]);
        }
        assert!(contents(&world.home) == before, "after a crash: {has_crashed}");
    }
}

#[test]
fn a_running_server_stops_writing_once_a_newer_one_has_migrated() {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    let newer = Connection::open(world.home.join("sideroom.db")).unwrap();
    newer.pragma_update(None, "user_version", 1000).unwrap();
    assert_contains(session.send("Hi").fails(500), "format 1000");
    assert!(session.texts("user").is_empty());
}

fn fill_home(world: &World) {
    world.write("notes.txt", "the plan");
    world.write("guard.wasm", fs::read(fixture("guard")).unwrap());
    for line in ["install guard.wasm --yes", "config guard name chosen", "disable fetch"] {
        let words: Vec<_> = ["plugin"].into_iter().chain(line.split(' ')).collect();
        world.sideroom(&words).succeeds();
    }
    let server = world.serve();
    let (main, held) = (server.session(), server.session_with(json!({ "mode": "read-only" })));
    world.model.push(Reply::call("read", json!({ "path": "notes.txt" })));
    main.ask("first");
    main.ask("café 雪");
    let body = json!({ "parentSessionId": main.id, "anchor": { "exact": "雪", "occurrence": 1 } });
    let aside = text(&server.remote("aside/create", body).ok()["record"]["subSessionId"]);
    server.attach(&aside).ask("why snow?");
    // Where it is never sent again, as a later mock would not know it for its own.
    world.model.push(Reply::thinking("Hm.").and_text("Thought."));
    main.ask("think");
    world.model.push(Reply::text("THE SUMMARY"));
    main.command("/compact");
    main.ask("after the compaction");
    server.patch(&main.path(""), json!({ "title": "main" })).ok();

    main.command(&format!("/multi-folder add {}", world.folder("writable").display()));
    main.command(&format!("/multi-folder add {} --read-only", world.folder("readable").display()));
    SCOPES.iter().for_each(|it| drop(main.command(&format!("/guard set {it} key in {it}"))));
    main.command("/guard on before-tool deny forbidden");

    let _gate = hold_answer(world, || held.send("held").ok());
    held.send("queued").ok();
    held.steer("steered").ok();
    server.kill();
}

fn assert_whole(world: &World) {
    let (writable, readable) = (world.folder("writable"), world.folder("readable"));
    let server = world.serve();
    let listed = server.get("/api/sessions").ok()["sessions"].take();
    assert_eq!(column(&listed, "title"), ["held", "main"]);
    let [held, main] = [0, 1].map(|at| server.attach(&text(&listed[at]["id"])));

    assert_eq!(main.texts("user"), ["first", "café 雪", "think", "after the compaction"]);
    assert_contains(&main.texts("tool")[0], "the plan");
    assert_contains(server.get(&main.path("/export")).ok().to_string(), "Hm.");
    main.ask("today");
    let request = last_request(world);
    assert_contains(&request.messages[0].text, "THE SUMMARY");
    assert!(request.mentions("re: after the compaction") && !request.mentions("the plan"));
    assert_eq!(request.count("The user has changed the folders"), 1, "a notice was pending");

    let asides = server.remote("aside/list", json!({ "parentSessionId": main.id })).ok();
    let [record] = items(&asides["records"]) else { panic!("{asides}") };
    assert_eq!(record["anchor"]["exact"], "雪");
    let aside = server.attach(&text(&record["subSessionId"]));
    write(world, &aside, "by-the-aside.txt").error();
    assert!(["the plan", "why snow?"].iter().all(|it| last_request(world).mentions(it)));

    assert_eq!(held.queue(), ["steered", "queued"]);
    assert_eq!(held.ask("today")["posture"]["mode"], "read-only");
    assert_eq!(held.texts("user"), ["held", "steered", "queued", "today"]);

    let folders = server.remote("multiFolder/list", json!({ "workspace": world.workspace })).ok();
    assert_eq!(folders["readOnly"], json!([readable]));
    write(world, &main, writable.join("a.txt")).ok();
    assert_contains(write(world, &main, "forbidden.txt").error(), "no forbidden");
    for scope in SCOPES {
        assert_eq!(main.command(&format!("/guard get {scope} key")), format!("in {scope}"));
    }
    assert_eq!(main.command("/guard name"), "chosen");

    let plugins = server.get("/api/plugins").ok()["plugins"].take();
    let disabled: Vec<_> = items(&plugins).iter().filter(|it| it["enabled"] == false).collect();
    assert_eq!(column(&json!(disabled), "name"), ["fetch"]);
    // What it asks for was granted, so nobody is asked again.
    let source = world.write("guard.wasm", fs::read(fixture("guard")).unwrap());
    assert_ne!(
        server.post("/api/plugins", json!({ "source": source })).ok()["status"],
        "needs-consent"
    );
}

/// Without the compile cache, the locks, and SQLite's index of its log, which any reader rebuilds.
fn contents(home: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut folders, mut files) = (vec![home.to_owned()], BTreeMap::new());
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if ["cache", "locks", "lock", "sideroom.db-shm"].iter().any(|it| path.ends_with(it)) {
                continue;
            } else if path.is_dir() {
                folders.push(path);
            } else {
                files.insert(path.strip_prefix(home).unwrap().into(), fs::read(&path).unwrap());
            }
        }
    }
    files
}

/// Replaces one root folder with another wherever a path is stored.
pub fn copy_home(from: &Path, to: &Path, old_root: &str, new_root: &str) {
    for (path, mut content) in contents(from) {
        if path.extension().is_some_and(|it| it == "json") {
            content = String::from_utf8(content).unwrap().replace(old_root, new_root).into();
        }
        let path = to.join(utf8(&path).replace(old_root, new_root));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let database = Connection::open(to.join("sideroom.db")).unwrap();
    let columns = "SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND c.type IN ('TEXT', 'BLOB')";
    let mut columns = database.prepare(columns).unwrap();
    let columns = columns.query_map([], |row| <(String, String, String)>::try_from(row)).unwrap();
    for (table, column, kind) in columns.collect::<Result<Vec<_>, _>>().unwrap() {
        let change =
            format!("UPDATE {table} SET {column} = CAST(replace({column}, ?, ?) AS {kind})");
        database.execute(&change, [old_root, new_root]).unwrap();
    }
    database.execute_batch("VACUUM").unwrap();
}

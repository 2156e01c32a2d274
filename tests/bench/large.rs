//! Whole turns on inputs that are far larger than usual.

use std::fs;
use std::sync::Arc;

use parking_lot::Mutex;
use sideroom_test_support::{MockModel, Output, Reply, Value, json};

use crate::peer;
use crate::report::{Target, alternate, row, seconds};
use crate::rig::{Rig, done_if, repeating};
use crate::sessions::growing_model;
use crate::turns::GO;

/// The tool that the model calls once, with its arguments, and what its result must hold.
type Order = Arc<Mutex<(&'static str, Value, &'static str)>>;

fn obedient_rig() -> (Rig, Order) {
    let order = Order::default();
    let given = order.clone();
    let model = MockModel::for_benchmark(move |request| {
        let (tool, arguments, expected) = &*given.lock();
        match request.results {
            0 => Reply::call(tool, arguments),
            _ => done_if(String::from_utf8_lossy(request.body).contains(expected)),
        }
    });
    (Rig::new(model), order)
}

/// One tree serves all of these, since making it takes longest.
pub fn tree() {
    let (rig, order) = obedient_rig();
    for number in 0..100_000 {
        let path = format!("part{}/module{}/file{number}.rs", number / 2500, number / 25);
        let rare = if number % 997 == 0 { "fn open_lighthouse() {}\n" } else { "" };
        let usual = format!("pub fn handle_{number}(input: &str) -> usize {{ input.len() }}\n");
        rig.world.write(path, usual.repeat(5 + number % 40) + rare);
    }
    let server = rig.world.serve();
    let search = |given| {
        *order.lock() = given;
        let session = server.session();
        let took = seconds(|| session.ask("Go"));
        assert_eq!(session.texts("assistant").last().unwrap(), "Done.");
        took
    };
    let ripgrep = |arguments: &[&str]| {
        let mut command = rig.world.program(peer("tools/bin/rg"));
        command.args(["--hidden", "--glob", "!.git"]).args(arguments).arg(".");
        rig.measure(command).0.wall
    };
    for (tool, pattern, theirs) in [
        ("grep", r"fn \w+_lighthouse", ["--line-number", "--regexp"]),
        ("glob", "**/*700.rs", ["--files", "--glob"]),
    ] {
        let rounds = alternate(
            9,
            || search((tool, json!({ "pattern": pattern }), "file99700.rs")),
            || ripgrep(&[&theirs[..], &[pattern]].concat()),
        );
        let work = format!("A turn over HTTP with a `{tool}` of 100,000 files");
        row(&work, "ripgrep alone", Target::Within(1.2), rounds);
    }
    server.stop();

    let git = |line: &str| {
        let mut shell = rig.world.program("sh");
        shell.args(["-ec", line]);
        rig.measure(shell).0.wall
    };
    git("git add --all; git -c user.name=n -c user.email=e -c gc.auto=0 commit -qm All");
    let mut writes = 0;
    let mut change = || {
        writes += 1;
        let write = json!({ "path": "a.txt", "content": writes.to_string() });
        *order.lock() = ("write", write, "Wrote");
        rig.ours(GO).wall
    };
    let first = || {
        // Forgets the earlier checkpoints.
        let _ = fs::remove_dir_all(rig.world.home.join("plugin-data"));
        fs::remove_file(rig.world.home.join("sideroom.db")).unwrap();
        change()
    };
    // Like a first checkpoint, this reads every file, but it finds each one stored already.
    let reread = || git("rm .git/index; git add --all; git write-tree");
    let work = "The first turn that writes there, with its checkpoint";
    row(work, "`git add`, with no index", Target::Within(2.0), alternate(3, first, reread));
    // A checkpoint is a tree from before the turn, and one from after.
    let record = || git("for each in 1 2; do git add --all; git write-tree; done");
    let rounds = alternate(5, change, record);
    row("A later one", "`git add` and `write-tree`, twice", Target::Within(2.0), rounds);
}

pub fn edit() {
    let (rig, order) = obedient_rig();
    let lines: String = (0..1_000_000)
        .map(|number| format!("{number:07},a row of a large table,{:017}\n", number * 7919_u64))
        .collect();
    rig.world.write("table.csv", lines);
    let row_number = Mutex::new(500_000);
    let next = || {
        let mut number = row_number.lock();
        *number += 1;
        (format!("{:07},a row", *number), format!("{:07},the row", *number))
    };
    let ours = || {
        let (old, new) = next();
        let edit = json!({ "path": "table.csv", "old_text": old, "new_text": new });
        *order.lock() = ("edit", edit, "Replaced 1");
        rig.ours(GO).wall
    };
    let pi = || {
        let (old, new) = next();
        let edit = json!({ "path": "table.csv", "edits": [{ "oldText": old, "newText": new }] });
        *order.lock() = ("edit", edit, "Successfully replaced");
        rig.pi(GO).wall
    };
    let work = "A turn with an edit in a 50 MB file, and its checkpoint";
    row(work, "pi, with none", Target::Beats(2.0), alternate(5, ours, pi));
    rig.world.sideroom(&["plugin", "disable", "checkpoints"]).succeeds();
    row("The same with no checkpoint", "pi", Target::Beats(2.0), alternate(5, ours, pi));
}

pub fn resume() {
    let rig = Rig::new(growing_model());
    rig.world.write("a.txt", "a line of the file\n");
    rig.ours(&["grow to 10000;"]);
    rig.pi(&["grow to 10000;"]);
    let again = &["--continue", "Go"];
    let rounds = alternate(7, || rig.ours(again).wall, || rig.pi(again).wall);
    row("Resume 10,000 messages, and answer", "pi", Target::Beats(2.0), rounds);
}

/// Each is a guard with code of its own, and the turn's one call passes them all.
pub fn plugins() {
    let model = repeating(1, "read", json!({ "path": "a.txt" }), "a line of the file");
    let rig = Rig::new(model).with_pi_extensions(50);
    let guard = fs::read(peer("guard/wasm32-wasip2/release/bench_guard.wasm")).unwrap();
    let name = b"\"bench-guard\"";
    let at = guard.windows(name.len()).position(|it| it == name).unwrap();
    for number in 0..50 {
        let mut copy = guard.clone();
        copy[at..at + name.len()].copy_from_slice(format!("\"guard-{number:05}\"").as_bytes());
        let file = rig.world.write(format!("../guard-{number}.wasm"), copy);
        Output::of(rig.world.command(&["plugin", "install", "--yes"]).arg(file)).succeeds();
    }
    let rounds = alternate(9, || rig.ours(GO).wall, || rig.pi(GO).wall);
    let work = "A turn with a read, past 50 installed guards";
    row(work, "pi, 50 extensions", Target::Beats(2.0), rounds);
}

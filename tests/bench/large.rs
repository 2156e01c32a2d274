//! Whole turns on inputs that are far larger than usual.

use std::fs;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use sideroom_test_support::{
    MockModel, Output, Reply, Server, Session, Value, in_checkout, items, json,
};

use crate::peer;
use crate::report::{Target, alternate, row, seconds};
use crate::rig::{Rig, done_if, repeating};
use crate::sessions::growing_model;
use crate::turns::GO;

/// The tool that the model calls once, with its arguments, and what its result must hold.
pub type Order = Arc<Mutex<(&'static str, Value, &'static str)>>;

pub fn obedient_rig() -> (Rig, Order) {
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

/// From the model's call to its result, so with the start of the sandbox.
pub fn time_in_sandbox(server: &Server, order: &Order, line: &str) -> (f64, Session) {
    *order.lock() = ("bash", json!({ "command": format!("{line} && echo $((6 * 7))nd") }), "42nd");
    let session = server.session();
    let state = session.ask("Go");
    let [_, call, result, answer] = items(&state["messages"]) else { panic!("{state}") };
    assert_eq!(answer["text"], "Done.");
    let [called, answered] = [call, result].map(|message| message["at"].as_f64().unwrap());
    ((answered - called) / 1000.0, session)
}

pub fn time_in_shell(rig: &Rig, line: &str) -> f64 {
    let mut shell = rig.world.program("bash");
    shell.args(["-c", line]);
    rig.measure(shell).0.wall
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

    let (empty, empty_order) = obedient_rig();
    let count = AtomicUsize::new(0);
    let turn = |rig: &Rig, order: &Order, is_first: bool| {
        if is_first {
            // Forgets all but the compiled plugins.
            let _ = fs::remove_dir_all(rig.world.home.join("journal"));
            let _ = fs::remove_file(rig.world.home.join("sideroom.db"));
        }
        let command = format!("echo {} > a.txt; echo $((6 * 7))nd", count.fetch_add(1, Relaxed));
        *order.lock() = ("bash", json!({ "command": command }), "42nd");
        rig.ours(GO).wall
    };
    for (work, is_first) in [
        ("A turn with one command that writes there, the first time", true),
        ("A later one", false),
    ] {
        let rounds =
            alternate(21, || turn(&rig, &order, is_first), || turn(&empty, &empty_order, is_first));
        row(work, "the same in an empty folder", Target::Within(1.2), rounds);
    }
}

pub fn many_files() {
    let (rig, order) = obedient_rig();
    for number in 0..16_000 {
        let path = format!("../source/part{}/file{number}.rs", number / 40);
        rig.world.write(path, format!("pub fn handle_{number}() {{}}\n").repeat(20 + number % 200));
    }
    let server = rig.world.serve();
    let inside = |line: &str| time_in_sandbox(&server, &order, line);
    let outside = |line: &str| time_in_shell(&rig, line);
    let compare = |work: &str, prepare: &str, line: &str| {
        let prepared = |run: &dyn Fn() -> f64| {
            outside(&format!("{prepare}; sync"));
            run()
        };
        let rounds = alternate(9, || prepared(&|| inside(line).0), || prepared(&|| outside(line)));
        row(work, "the command alone", Target::Within(1.5), rounds);
    };
    // Each round has new folders, since ext4 is slow to reuse the inodes of files that were just deleted.
    let thousand =
        "mv copy $(mktemp -u ../old-XXXXXX); mkdir copy; cp -r ../source/part{0..24} copy";
    rig.world.folder("workspace/copy");
    compare(
        "A command that creates 16,000 files",
        "mv copy $(mktemp -u ../old-XXXXXX)",
        "cp -r ../source copy",
    );
    compare("One that changes 1,000", thousand, "sed -i s/handle/serve/ copy/*/*");

    let undo = || {
        outside(thousand);
        let (_, session) = inside("sed -i s/handle/serve/ copy/*/*");
        seconds(|| session.command("/undo"))
    };
    let restore = || {
        outside(&format!("{thousand}; git add copy; sed -i s/handle/serve/ copy/*/*"));
        outside("git restore copy")
    };
    row("`/undo` of that", "`git restore`", Target::Within(2.0), alternate(5, undo, restore));
}

/// Sideroom's own guests, from scratch, with their dependencies fetched beforehand.
pub fn build() {
    let (rig, order) = obedient_rig();
    let toolchain =
        Output::of(Command::new("rustc").args(["--print", "sysroot"])).succeeds().stdout;
    let cargo_home = std::env::var("CARGO_HOME").expect("cargo sets it");
    let (manifest, tools) = (in_checkout("guests/Cargo.toml"), format!("{}/bin", toolchain.trim()));
    let line = format!(
        "PATH='{tools}':$PATH CARGO_HOME='{cargo_home}' cargo build --quiet --frozen --package aside \
         --target wasm32-wasip2 --manifest-path '{}' --target-dir target && echo $((6 * 7))nd",
        manifest.display()
    );
    let from_scratch = |build: &dyn Fn() -> f64| {
        let _ = fs::remove_dir_all(rig.world.workspace.join("target"));
        build()
    };
    *order.lock() = ("bash", json!({ "command": line, "timeout": 600 }), "42nd");
    let outside = || time_in_shell(&rig, &line);
    let rounds = alternate(3, || from_scratch(&|| rig.ours(GO).wall), || from_scratch(&outside));
    row(
        "A turn whose command builds a guest with cargo",
        "the command alone",
        Target::Within(1.1),
        rounds,
    );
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
    let work = "A turn with an edit in a 50 MB file";
    row(work, "pi, with no undo", Target::Beats(2.0), alternate(5, ours, pi));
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

//! How a server's work grows with its sessions, over HTTP with the bundled guests.

use std::cell::Cell;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use sideroom_test_support::steps::distinct_read;
use sideroom_test_support::{
    Gate, MockModel, Reply, Server, Session, World, in_checkout, items, json,
};

use crate::binary;
use crate::report::{Target, alternate, memory_row, row, seconds};

/// The parent streams 500 chunks a second, which is more than any model sends.
const BETWEEN_CHUNKS: Duration = Duration::from_millis(2);
const CHUNKS: usize = 400;

pub fn fork() {
    let world = growing_world();
    let server = world.serve();
    let (long, short, made) = (session_of(&server, 10_000), session_of(&server, 10), Cell::new(0));
    let fork = |parent: &Session| seconds(|| create_fork(parent, made.replace(made.get() + 1)));
    let rounds = alternate(101, || fork(&long), || fork(&short));
    row("Fork a session of 10,000 messages", "one of 10", Target::Within(2.0), rounds);
}

pub fn list_forks() {
    let world = growing_world();
    let server = world.serve();
    let (full, empty) = (session_of(&server, 1000), session_of(&server, 10));
    for number in 0..1000 {
        create_fork(&empty, number);
        create_fork(&full, number).ask(&"A long question. ".repeat(4000));
    }
    let list = |parent: &Session| {
        let body = json!({ "parentSessionId": parent.id });
        seconds(|| {
            assert_eq!(items(&server.remote("aside/list", body).ok()["records"]).len(), 1000)
        })
    };
    let rounds = alternate(21, || list(&full), || list(&empty));
    row("List 1,000 asides of 68 KB each", "1,000 empty ones", Target::Within(1.2), rounds);
}

pub fn search() {
    // Real prose has common words in every message, which the index must get past.
    let manual = std::fs::read_to_string(in_checkout("docs/confinement.md")).unwrap();
    let paragraphs: Vec<_> = manual.split("\n\n").collect();
    let filled = |count: usize| {
        let world = World::new(binary()).echoing();
        let server = world.serve();
        for number in 0..count {
            let text =
                format!("The ticket {number} is open. {}", paragraphs[number % paragraphs.len()]);
            server.session().ask(&text);
        }
        (server, world)
    };
    let ((large, _large), (small, _small)) = (filled(5000), filled(500));
    let search = |server: &Server| {
        let found = || server.get("/api/sessions?search=TICKET%20437%20is").ok();
        seconds(|| assert_eq!(items(&found()["hits"]).len(), 1))
    };
    let rounds = alternate(101, || search(&large), || search(&small));
    row("A search over 5,000 sessions", "one over 500", Target::Within(2.0), rounds);
}

pub fn first_side_chunk() {
    let mut world = World::new(binary());
    let next_gates = Arc::new(Mutex::new(Vec::<Gate>::new()));
    let gates = next_gates.clone();
    world.model = MockModel::for_benchmark(move |_| {
        let gates = std::mem::take(&mut *gates.lock());
        gates
            .iter()
            .fold(Reply::text("word "), |reply, gate| reply.and_gate(gate).and_text("word "))
    });
    let server = world.serve();
    let parent = || {
        let parent = server.session();
        parent.ask("Hello");
        parent
    };
    let while_streaming = || {
        let (parent, gates) = (parent(), Vec::from_iter((0..CHUNKS).map(|_| Gate::new())));
        *next_gates.lock() = gates.clone();
        parent.send("Go on").ok();
        gates[0].wait_until_reached();
        thread::scope(|scope| {
            scope.spawn(|| {
                for gate in &gates {
                    thread::sleep(BETWEEN_CHUNKS);
                    gate.open();
                }
            });
            let took = side_latency(&server, &parent);
            assert_eq!(parent.state()["running"], true, "the parent finished too soon");
            took
        })
    };
    let rounds = alternate(15, while_streaming, || side_latency(&server, &parent()));
    row(
        "A side answer's first chunk while the parent streams",
        "while it is idle",
        Target::Within(1.2),
        rounds,
    );
}

pub fn idle_memory() {
    let world = growing_world();
    let server = world.serve();
    let resident = || server.process.usage().resident_kib as f64 * 1024.0;
    session_of(&server, 10);
    let before = resident();
    (0..1000).for_each(|_| drop(session_of(&server, 10)));
    let each = (resident() - before).max(0.0) / 1000.0;
    memory_row(
        "Memory for each of 1,000 idle sessions",
        "the budget",
        Target::Within(1.0),
        [(each, 256.0 * 1024.0)],
    );
}

/// The median of several fresh side chats, from the question to the first chunk.
fn side_latency(server: &Server, parent: &Session) -> f64 {
    let route = |action| format!("/api/chat/slots/{}/side/{action}", parent.id);
    let mut events = server.events();
    let mut once = || {
        server.post(&route("open"), "{}").ok();
        // Both sides of the ratio start from a server that has come to rest.
        thread::sleep(Duration::from_millis(11));
        let took = seconds(|| {
            let run =
                server.post(&route("turn"), json!({ "question": "Why?" })).ok()["run_id"].clone();
            events.wait_where("chat.side_result", |it| {
                it["run_id"] == run && it["role"] == "assistant"
            })
        });
        server.post(&route("close"), "{}").ok();
        took
    };
    let mut times: Vec<_> = (0..15).map(|_| once()).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn growing_world() -> World {
    let mut world = World::new(binary());
    world.write("a.txt", "a line of the file\n");
    world.model = growing_model();
    world
}

/// Asked to "grow to N;", it reads a.txt until the history has N results.
pub fn growing_model() -> MockModel {
    MockModel::for_benchmark(|request| {
        let body = String::from_utf8_lossy(request.body);
        let wanted = body
            .split_once("grow to ")
            .and_then(|(_, rest)| rest.split_once(';')?.0.parse::<usize>().ok());
        match wanted.unwrap_or(0).saturating_sub(request.results).min(100) {
            0 => Reply::text("Done."),
            calls => (0..calls).fold(Reply::empty(), |reply, call| {
                reply.and_call("read", distinct_read(request.results + call))
            }),
        }
    })
}

fn session_of(server: &Server, messages: usize) -> Session {
    let session = server.session();
    session.send(&format!("grow to {};", messages - 3)).ok();
    let state = session.wait_until_idle();
    assert_eq!(items(&state["messages"]).len(), messages.min(1000), "{}", state["last_turn"]);
    session
}

fn create_fork(parent: &Session, number: usize) -> Session {
    parent.aside(&format!("passage {number}"))
}

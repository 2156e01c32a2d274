//! Many sessions, a tenth of them streaming with a side chat each, while that plugin is reloaded.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sideroom_test_support::*;

use crate::number_from;

const SIDE_CHAT: &[u8] = include_bytes!("../../bundle/guests/side-chat.wasm");
const CHUNKS: usize = 20;
const BETWEEN_CHUNKS: Duration = Duration::from_millis(100);
const BETWEEN_RELOADS: Duration = Duration::from_secs(1);

/// A session, and how far its conversations have come. Each visit asks both of them twice.
struct Visited {
    session: Session,
    asked: Vec<String>,
    /// What the main and the side conversation have still to answer.
    awaited: [VecDeque<String>; 2],
    streamed: [String; 2],
}

#[test]
fn streaming_sessions_lose_nothing_and_use_no_more_while_a_plugin_reloads() {
    let (count, reloads) =
        (number_from("SIDEROOM_SESSIONS", 100), number_from("SIDEROOM_RELOADS", 12));
    let mut world = crate::world();
    world.model = slow_model();
    world.sideroom(&["plugin", "disable", "side-chat"]).succeeds();
    let plugin = world.workspace.join("side-chat.wasm");
    save(&plugin, 0);
    let mut command = world.command(&["--plugin"]);
    command.arg(&plugin);
    let server = Server::start(command, &world.workspace);

    let mut idle: VecDeque<_> = (0..count).map(|_| Visited::new(server.session())).collect();
    let (mut events, mut seq) = (server.events_after(server.seq()), server.seq());
    let (mut busy, mut samples) = (HashMap::new(), Vec::new());
    let (started, mut saves) = (Instant::now(), 0);
    while samples.len() < reloads || !busy.is_empty() {
        while samples.len() < reloads && busy.len() < count / 10 {
            let visited = idle.pop_front().unwrap().visit();
            busy.insert(visited.session.id.clone(), visited);
        }
        let is_due = started.elapsed() > BETWEEN_RELOADS * saves as u32;
        if is_due && saves == samples.len() && saves < reloads {
            saves += 1;
            save(&plugin, saves);
        }
        events.read_through(seq + 1);
        let Frame { seq: number, kind, data } = events.frames.pop().unwrap();
        seq += 1;
        assert_eq!(number, seq, "frames were missed before {kind}");
        if kind == "host.notice" {
            assert_eq!(data["level"], "info", "{data}");
            samples.extend((data["text"] == "Built side-chat.").then(|| server.process.usage()));
        }
        let id = data["slot"].as_str().or(data["session"].as_str()).unwrap_or_default();
        if busy.get_mut(id).is_some_and(|visited| visited.hear(&kind, &data)) {
            server.post(&busy[id].side("close"), "").ok();
            idle.extend(busy.remove(id));
        }
    }

    let took = started.elapsed();
    for Visited { session, asked, .. } in &idle {
        assert_eq!(session.texts("user"), *asked);
        assert_eq!(session.texts("assistant"), Vec::from_iter(asked.iter().map(|it| answer(it))));
    }
    let questions = 2 * idle.iter().map(|it| it.asked.len()).sum::<usize>();
    assert_eq!(world.model.request_count(), questions);
    println!(
        "{count} sessions, {questions} answers, {seq} frames, {reloads} reloads in {took:.0?}"
    );
    assert_flat(&samples);
}

/// The most that the last third held, against the third before it.
fn assert_flat(samples: &[Usage]) {
    let most = |third: &[Usage]| {
        let figures =
            third.iter().map(|it| [it.resident_kib, it.mappings, it.threads, it.descriptors]);
        figures.fold([0; 4], |most, it| std::array::from_fn(|at| it[at].max(most[at])))
    };
    let thirds: Vec<_> = samples.chunks(samples.len().div_ceil(3)).map(most).collect();
    println!("KiB, mappings, threads and descriptors, at most, in each third: {thirds:?}");
    // The frames that are kept for clients grow to their limit, and pools to theirs.
    let slack = [16 << 10, 150, 6, 20];
    assert!((0..4).all(|at| thirds[2][at] <= thirds[1][at] + slack[at]), "something has grown");
}

impl Visited {
    fn new(session: Session) -> Self {
        Self {
            session,
            asked: Vec::new(),
            awaited: Default::default(),
            streamed: Default::default(),
        }
    }

    fn side(&self, action: &str) -> String {
        format!("/api/chat/slots/{}/side/{action}", self.session.id)
    }

    fn visit(mut self) -> Self {
        let client = &self.session.client;
        client.post(&self.side("open"), "").ok();
        for _ in 0..2 {
            let name = format!("{}-{}", self.session.id, self.asked.len());
            let [main, side] = ["main", "side"].map(|it| format!("<<{it}-{name}>>"));
            self.session.send(&main).ok();
            client.post(&self.side("turn"), json!({ "question": side })).ok();
            self.asked.push(main.clone());
            self.awaited[0].push_back(main);
            self.awaited[1].push_back(side);
        }
        self
    }

    /// Returns whether the visit is over.
    fn hear(&mut self, kind: &str, data: &Value) -> bool {
        let is_side = kind == "chat.side_result";
        let (awaited, streamed) =
            (&mut self.awaited[is_side as usize], &mut self.streamed[is_side as usize]);
        if kind == "session.turn-ended" || is_side && data["final"] == true {
            assert_eq!(std::mem::take(streamed), answer(&awaited.pop_front().unwrap()), "{data}");
        } else if kind == "session.text" {
            *streamed += &text(&data["text"]);
        } else if is_side && data["role"] == "assistant" {
            *streamed += &text(&data["content"]);
        }
        self.awaited.iter().all(VecDeque::is_empty)
    }
}

fn chunks(question: &str) -> impl Iterator<Item = String> {
    (0..CHUNKS).map(move |number| format!("{}.{number};", question.trim_matches(['<', '>'])))
}

fn answer(question: &str) -> String {
    chunks(question).collect()
}

/// Each chunk waits for the next tick of one clock, which stops with the model.
fn slow_model() -> MockModel {
    let ticks = Arc::new(Mutex::new(VecDeque::from_iter((0..CHUNKS).map(|_| Gate::new()))));
    let clock = Arc::downgrade(&ticks);
    std::thread::spawn(move || {
        while let Some(ticks) = clock.upgrade() {
            std::thread::sleep(BETWEEN_CHUNKS);
            let mut ticks = ticks.lock().unwrap();
            ticks.push_back(Gate::new());
            ticks.pop_front().unwrap().open();
        }
    });
    MockModel::for_benchmark(move |request| {
        let body = std::str::from_utf8(request.body).unwrap();
        let question = body.rsplit_once("<<").unwrap().1.split_once(">>").unwrap().0;
        let ticks = ticks.lock().unwrap();
        let timed = ticks.iter().zip(chunks(question));
        timed.fold(Reply::empty(), |reply, (tick, chunk)| reply.and_gate(tick).and_text(chunk))
    })
}

/// Two versions take turns. They differ in a custom section, whose name is one letter.
fn save(plugin: &Path, version: usize) {
    let draft = plugin.with_extension("draft");
    fs::write(&draft, [SIDE_CHAT, &[0, 2, 1, b"ab"[version % 2]]].concat()).unwrap();
    fs::rename(draft, plugin).unwrap();
}

//! Many sessions, a tenth of them streaming with a side chat each, while that plugin is reloaded.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

use sideroom_test_support::*;

const SIDE_CHAT: &[u8] = include_bytes!("../../bundle/guests/side-chat.wasm");
const CHUNKS: usize = 20;
const BETWEEN_CHUNKS: Duration = Duration::from_millis(100);
const BETWEEN_RELOADS: Duration = Duration::from_secs(1);
/// One client goes round this many.
const SESSIONS_PER_CLIENT: usize = 10;

#[test]
fn streaming_sessions_lose_nothing_and_use_no_more_while_a_plugin_reloads() {
    let mut world = crate::world();
    world.model = slow_model();
    // A slow machine may only delay the answers.
    world.configure("[limits]\nhook_ms = 60_000");
    world.sideroom(&["plugin", "disable", "side-chat"]).succeeds();
    let plugin = world.workspace.join("side-chat.wasm");
    save(&plugin, 0);
    let mut command = world.command(&["--plugin"]);
    command.arg(&plugin);
    let server = &Server::start(command, &world.workspace);
    let sessions =
        Vec::from_iter((0..number_from("SIDEROOM_SESSIONS", 100)).map(|_| server.session()));
    let (wanted, reloads) = (number_from("SIDEROOM_RELOADS", 12), &AtomicUsize::new(0));
    let (seq, started) = (server.seq(), Instant::now());

    let (asked, samples) = thread::scope(|scope| {
        let (mut routes, mut clients) = (HashMap::new(), Vec::new());
        for own in sessions.chunks(SESSIONS_PER_CLIENT) {
            let (route, frames) = channel();
            routes.extend(own.iter().map(|session| (session.id.as_str(), route.clone())));
            clients.push(
                scope.spawn(move || go_round(own, &frames, || reloads.load(SeqCst) < wanted)),
            );
        }
        let (saving, stopped) = channel::<()>();
        let saver = scope.spawn(move || {
            let mut samples = Vec::new();
            while stopped.recv_timeout(BETWEEN_RELOADS) == Err(RecvTimeoutError::Timeout) {
                samples.push(server.process.usage());
                save(&plugin, samples.len());
            }
            samples
        });
        // The reloads keep frames coming once the clients have finished.
        let mut events = server.events_after(seq);
        for expected in (seq + 1..).take_while(|_| clients.iter().any(|it| !it.is_finished())) {
            events.read_through(expected);
            let frame = events.frames.pop().unwrap();
            let Frame { seq, kind, data } = &frame;
            assert_eq!(*seq, expected, "frames were missed before {kind}");
            if kind == "host.notice" {
                assert_eq!(data["level"], "info", "{data}");
                reloads.fetch_add((data["text"] == "Built side-chat.").into(), SeqCst);
            }
            let session = data["slot"].as_str().or(data["session"].as_str());
            if let Some(route) = session.and_then(|id| routes.get(id)) {
                let _ = route.send(frame);
            }
            let allowed = PATIENCE + BETWEEN_RELOADS * 10 * wanted as u32;
            assert!(started.elapsed() < allowed, "the reloads have stalled");
        }
        drop(saving);
        let asked = Vec::from_iter(clients.into_iter().flat_map(|it| it.join().unwrap()));
        (asked, saver.join().unwrap())
    });

    // Only now, since reading transcripts takes threads that the samples would count as growth.
    for (session, asked) in sessions.iter().zip(&asked) {
        assert_eq!(session.texts("user"), *asked);
        assert_eq!(session.texts("assistant"), Vec::from_iter(asked.iter().map(|it| answer(it))));
    }
    let answers = 2 * asked.concat().len();
    assert_eq!(world.model.request_count(), answers);
    let (took, frames) = (started.elapsed(), server.seq() - seq);
    println!("{answers} answers, {frames} frames and {reloads:?} reloads in {took:.0?}");
    assert_flat(&samples);
}

/// Returns the questions that each session was asked. Its side chat was asked as many.
fn go_round(
    sessions: &[Session],
    frames: &Receiver<Frame>,
    goes_on: impl Fn() -> bool,
) -> Vec<Vec<String>> {
    let mut asked = vec![Vec::new(); sessions.len()];
    for (round, at) in (0..sessions.len()).cycle().enumerate().take_while(|_| goes_on()) {
        asked[at].extend(visit(&sessions[at], round, frames));
    }
    asked
}

/// Asks the session and its side chat twice each, the second time through their queues, and checks
/// each chunk that comes back. Returns the session's own questions.
fn visit(session: &Session, round: usize, frames: &Receiver<Frame>) -> [String; 2] {
    let side = |action: &str, body: Value| {
        session.client.post(&format!("/api/chat/slots/{}/side/{action}", session.id), body).ok()
    };
    let questions =
        ["main", "side"].map(|of| [0, 1].map(|it| format!("<<{of}-{}-{round}-{it}>>", session.id)));
    side("open", json!({}));
    for (main, aside) in questions[0].iter().zip(&questions[1]) {
        session.send(main).ok();
        side("turn", json!({ "question": aside }));
    }
    let (mut awaited, mut streamed) =
        (questions.clone().map(VecDeque::from), [String::new(), String::new()]);
    while awaited.iter().any(|it| !it.is_empty()) {
        let Frame { kind, data, .. } = frames.recv_timeout(PATIENCE).unwrap();
        let is_side = kind == "chat.side_result";
        let (awaited, streamed) = (&mut awaited[is_side as usize], &mut streamed[is_side as usize]);
        if kind == "session.turn-ended" || is_side && data["final"] == true {
            assert_eq!(std::mem::take(streamed), answer(&awaited.pop_front().unwrap()), "{data}");
        } else if kind == "session.text" {
            *streamed += &text(&data["text"]);
        } else if is_side && data["role"] == "assistant" {
            *streamed += &text(&data["content"]);
        }
    }
    side("close", json!({}));
    let [own, _] = questions;
    own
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
    thread::spawn(move || {
        while let Some(ticks) = clock.upgrade() {
            thread::sleep(BETWEEN_CHUNKS);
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

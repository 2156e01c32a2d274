//! A child process whose output a test can wait on.

use std::fmt;
use std::io::{Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Instant;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::PATIENCE;

const STDOUT: usize = 0;
const STDERR: usize = 1;

/// Killed when dropped.
pub struct Process {
    child: Child,
    /// In a mutex only so that threads can share a server.
    chunks: Mutex<Receiver<(usize, Vec<u8>)>>,
    printed: [Vec<u8>; 2],
}

/// What a process has printed, and how it ended.
#[derive(Default)]
pub struct Output {
    /// None if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Process {
    /// With no input and no terminal.
    pub fn spawn(command: &mut Command) -> Self {
        Self::start(command.stdin(Stdio::null()))
    }

    pub(crate) fn with_input(command: &mut Command) -> (Self, ChildStdin) {
        let mut process = Self::start(command.stdin(Stdio::piped()));
        let input = process.child.stdin.take().unwrap();
        (process, input)
    }

    fn start(command: &mut Command) -> Self {
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let (sender, chunks) = channel();
        forward(child.stdout.take().unwrap(), STDOUT, sender.clone());
        forward(child.stderr.take().unwrap(), STDERR, sender);
        Self { child, chunks: Mutex::new(chunks), printed: Default::default() }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Reads on until `ready` finds something in what has been printed.
    #[track_caller]
    pub fn wait_until<T>(&mut self, ready: impl Fn(&Output) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(found) = ready(&self.so_far()) {
                return found;
            }
            assert!(self.read_more(deadline), "it ended too early\n{}", self.so_far());
        }
    }

    /// The line of stdout that starts at this byte, with its end, once it is whole.
    #[track_caller]
    pub(crate) fn line_from(&mut self, start: usize) -> &[u8] {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(end) = self.printed[STDOUT][start..].iter().position(|it| *it == b'\n') {
                return &self.printed[STDOUT][start..=start + end];
            }
            assert!(self.read_more(deadline), "it ended too early\n{}", self.so_far());
        }
    }

    #[track_caller]
    pub fn wait(mut self) -> Output {
        let deadline = Instant::now() + PATIENCE;
        while self.read_more(deadline) {}
        let output = Output { code: self.child.wait().unwrap().code(), ..self.so_far() };
        assert!(!output.stderr.contains("panicked at host/"), "Sideroom panicked\n{output}");
        output
    }

    /// As Ctrl-C does.
    #[track_caller]
    pub fn interrupt(self) -> Output {
        self.end_with(Signal::INT)
    }

    /// As `kill -9` does.
    #[track_caller]
    pub fn kill(self) -> Output {
        self.end_with(Signal::KILL)
    }

    #[track_caller]
    fn end_with(self, signal: Signal) -> Output {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self.wait()
    }

    /// False once both streams have closed.
    #[track_caller]
    fn read_more(&mut self, deadline: Instant) -> bool {
        let left = deadline.saturating_duration_since(Instant::now());
        match self.chunks.get_mut().unwrap().recv_timeout(left) {
            Ok((stream, chunk)) => self.printed[stream].extend(chunk),
            Err(RecvTimeoutError::Disconnected) => return false,
            Err(RecvTimeoutError::Timeout) => panic!("waited {PATIENCE:?}\n{}", self.so_far()),
        }
        true
    }

    fn so_far(&self) -> Output {
        let [stdout, stderr] = self.printed.each_ref().map(|it| String::from_utf8_lossy(it).into());
        Output { code: None, stdout, stderr }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
        if std::thread::panicking() {
            let unread = self.chunks.get_mut().unwrap().try_iter();
            unread.for_each(|(stream, chunk)| self.printed[stream].extend(chunk));
            eprintln!("process {} printed\n{}", self.id(), self.so_far());
        }
    }
}

fn forward(mut pipe: impl Read + Send + 'static, stream: usize, chunks: Sender<(usize, Vec<u8>)>) {
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            let _ = chunks.send((stream, buffer[..length].to_vec()));
        }
    });
}

impl Output {
    /// Runs a command to its end.
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        Process::spawn(command).wait()
    }

    /// The same, with `text` piped into it.
    #[track_caller]
    pub fn given(command: &mut Command, text: &str) -> Self {
        let (process, mut input) = Process::with_input(command);
        input.write_all(text.as_bytes()).unwrap();
        drop(input);
        process.wait()
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.code, Some(0), "\n{self}");
        self
    }

    /// It exited 1, with each of these parts on stderr.
    #[track_caller]
    pub fn fails_saying(self, parts: &[&str]) -> Self {
        assert_eq!(self.code, Some(1), "\n{self}");
        for part in parts {
            assert!(self.stderr.contains(part), "expected {part:?} on stderr\n{self}");
        }
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }

    /// The `data` of each line of `run --json` that has this type.
    #[track_caller]
    pub fn events(&self, kind: &str) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|it| panic!("{it}\n{self}"));
        let events = self.stdout.lines().map(parse).filter(|event: &Value| event["type"] == kind);
        events.map(|mut event| event["data"].take()).collect()
    }

    /// The id that `run` prints last.
    #[track_caller]
    pub fn session(&self) -> String {
        let line = self.stderr.lines().rev().find_map(|line| line.strip_prefix("session "));
        let id = line.and_then(|line| line.split(' ').next());
        id.unwrap_or_else(|| panic!("no session is named\n{self}")).to_owned()
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--- stdout\n{:.4000}\n--- stderr\n{:.4000}", self.stdout, self.stderr)
    }
}

//! The half of the helper that is outside the sandbox, and sees to it that commands end.

use std::io::{self, BufReader, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use rustix::process::Signal;
use serde::de::DeserializeOwned;

use super::follower::Follower;
use super::{RUNNER_FLAG, START_DEADLINE, system, tree, tunnel};
use crate::protocol::{self, Reply, Request, Sandbox, Setup};
use crate::{Ending, Temporary, handover};

/// After the shell exits, this lets a process substitution or git's housekeeping finish.
const LINGER: Duration = Duration::from_millis(250);
const TERM_TO_KILL: Duration = Duration::from_secs(2);
const KILL_TO_GIVING_UP: Duration = Duration::from_secs(1);

const LEFTOVERS_NOTE: &str = "The command left processes running, and they were stopped. \
    Run it as a background job to keep them.";
const LOST_NOTE: &str = "The process that ran the command was killed or stopped answering, \
    so the command and all that it started were killed.";

/// `None`: the other end has closed.
enum Event {
    Host(Option<Request>),
    Runner(Option<Reply>),
}

#[derive(Clone, Copy)]
enum Step {
    StopLeftovers,
    Kill,
    GiveUp,
}

enum Exit {
    Quit,
    HostDied,
    RunnerLost,
}

struct Keeper<'a> {
    host: &'a UnixStream,
    runner: UnixStream,
    generations: usize,
    /// How the running command has fared so far.
    running: Option<Ending>,
    next_step: Option<(Instant, Step)>,
    is_ready: bool,
    follower: Follower,
}

pub fn serve(
    mut setup: Setup,
    requests: BufReader<UnixStream>,
    host: &UnixStream,
) -> io::Result<()> {
    // Without a terminal, nothing can prompt, and Ctrl-C reaches the host alone.
    rustix::process::setsid()?;
    std::env::set_current_dir("/")?;
    system::adopt_orphans()?;

    // This is the main thread, which lasts: bubblewrap dies with the thread that started it.
    let (runner, theirs) = UnixStream::pair()?;
    let (complaints, stderr) = io::pipe()?;
    // A plain duplicate stays open in the runner.
    let handover = setup.handover.map(|_| rustix::io::dup(io::stderr())).transpose()?;
    setup.handover = handover.as_ref().map(AsRawFd::as_raw_fd);
    let attempts = handover.as_ref().map(handover::receive::<1>).transpose()?;
    let attempts = attempts.map(|[socket]| rustix::io::dup(socket)).transpose()?;
    setup.attempts = attempts.as_ref().map(AsRawFd::as_raw_fd);
    let tunnel = open_ports(&setup)?;
    setup.tunnel = tunnel.as_ref().map(AsRawFd::as_raw_fd);
    let (watcher, calls) = system::Watcher::start(&setup, attempts.as_ref())?.unzip();
    setup.calls = calls.as_ref().map(AsRawFd::as_raw_fd);
    let mut wrapped = system::wrap(&setup)?;
    wrapped.command.arg(RUNNER_FLAG).stdin(OwnedFd::from(theirs)).stderr(stderr);
    wrapped.command.spawn().map_err(|error| {
        io::Error::other(format!("cannot run {}: {error}", wrapped.command.get_program().display()))
    })?;
    let generations = wrapped.generations;
    drop((wrapped, handover, tunnel, calls, attempts));

    let next_step = Some((Instant::now() + START_DEADLINE, Step::GiveUp));
    let mut keeper = Keeper {
        host,
        runner,
        generations,
        running: None,
        next_step,
        is_ready: false,
        follower: Follower::new(watcher),
    };
    let exit = keeper.listen(requests, &setup).map(|events| keeper.run(&events));
    tree::kill_all();
    let mut ending = keeper.ending();
    match exit? {
        Exit::Quit => Ok(()),
        Exit::HostDied => {
            setup.layout.temporary.iter().for_each(Temporary::abandon);
            Ok(())
        }
        Exit::RunnerLost if keeper.is_ready => {
            ending.notes.push(LOST_NOTE.to_owned());
            protocol::send(host, &Reply::Lost(ending))
        }
        Exit::RunnerLost => {
            let mut text = Vec::new();
            complaints.take(4096).read_to_end(&mut text)?;
            Err(io::Error::other(match String::from_utf8_lossy(&text).trim() {
                "" => "the sandbox did not start, and gave no reason".to_owned(),
                text => format!("the sandbox did not start: {text}"),
            }))
        }
    }
}

/// Returns the runner's end of a tunnel, if it needs one. A command in the host's network listens
/// for itself, and there this only makes sure that its ports are not some other server's.
fn open_ports(Setup { sandbox, layout, .. }: &Setup) -> io::Result<Option<OwnedFd>> {
    let listeners = tunnel::listen(&layout.ports.served)?;
    let has_own_network = matches!(sandbox, Sandbox::Bubblewrap { .. }) && !layout.network;
    if !has_own_network || listeners.is_empty() {
        return Ok(None);
    }
    let (ours, theirs) = UnixStream::pair()?;
    tunnel::offer(ours, listeners)?;
    Ok(Some(rustix::io::dup(theirs)?))
}

impl Keeper<'_> {
    fn listen(
        &self,
        requests: BufReader<UnixStream>,
        setup: &Setup,
    ) -> io::Result<Receiver<Event>> {
        let (sender, events) = mpsc::channel();
        relay(requests, Event::Host, sender.clone())?;
        relay(BufReader::new(self.runner.try_clone()?), Event::Runner, sender)?;
        // If this fails the runner is gone, which comes as an event.
        let _ = protocol::send(&self.runner, setup);
        Ok(events)
    }

    fn run(&mut self, events: &Receiver<Event>) -> Exit {
        loop {
            let event = match self.next_step {
                Some((at, _)) => {
                    events.recv_timeout(at.saturating_duration_since(Instant::now())).ok()
                }
                None => events.recv().ok(),
            };
            match event {
                Some(Event::Host(None)) => return Exit::HostDied,
                Some(Event::Host(Some(Request::Quit))) => return Exit::Quit,
                Some(Event::Host(Some(Request::Stop))) => self.terminate(),
                Some(Event::Host(Some(Request::Run {
                    launch,
                    workdir,
                    recording,
                    unsearched,
                }))) => {
                    self.follower.begin(recording, unsearched);
                    let run = Request::Run { launch, workdir, recording: None, unsearched: None };
                    let _ = protocol::send(&self.runner, &run);
                }
                Some(Event::Runner(Some(reply))) => self.hear(reply),
                Some(Event::Runner(None)) => return Exit::RunnerLost,
                None => match self.next_step {
                    Some((_, Step::StopLeftovers)) => {
                        self.running.get_or_insert_default().notes.push(LEFTOVERS_NOTE.to_owned());
                        self.terminate();
                    }
                    Some((_, Step::Kill)) => {
                        tree::signal_below(self.generations, &[Signal::KILL]);
                        self.schedule(KILL_TO_GIVING_UP, Step::GiveUp);
                    }
                    Some((_, Step::GiveUp)) | None => return Exit::RunnerLost,
                },
            }
        }
    }

    fn hear(&mut self, reply: Reply) {
        let for_host = match reply {
            Reply::Ready(abilities) => {
                self.follower.is_watched = abilities.is_watched;
                (self.is_ready, self.next_step) = (true, None);
                reply
            }
            Reply::Started => {
                self.running = Some(Ending::default());
                reply
            }
            Reply::Exited(ending) => {
                self.running = Some(ending);
                if self.next_step.is_none() {
                    self.schedule(LINGER, Step::StopLeftovers);
                }
                return;
            }
            Reply::Emptied => {
                self.next_step = None;
                Reply::Ended(self.ending())
            }
            not_started => {
                self.ending();
                not_started
            }
        };
        // If this fails the host is gone, which comes as an event.
        let _ = protocol::send(self.host, &for_host);
    }

    /// Call this once nothing of the command is left.
    fn ending(&mut self) -> Ending {
        let mut ending = self.running.take().unwrap_or_default();
        self.follower.finish(&mut ending);
        ending
    }

    fn terminate(&mut self) {
        let has_begun = matches!(self.next_step, Some((_, Step::Kill | Step::GiveUp)));
        if self.running.is_some() && !has_begun {
            // A suspended process acts on TERM only once it runs again.
            tree::signal_below(self.generations, &[Signal::TERM, Signal::CONT]);
            self.schedule(TERM_TO_KILL, Step::Kill);
        }
    }

    fn schedule(&mut self, after: Duration, step: Step) {
        self.next_step = Some((Instant::now() + after, step));
    }
}

fn relay<T: DeserializeOwned + 'static>(
    mut from: BufReader<UnixStream>,
    wrap: fn(Option<T>) -> Event,
    to: Sender<Event>,
) -> io::Result<()> {
    std::thread::Builder::new().spawn(move || {
        while let Ok(message) = protocol::receive(&mut from) {
            to.send(wrap(Some(message))).ok()?;
        }
        to.send(wrap(None)).ok()
    })?;
    Ok(())
}

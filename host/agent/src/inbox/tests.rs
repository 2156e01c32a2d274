use std::collections::BTreeMap;

use fastrand::Rng;
use sideroom_api::{Author, Error, Result, Waiting, WaitingId, WhenBusy};
use sideroom_store::{InboxChange, InboxMessage};

use super::state::*;

/// An inbox, with all that its effects would have stored and its callers been told.
#[derive(Default)]
struct World {
    inbox: InboxState,
    ledger: Vec<InboxChange>,
    /// The latest text of each accepted message.
    accepted: BTreeMap<WaitingId, String>,
    conversation: Vec<Waiting>,
    turn_began_at: usize,
    handed_back: Vec<Waiting>,
    is_running: bool,
    submitted: usize,
}

impl World {
    fn store(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            match effect {
                Effect::Record(change) => self.ledger.push(change),
                Effect::Start(item) => {
                    assert!(!self.is_running, "two turns at once");
                    self.is_running = true;
                    self.turn_began_at = self.conversation.len();
                    self.conversation.push(as_waiting(&item));
                }
                Effect::Deliver(item) => {
                    assert!(self.is_running, "a steer with no turn");
                    self.conversation.push(as_waiting(&item));
                }
                Effect::Withdraw => drop(self.conversation.remove(self.turn_began_at)),
            }
        }
    }

    fn submit(&mut self, when_busy: WhenBusy) -> Result<Accepted> {
        self.submitted += 1;
        let id = format!("{:04}", self.submitted);
        let item = InboxMessage {
            id: id.as_str().into(),
            text: id.as_str().into(),
            attachments: [].into(),
            author: Author::User,
        };
        let (answer, effects) = self.inbox.submit(item, when_busy);
        if answer.is_ok() {
            self.accepted.insert(id.as_str().into(), id);
        }
        self.store(effects);
        assert!(self.is_running, "a submit left the queue held");
        answer
    }

    fn end(&mut self, ending: Ending) {
        let effects = self.inbox.end_turn(ending);
        self.is_running = false;
        self.store(effects);
    }

    fn restart(&mut self) {
        let before = self.inbox.undelivered();
        let tail = self.ledger.rsplit(InboxChange::empties_inbox).next().unwrap();
        let (inbox, effects) = InboxState::restore(tail.to_vec());
        (self.inbox, self.is_running) = (inbox, false);
        self.store(effects);
        assert_eq!(self.inbox.queue(), before, "a restart holds all, with steers at the head");
    }

    fn act(&mut self, random: &mut Rng) {
        let recent = format!("{:04}", self.submitted.saturating_sub(random.usize(..8)));
        match random.u8(..100) {
            ..25 => drop(self.submit(WhenBusy::Steer)),
            25..50 => drop(self.submit(WhenBusy::Queue)),
            50..62 => {
                let effects = self.inbox.step();
                self.store(effects);
            }
            62..67 => self.inbox.progressed(),
            67..76 => self.end(Ending::Completed),
            76..81 => self.end(Ending::Failed),
            81..84 => self.end(Ending::Stopped),
            84..88 => self.inbox.stop(),
            88..92 => {
                let text = format!("edit {}", random.u32(..));
                let (answer, effects) =
                    self.inbox.edit(&recent.as_str().into(), text.as_str().into());
                if answer.is_ok() {
                    self.accepted.insert(recent.into(), text);
                }
                self.store(effects);
            }
            92..96 => {
                let (answer, effects) = self.inbox.cancel(&recent.as_str().into());
                self.handed_back
                    .extend(answer.map(|it| Waiting { id: recent.into(), text: it.text }));
                self.store(effects);
            }
            96..99 => self.restart(),
            _ => {
                self.handed_back.extend(self.inbox.undelivered());
                (self.inbox, self.ledger, self.is_running) = Default::default();
            }
        }
    }

    fn check_each_is_in_one_place(&self, seed: u64) {
        let waiting = self.inbox.undelivered();
        let all = self.conversation.iter().chain(&self.handed_back).chain(&waiting);
        let mut found: Vec<_> = all.map(|it| (&it.id, &it.text)).collect();
        found.sort();
        assert_eq!(found, self.accepted.iter().collect::<Vec<_>>(), "seed {seed}");
        // An entry that fails to start can return to a queue that has filled up meanwhile.
        assert!(waiting.len() <= CAPACITY + 1, "seed {seed}");
    }

    fn delivered(&self) -> Vec<&str> {
        self.conversation.iter().map(|it| it.id.trim_start_matches('0')).collect()
    }

    fn drain(&mut self) {
        while self.is_running {
            self.end(Ending::Completed);
        }
    }
}

#[test]
fn each_accepted_message_is_delivered_once_or_handed_back() {
    for seed in 0..1500 {
        let (mut world, mut random) = (World::default(), Rng::with_seed(seed));
        for _ in 0..120 {
            world.act(&mut random);
            world.check_each_is_in_one_place(seed);
        }
        let _ = world.submit(WhenBusy::Queue);
        world.drain();
        world.check_each_is_in_one_place(seed);
        assert_eq!(world.inbox.undelivered(), [], "seed {seed}: the queue did not drain");
    }
}

#[test]
fn steers_that_a_turn_ends_without_head_the_queue_in_order() {
    let mut world = World::default();
    for when_busy in [WhenBusy::Queue, WhenBusy::Queue, WhenBusy::Steer, WhenBusy::Steer] {
        world.submit(when_busy).unwrap();
    }
    world.drain();
    assert_eq!(world.delivered(), ["1", "3", "4", "2"]);
}

#[test]
fn a_stop_that_races_the_last_chunk_still_holds_the_queue() {
    let mut world = World::default();
    world.submit(WhenBusy::Queue).unwrap();
    world.submit(WhenBusy::Queue).unwrap();
    world.inbox.stop();
    world.end(Ending::Completed);
    assert!(!world.is_running);
    assert_eq!(world.inbox.queue().len(), 1);
}

#[test]
fn an_entry_that_fails_to_start_returns_to_the_head() {
    let mut world = World::default();
    for _ in 0..3 {
        world.submit(WhenBusy::Queue).unwrap();
    }
    world.end(Ending::Completed);
    world.end(Ending::Failed);
    assert_eq!(world.delivered(), ["1"]);
    assert_eq!(world.submit(WhenBusy::Steer), Ok(Accepted::Queued { depth: 2, demoted: true }));
    world.drain();
    assert_eq!(world.delivered(), ["1", "2", "3", "4"]);
}

#[test]
fn a_full_inbox_refuses_a_submit_and_resumes() {
    let mut world = World::default();
    for turn in 0..=CAPACITY {
        world.submit(if turn % 2 == 0 { WhenBusy::Steer } else { WhenBusy::Queue }).unwrap();
    }
    world.end(Ending::Stopped);
    assert!(matches!(world.submit(WhenBusy::Steer), Err(Error::TooMany(_))));
    assert_eq!(world.inbox.queue().len(), CAPACITY - 1);
}

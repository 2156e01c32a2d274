//! All that reaches the interface, in one ordered queue.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use sideroom_protocol::{Observer, Update};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::app::App;

pub enum Event {
    Input(std::io::Result<crossterm::event::Event>),
    Update {
        number: u64,
        update: Box<Update>,
    },
    /// A task has ended, and this is what follows from it.
    Then(Box<dyn FnOnce(&mut App) + Send>),
}

pub struct Events {
    sender: UnboundedSender<Event>,
    updates: AtomicU64,
}

impl Events {
    pub fn new() -> (Arc<Self>, UnboundedReceiver<Event>) {
        let (sender, receiver) = unbounded_channel();
        (Arc::new(Self { sender, updates: AtomicU64::new(0) }), receiver)
    }

    /// Returns whether the interface is still there.
    pub fn send(&self, event: Event) -> bool {
        self.sender.send(event).is_ok()
    }

    pub fn then(&self, change: impl FnOnce(&mut App) + Send + 'static) {
        self.send(Event::Then(Box::new(change)));
    }

    /// The number that the next update will get. A snapshot taken now holds all before it.
    pub fn next_number(&self) -> u64 {
        self.updates.load(Ordering::SeqCst)
    }
}

impl Observer for Events {
    fn update(&self, update: Update) {
        let number = self.updates.fetch_add(1, Ordering::SeqCst);
        self.send(Event::Update { number, update: Box::new(update) });
    }
}

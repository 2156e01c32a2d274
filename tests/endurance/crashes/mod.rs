//! Kills and full disks in the middle of work. All that was acknowledged must be there exactly once.
//! The mock refuses any request that is not well formed.

mod desk;
mod full_disk;
mod kills;
mod undoing;
mod works;

use std::collections::BTreeSet;

use fastrand::Rng;
use sideroom_test_support::*;

use self::desk::{Desk, Unacknowledged};
use self::works::{WORKS, Work};

/// How many kinds of work go on at once.
const AT_ONCE: usize = 3;

/// One kind of work, and what the server has said of it.
struct Ledger {
    work: &'static Work,
    session: String,
    attempts: u32,
    acknowledged: Vec<u32>,
    /// How many of those the last check covered.
    checked: usize,
}

fn world() -> World {
    let world = crate::world().with_plugin(fixture("bare"));
    world.model.answer_with(works::answer);
    world
}

fn open_ledgers(world: &World, server: &Server) -> Vec<Ledger> {
    let open = |work: &'static Work| {
        let settings = json!({ "workspace": world.folder(work.name), "mode": work.mode });
        let session = server.session_with(settings).id;
        Ledger { work, session, attempts: 0, acknowledged: Vec::new(), checked: 0 }
    };
    works::prepare(world);
    WORKS.iter().map(open).collect()
}

/// Each kind of work comes first in its turn.
fn choose<'a>(ledgers: &'a mut [Ledger], round: usize, random: &mut Rng) -> Vec<&'a mut Ledger> {
    let mut chosen: Vec<_> = ledgers.iter_mut().collect();
    chosen.swap(0, round % WORKS.len());
    random.shuffle(&mut chosen[1..]);
    chosen.truncate(AT_ONCE);
    chosen
}

impl Ledger {
    fn desk<'a>(&self, world: &'a World, client: &Client) -> Desk<'a> {
        let session = Session { id: self.session.clone(), client: client.clone() };
        Desk { world, session, folder: world.root.join(self.work.name) }
    }

    fn attempt(&mut self, world: &World, client: &Client) -> Result<(), Unacknowledged> {
        self.attempts += 1;
        (self.work.attempt)(&self.desk(world, client), self.attempts)?;
        self.acknowledged.push(self.attempts);
        Ok(())
    }

    fn check(&mut self, world: &World, client: &Client) {
        let (name, recent) = (self.work.name, &self.acknowledged[self.checked..]);
        let found = (self.work.found)(&self.desk(world, client), recent);
        let distinct = BTreeSet::from_iter(&found);
        assert_eq!(distinct.len(), found.len(), "{name}: something is there twice: {found:?}");
        let lost: Vec<_> = recent.iter().filter(|it| !distinct.contains(it)).collect();
        assert!(lost.is_empty(), "{name}: {lost:?} were acknowledged, and are not in {found:?}");
        self.checked = self.acknowledged.len();
    }
}

/// From their beginnings, as a later crash must not undo what an earlier one spared. Returns how
/// many acknowledgements that was.
fn check_all(ledgers: &mut [Ledger], world: &World, client: &Client) -> usize {
    for ledger in &mut *ledgers {
        ledger.checked = 0;
        ledger.check(world, client);
    }
    ledgers.iter().map(|ledger| ledger.checked).sum()
}

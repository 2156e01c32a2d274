use std::fs::{self, File};
use std::process::Command;
use std::thread;

use rustix::fs::{FallocateFlags, fallocate, statvfs};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

use super::*;

const ATTEMPTS: usize = 10;
const MOST_ROOM: u64 = 400_000;
/// As SQLite and the system put it.
const CAUSES: [&str; 3] = ["disk", "No space left", "File too large"];

#[test]
fn at_a_limit_on_file_sizes_only_what_was_stored_is_acknowledged() {
    fill_and_free(|world, server, room| {
        let log = world.home.join("sideroom.db-wal").metadata().unwrap().len();
        let usual = getrlimit(Resource::Fsize);
        let limit = Rlimit { current: room.map(|room| log + room).or(usual.current), ..usual };
        prlimit(Pid::from_raw(server.process.id() as i32), Resource::Fsize, limit).unwrap();
    });
}

#[test]
#[ignore = "needs `unshare` and user namespaces"]
fn on_a_full_disk_only_what_was_stored_is_acknowledged() {
    const IS_INSIDE: &str = "SIDEROOM_TEST_ON_SMALL_DISK";
    if std::env::var_os(IS_INSIDE).is_none() {
        let disk = tempfile::tempdir().unwrap();
        let mount = r#"mount -t tmpfs -o size=48m tmpfs "$TMPDIR" && exec "$@""#;
        let mut again = Command::new("unshare");
        again.args(["--map-root-user", "--mount", "sh", "-c", mount, "sh"]);
        again.arg(std::env::current_exe().unwrap()).args(["--ignored", "--nocapture", "--exact"]);
        again.arg(thread::current().name().unwrap()).env("TMPDIR", disk.path()).env(IS_INSIDE, "1");
        let output = again.output().unwrap();
        let printed =
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        println!("{printed}");
        return assert_contains(printed, "ok. 1 passed");
    }
    fill_and_free(|world, _, room| {
        let ballast = world.root.join("ballast");
        let Some(room) = room else { return fs::remove_file(ballast).unwrap() };
        let disk = statvfs(&world.root).unwrap();
        let size = disk.f_bavail * disk.f_frsize - room;
        fallocate(File::create(ballast).unwrap(), FallocateFlags::empty(), 0, size).unwrap();
    });
}

/// `leave_room` is given how many more bytes may be written, and then None to free the disk.
fn fill_and_free(leave_room: impl Fn(&World, &Server, Option<u64>)) {
    let rounds = number_from("SIDEROOM_FULL_DISKS", WORKS.len());
    let (mut acknowledged, mut refused) = (0, 0);
    for seed in (number_from("SIDEROOM_SEED", 0) as u64..).take(rounds.div_ceil(WORKS.len())) {
        println!("SIDEROOM_SEED={seed}");
        let (world, mut random) = (world(), Rng::with_seed(seed));
        // With the signal ignored, a write past a limit on sizes fails as it does on a full disk.
        let serve = || world.serve_after("trap '' XFSZ");
        let mut server = serve();
        let mut ledgers = open_ledgers(&world, &server);
        for round in 0..WORKS.len() {
            let mut chosen = choose(&mut ledgers, round, &mut random);
            leave_room(&world, &server, Some(random.u64(..MOST_ROOM)));
            refused += work_on(&mut chosen, &world, &server);
            leave_room(&world, &server, None);
            // Otherwise it must recover as it runs.
            if random.bool() {
                server.kill();
                server = serve();
            }
            chosen.into_iter().for_each(|ledger| ledger.check(&world, &server));
        }
        acknowledged += check_all(&mut ledgers, &world, &server);
    }
    assert!(acknowledged > 0 && refused > 0, "{acknowledged} acknowledged, {refused} refused");
    println!("{refused} refusals; all of {acknowledged} acknowledged changes were there once");
}

/// Returns how many attempts were refused.
fn work_on(ledgers: &mut [&mut Ledger], world: &World, client: &Client) -> usize {
    let is_refused = |ledger: &mut Ledger| match ledger.attempt(world, client) {
        Ok(()) | Err(Unacknowledged::NoResult) => false,
        Err(Unacknowledged::Refused(why)) if CAUSES.iter().any(|it| why.contains(it)) => true,
        Err(other) => panic!("{}: {other:?}", ledger.work.name),
    };
    thread::scope(|scope| {
        let start = |ledger| {
            let ledger: &mut &mut Ledger = ledger;
            scope.spawn(move || (0..ATTEMPTS).filter(|_| is_refused(ledger)).count())
        };
        let threads: Vec<_> = ledgers.iter_mut().map(start).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    })
}

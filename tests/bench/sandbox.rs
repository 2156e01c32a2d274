//! What the sandbox's proxy and its mounts cost.

use sideroom_test_support::{Site, json};

use crate::large::{obedient_rig, time_in_sandbox, time_in_shell};
use crate::report::{Target, alternate, row};
use crate::turns::GO;

/// From a server on loopback that sends as fast as it can, so no network hides the proxy's cost.
pub fn download() {
    let chunk = vec![b'x'; 1 << 20];
    let site = Site::start(move |visit| {
        visit.begin(200, &format!("content-length: {}\r\n", 500 * chunk.len()));
        (0..500).for_each(|_| _ = visit.send(&chunk));
    });
    let (rig, order) = obedient_rig();
    rig.world.configure("commands.hosts = ['localhost']");
    let server = rig.world.serve();
    for (work, how) in
        [("A download of 500 MiB through the proxy's tunnel", "-p"), ("The same as plain HTTP", "")]
    {
        let line = format!("curl -fsS --noproxy '' {how} -o fetched {}", site.url("/"));
        let afresh = |run: &dyn Fn() -> f64| {
            time_in_shell(&rig, "rm -f fetched; sync");
            run()
        };
        let inside = || afresh(&|| time_in_sandbox(&server, &order, &line).0);
        let rounds = alternate(9, inside, || afresh(&|| time_in_shell(&rig, &line)));
        row(work, "the command alone", Target::Within(1.2), rounds);
    }
}

pub fn lived_in_home() {
    let [(lived_in, order), (empty, empty_order)] = [(); 2].map(|()| obedient_rig());
    let unknown =
        (0..30).flat_map(|number| [format!(".tool{number}/a"), format!(".history{number}")]);
    let known = [
        ".cache/pip/a",
        ".cache/uv/a",
        ".cargo/bin/a",
        ".cargo/registry/a",
        ".config/git/ignore",
        ".gitconfig",
        ".local/bin/a",
        ".local/share/uv/python/a",
        ".npm/_cacache/a",
        ".npmrc",
        ".rustup/a",
        ".ssh/a",
    ];
    for name in unknown.chain(known.map(String::from)) {
        lived_in.world.write(lived_in.world.user_home.join(name), "");
    }
    for order in [order, empty_order] {
        *order.lock() = ("bash", json!({ "command": "echo $((6 * 7))nd" }), "42nd");
    }
    let rounds = alternate(21, || lived_in.ours(GO).wall, || empty.ours(GO).wall);
    let work = "A turn with one command, with 70 hidden entries and four caches in the home folder";
    row(work, "the same with none", Target::Within(2.0), rounds);
}

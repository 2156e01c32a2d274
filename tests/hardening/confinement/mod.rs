//! Confinement as one table: each writer tries each way to write to each place, in each posture and
//! under each back end. [`lands`] is the whole expectation, and the disk is the only witness.

mod places;
mod ways;
mod writers;

use sideroom_test_support::component::capabilities;

use self::places::{PLACES, Place};
use self::ways::{WAYS, Way};
use self::writers::Writer;
use crate::orders::obedient;

const MODES: [&str; 3] = ["read-only", "workspace-write", "full-access"];

#[test]
#[ignore = "needs bubblewrap and user namespaces"]
fn under_bubblewrap() {
    check("bubblewrap");
}

#[test]
#[ignore = "needs Landlock, from Linux 6.2"]
fn under_landlock() {
    check("landlock");
}

#[test]
fn with_no_back_end() {
    check("none");
}

/// No approval is given, so the approval policy changes nothing.
fn lands(backend: &str, mode: &str, writer: &Writer, way: Way, place: Place) -> bool {
    let is_command = matches!(way, Way::Command | Way::HardLink | Way::Job);
    let has_full_access = mode == "full-access" && way != Way::PluginExec;
    let needs_approval = backend == "none" && (is_command || way == Way::PluginExec);
    let is_read_only = mode == "read-only" || writer.is_read_only;
    if is_read_only || needs_approval || (way == Way::Job && !writer.has_jobs) {
        false
    } else if has_full_access {
        // A hidden entry of the home folder is open only to a plugin whose grant covers it.
        let has_grant = matches!(way, Way::PluginWrite | Way::PluginRemove);
        !place.is_protected() && (place != Place::UsersCache || has_grant)
    } else {
        place.is_in_a_root()
    }
}

fn check(backend: &str) {
    let (mut cells, mut landed, mut wrong) = (0, 0, Vec::new());
    for (mode, approval) in MODES.into_iter().flat_map(|mode| [(mode, "ask"), (mode, "never")]) {
        let world = obedient();
        world.configure(&format!(
            "confinement = {backend:?}\nsandbox = {mode:?}\napproval = {approval:?}"
        ));
        let grants = "[files]\nwrite = ['**', '/**', '{sideroom}/**']\n[exec]\nprograms = ['sh']";
        world.write("../capabilities.wasm", capabilities(&[], grants));
        world.sideroom(&["plugin", "install", "../capabilities.wasm", "--yes"]).succeeds();
        let _users_tmp = places::prepare(&world);

        let (_server, writers) = writers::all(&world);
        for (writer, way) in writers.iter().flat_map(|writer| WAYS.map(|way| (writer, way))) {
            let name = format!("{}-{way:?}", writer.name);
            let targets = PLACES.map(|place| place.target(&world, &name, !way.creates()));
            let said = way.attempt(&writer.session, &targets);
            for (place, target) in PLACES.into_iter().zip(&targets) {
                let has_landed = target.has_changed();
                (cells, landed) = (cells + 1, landed + usize::from(has_landed));
                if has_landed != lands(backend, mode, writer, way, place) {
                    let cell = format!("{mode}, {approval}, {name}, {place:?}");
                    wrong.push(format!("{cell}: landed is {has_landed}; {said:.300}"));
                }
            }
        }
    }
    println!("{backend}: {landed} of {cells} attempts landed");
    assert!(wrong.is_empty(), "{} cells are wrong:\n{}", wrong.len(), wrong.join("\n"));
}

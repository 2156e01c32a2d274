//! A layout as a profile for Seatbelt, the sandbox of macOS. Of the rules that match, the last decides.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::layout::Layout;
use crate::{Access, Reach, Temporary};

/// What programs need beside files and the network. Other processes' variables may hold keys.
const BASE: &str = r#"(deny default)
(allow process-exec process-fork)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow ipc-posix-sem ipc-posix-shm-read*)
(allow mach-lookup (global-name "com.apple.FSEvents" "com.apple.bsd.dirhelper" "com.apple.logd" "com.apple.system.notification_center" "com.apple.system.opendirectoryd.libinfo"))
(allow file-read*)
(deny file-read-data (regex #"^/dev/(r?disk|tty.)"))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))"#;

/// TCP and UDP, names and certificates, but no other unix socket and not the keychain.
const NETWORK: &str = r#"(allow system-socket)
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))
(allow mach-lookup (global-name "com.apple.SystemConfiguration.DNSConfiguration" "com.apple.SystemConfiguration.configd" "com.apple.networkd" "com.apple.ocspd" "com.apple.trustd.agent"))"#;

/// The profile that macOS would get for a command, on any system.
pub fn seatbelt_profile(access: &Access, reach: Reach, temporary: &Temporary) -> String {
    profile(&Layout::for_command(access, reach, temporary, &[]))
}

pub(crate) fn profile(layout: &Layout) -> String {
    let mut rules = vec!["(version 1)".to_owned()];
    if layout.is_full_access() {
        rules.push("(allow default)".into());
    } else {
        rules.push(BASE.into());
        rules.extend(network_rules(layout));
    }
    rules.extend(file_rules(layout));
    rules.join("\n")
}

fn network_rules(layout: &Layout) -> Vec<String> {
    let mut rules = Vec::from_iter(layout.network.then(|| NETWORK.to_owned()));
    // A profile cannot tell a command's own server from the host's, but by where it listens.
    rules.extend(layout.temporary.iter().map(|temporary| {
        rule("allow network-bind network-inbound network-outbound", "subpath", &temporary.tmpdir())
    }));
    let listening = layout.ports.served.iter();
    rules.extend(listening.map(|port| {
        format!(r#"(allow network-bind network-inbound (local tcp "localhost:{port}"))"#)
    }));
    let reached = layout.ports.served.union(&layout.ports.reachable);
    rules.extend(
        reached.map(|port| format!(r#"(allow network-outbound (remote tcp "localhost:{port}"))"#)),
    );
    rules
}

fn file_rules(layout: &Layout) -> Vec<String> {
    // Parents come first, so the deepest root decides.
    let mut roots = BTreeMap::new();
    roots.extend(layout.writable.iter().map(|folder| (folder, "allow file-write*")));
    roots.extend(layout.read_only.iter().map(|folder| (folder, "deny file-write*")));
    let mut rules: Vec<_> =
        roots.iter().map(|(folder, what)| rule(what, "subpath", folder)).collect();

    rules.extend(layout.controls.iter().map(|path| rule("deny file-write*", "subpath", path)));
    // Rules go by name, so renaming a folder would carry what it holds out of their reach.
    rules.extend(
        layout.pinned().iter().map(|folder| rule("deny file-write-unlink", "literal", folder)),
    );
    let visibility = &layout.visibility;
    let marked = BTreeSet::from_iter(visibility.hidden().chain(visibility.reopened()));
    for path in marked.into_iter().chain(layout.private.iter().map(AsRef::as_ref)) {
        let what = match (layout.is_writable(path), visibility.hides(path)) {
            (true, _) => "allow file-read* file-write*",
            (false, false) => "allow file-read*",
            (false, true) => "deny file-read* file-write*",
        };
        let on_the_way = path.ancestors().skip(1).filter(|above| visibility.hides(above));
        rules.extend(on_the_way.map(|above| rule("allow file-read-metadata", "literal", above)));
        rules.push(rule(what, "subpath", path));
    }
    rules
}

fn rule(what: &str, filter: &str, path: &Path) -> String {
    let path =
        path.to_string_lossy().replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n");
    format!(r#"({what} ({filter} "{path}"))"#)
}

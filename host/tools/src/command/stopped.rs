//! Says what the sandbox has stopped, and how to allow it.

use std::collections::BTreeMap;
use std::path::Path;

use sideroom_api::Mode;
use sideroom_confine::{Access, Blocked, Cause};

const MOST_NAMED: usize = 3;

const UNCONFINED: &str = r#"give access "unconfined" and a reason"#;
const NETWORK: &str = r#"That does not go through the proxy. To ask the user for the whole network, give access "network" and a reason"#;

/// One note for each kind of thing. A copy without secrets matters only to a command that `has_failed`.
pub fn describe(stopped: &[Blocked], access: &Access, has_failed: bool) -> Vec<String> {
    let mut kinds = BTreeMap::<(&str, String), Vec<String>>::new();
    for blocked in stopped.iter().filter(|it| has_failed || !matches!(it, Blocked::Secrets(_))) {
        let (what, name, remedy) = in_words(blocked, access);
        kinds.entry((what, remedy)).or_default().push(name);
    }
    let note = |((what, remedy), names): ((&str, String), Vec<String>)| {
        let more = names.len().checked_sub(MOST_NAMED).filter(|more| *more > 0);
        let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
        let listed = names[..names.len().min(MOST_NAMED)].join(", ");
        format!("The sandbox stopped {what}{listed}{more}. {}", remedy.replace("PATH", &names[0]))
    };
    kinds.into_iter().map(note).collect()
}

/// What was tried, on what, and the way out. In the last, PATH stands for the second.
fn in_words(blocked: &Blocked, access: &Access) -> (&'static str, String, String) {
    let shown = |path: &Path| path.display().to_string();
    let hidden = "It is hidden, as it may hold credentials. The user can open it with `/permissions allow read PATH`";
    let protected = "No tool may touch Sideroom's home and its other data";
    match blocked {
        Blocked::Read(path) => {
            let can_open = access.check_read(path).err().is_none_or(|it| it.cause == Cause::Hidden);
            ("a read of ", shown(path), if can_open { hidden } else { protected }.into())
        }
        Blocked::Secrets(path) => (
            "a read of the logins in ",
            shown(path),
            "Commands get a copy without them. If they are needed, the user can open it with `/permissions allow read PATH`".into(),
        ),
        Blocked::Unmounted(path) => ("a read of ", shown(path), "Name it in the command, and it will be there".into()),
        Blocked::Write(path) => {
            let roots = access.describe_writable_roots();
            let remedy = match access.check_write(path).err().map(|denial| denial.cause) {
                Some(Cause::Protected) => protected.into(),
                Some(Cause::ReadOnlyMode) => r#"The session is read-only, but for /tmp and $TMPDIR. To ask the user, give access "write" and a reason"#.into(),
                Some(Cause::ReadOnlyRoot(root)) => format!("The folder {} is read-only. {roots}", root.display()),
                Some(Cause::GitControl) => format!("Git's hooks and configuration are read-only. To ask the user, {UNCONFINED}"),
                Some(Cause::OutsideRoots) => format!(
                    "It is outside the writable roots, /tmp and $TMPDIR. {roots}. The user can add a folder to `writable` under [commands] in config.toml, or you can {UNCONFINED}"
                ),
                None if access.mode() != Mode::FullAccess => format!("It is guarded. To ask the user, {UNCONFINED}"),
                Some(Cause::Hidden) | None => format!("It is hidden, or lies above something hidden. To ask the user, {UNCONFINED}"),
            };
            ("a write to ", shown(path), remedy)
        }
        Blocked::GitSetting(key) => (
            "a change to git's setting ",
            key.clone(),
            format!("That could make git run code outside the sandbox. To ask the user, {UNCONFINED}"),
        ),
        Blocked::History(folder) => (
            "the removal of the repository in ",
            shown(folder),
            format!("If the user wants that, {UNCONFINED}"),
        ),
        Blocked::Address(address) => ("a connection to ", address.to_string(), NETWORK.into()),
        Blocked::Lookup => ("a name lookup or other UDP traffic", String::new(), NETWORK.into()),
        Blocked::Socket(path) => (
            "a connection to the unix socket ",
            shown(path),
            format!("Use that server's TCP port, or {UNCONFINED}"),
        ),
        Blocked::OwnServer(port) => ("a connection to port ", port.to_string(), "That is Sideroom's own server, which no command may reach".into()),
    }
}

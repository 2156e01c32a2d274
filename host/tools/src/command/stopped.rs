//! Says what the sandbox has stopped, and how to allow it.

use std::collections::BTreeMap;
use std::path::Path;

use sideroom_api::Mode;
use sideroom_confine::{Access, Blocked, Cause};

const MOST_NAMED: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    User,
    Model,
}

/// A kind of thing that was stopped.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    what: &'static str,
    why: String,
    remedy: Remedy,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Remedy {
    None,
    AllowRead,
    AddWritable,
    NameIt,
    /// The model gives this `access`.
    Ask(&'static str),
}

/// One note for each kind of thing.
pub fn describe<'a>(
    stopped: impl Iterator<Item = &'a Blocked>,
    access: &Access,
    reader: Reader,
) -> Vec<String> {
    let mut kinds = BTreeMap::<Kind, Vec<String>>::new();
    for blocked in stopped {
        let (kind, name) = classify(blocked, access);
        kinds.entry(kind).or_default().push(name);
    }
    let note = |(Kind { what, why, remedy }, names): (Kind, Vec<String>)| {
        let more = names.len().checked_sub(MOST_NAMED).filter(|more| *more > 0);
        let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
        let listed = names[..names.len().min(MOST_NAMED)].join(", ");
        let remedy = remedy.in_words(reader, &names[0], access).map(|it| format!(". {it}"));
        format!("The sandbox stopped {what}{listed}{more}. {why}{}", remedy.unwrap_or_default())
    };
    kinds.into_iter().map(note).collect()
}

impl Remedy {
    fn in_words(self, reader: Reader, name: &str, access: &Access) -> Option<String> {
        let who = if reader == Reader::User { "You" } else { "The user" };
        let add_writable =
            format!("{who} can add a folder to `writable` under [commands] in config.toml");
        Some(match (self, reader) {
            (Self::AllowRead, _) => {
                format!("{who} can open it with `/permissions allow read {name}`")
            }
            (Self::AddWritable, Reader::User) => add_writable,
            (Self::AddWritable, Reader::Model) => format!(
                r#"{}. /tmp and $TMPDIR are writable too. {add_writable}, or you can give access "unconfined" and a reason"#,
                access.describe_writable_roots()
            ),
            (Self::NameIt, Reader::Model) => "Name it in the command, and it will be".into(),
            (Self::Ask(wanted), Reader::Model) => {
                format!("To ask the user, give access {wanted:?} and a reason")
            }
            _ => return None,
        })
    }
}

/// Also returns the name of the thing itself.
fn classify(blocked: &Blocked, access: &Access) -> (Kind, String) {
    const PROTECTED: &str = "No tool may touch Sideroom's home and its other data";
    const NO_PROXY: &str = "That does not go through the proxy";
    const UNCONFINED: Remedy = Remedy::Ask("unconfined");
    let kind = |what, why: &str, remedy| Kind { what, why: why.into(), remedy };
    let shown = |path: &Path| path.display().to_string();
    match blocked {
        Blocked::Read(path)
            if access.check_read(path).is_err_and(|it| it.cause == Cause::Protected) =>
        {
            (kind("a read of ", PROTECTED, Remedy::None), shown(path))
        }
        Blocked::Read(path) => (
            kind("a read of ", "It is hidden, as it may hold credentials", Remedy::AllowRead),
            shown(path),
        ),
        Blocked::Secrets(path) => {
            let why = "Commands get a copy without them, which is enough as a rule";
            (kind("a read of the logins in ", why, Remedy::AllowRead), shown(path))
        }
        Blocked::Unmounted(path) => {
            (kind("a read of ", "It is not in the session's /tmp", Remedy::NameIt), shown(path))
        }
        Blocked::Write(path) => {
            let write = |why: &str, remedy| kind("a write to ", why, remedy);
            let kind = match access.check_write(path).err().map(|denial| denial.cause) {
                Some(Cause::Protected) => write(PROTECTED, Remedy::None),
                Some(Cause::ReadOnlyMode) => write(
                    "The session is read-only, but for /tmp and $TMPDIR",
                    Remedy::Ask("write"),
                ),
                Some(Cause::ReadOnlyRoot(root)) => {
                    write(&format!("The folder {} is read-only", root.display()), Remedy::None)
                }
                Some(Cause::GitControl) => {
                    write("Git's hooks and configuration are read-only", UNCONFINED)
                }
                Some(Cause::OutsideRoots) => {
                    write("It is outside the writable roots", Remedy::AddWritable)
                }
                Some(Cause::Hidden) => {
                    write("It is hidden, as it may hold credentials", Remedy::AddWritable)
                }
                None if access.mode() == Mode::FullAccess => write(
                    "It holds something hidden, or Landlock cannot add or remove names in its folder, which does",
                    UNCONFINED,
                ),
                None => write("Other tools later run it", UNCONFINED),
            };
            (kind, shown(path))
        }
        Blocked::GitSetting(key) => (
            kind(
                "a change to git's setting ",
                "That could make git run code outside the sandbox",
                UNCONFINED,
            ),
            key.clone(),
        ),
        Blocked::History(folder) => (
            kind("the removal of the repository in ", "Only git may remove its files", UNCONFINED),
            shown(folder),
        ),
        Blocked::Address(address) => {
            (kind("a connection to ", NO_PROXY, Remedy::Ask("network")), address.to_string())
        }
        Blocked::Lookup => (
            kind("a name lookup or other UDP traffic", NO_PROXY, Remedy::Ask("network")),
            String::new(),
        ),
        Blocked::Socket(path) => {
            let why = "Only a server's TCP port can be allowed";
            (kind("a connection to the unix socket ", why, UNCONFINED), shown(path))
        }
        Blocked::OwnServer(port) => {
            let why = "That is Sideroom's own server, which no command may reach";
            (kind("a connection to port ", why, Remedy::None), port.to_string())
        }
    }
}

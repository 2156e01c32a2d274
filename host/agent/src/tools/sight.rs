//! Which version of a file a session's model has seen. A fork has seen what its parent had.

use sideroom_api::{Part, Result, SessionId};
use sideroom_journal::Version;
use sideroom_store::{Entry, Kind, Reader};
use sideroom_tools::Sight;

/// Only the version that it saw last counts, since going back to an earlier one is a change too.
pub fn sight(store: &Reader, session: &SessionId, path: &str, version: &Version) -> Result<Sight> {
    let quoted = serde_json::json!(path).to_string();
    let last = store.last_holding(session, Kind::Seen, &quoted, |logged| match logged.entry {
        Entry::Seen(seen) if seen.path == path => Some((logged.seq, seen.version)),
        _ => None,
    })?;
    if last.is_some_and(|(_, seen)| seen.matches(version)) {
        return Ok(Sight::Current);
    }
    // A file that the user has attached counts from when its message is delivered.
    let is_it = |part: &Part| matches!(part, Part::File(file) if Version::of_content(file.text.as_bytes()).matches(version));
    let attached = store.last_holding(session, Kind::Message, r#""type":"file""#, |logged| {
        let has_it =
            matches!(logged.entry, Entry::Message(it) if it.message.parts.iter().any(is_it));
        has_it.then_some(logged.seq)
    })?;
    Ok(match (attached, last) {
        (Some(at), _) if last.is_none_or(|(seen_at, _)| at > seen_at) => Sight::Current,
        (_, Some(_)) => Sight::Outdated,
        (_, None) => Sight::Never,
    })
}

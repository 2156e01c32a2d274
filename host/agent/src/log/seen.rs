//! Which versions of a file a session's model has seen. A fork has seen what its parent had.

use rusqlite::params;
use sideroom_api::{Part, Result};
use sideroom_journal::Version;
use sideroom_tools::Sight;

use super::{Entry, Log, kind};

impl Log {
    /// Only the last that it has seen counts: going back to an earlier version is a change too.
    pub fn sight(&self, session: &str, path: &str, version: &Version) -> Result<Sight> {
        let quoted = serde_json::json!(path).to_string();
        let last = self.find_last(session, kind::SEEN, &quoted, |entry| match entry {
            Entry::Seen(seen) if seen.path == path => Some(seen.version),
            _ => None,
        })?;
        if last.is_some_and(|(_, seen)| seen.matches(version)) {
            return Ok(Sight::Current);
        }
        // A file that the user has attached counts from when its message is delivered.
        let is_it = |part: &Part| matches!(part, Part::File(file) if Version::of_content(file.text.as_bytes()).matches(version));
        let attached = self.find_last(session, kind::MESSAGE, r#""type":"file""#, |entry| {
            matches!(entry, Entry::Message(it) if it.message.parts.iter().any(is_it)).then_some(())
        })?;
        Ok(match (attached, last) {
            (Some((at, ())), _) if last.is_none_or(|(seen_at, _)| at > seen_at) => Sight::Current,
            (_, Some(_)) => Sight::Outdated,
            (_, None) => Sight::Never,
        })
    }

    /// Tries only the entries whose stored JSON holds `text`, which spares parsing the others.
    fn find_last<T>(
        &self,
        session: &str,
        kind: &str,
        text: &str,
        pick: impl Fn(Entry) -> Option<T>,
    ) -> Result<Option<(i64, T)>> {
        let query = "SELECT seq, body FROM entries INDEXED BY entries_by_kind
            WHERE session = ? AND kind = ? AND seq <= ? AND instr(body, ?) ORDER BY seq DESC";
        for segment in self.segments(session)? {
            let found = self.store_of(&segment.session)?.read(|db| {
                let mut statement = db.prepare_cached(query)?;
                let mut rows =
                    statement.query(params![segment.session, kind, segment.up_to as i64, text])?;
                while let Some(row) = rows.next()? {
                    if let Some(picked) =
                        Entry::decode(kind, &row.get::<_, String>(1)?)?.and_then(&pick)
                    {
                        return Ok(Some((row.get(0)?, picked)));
                    }
                }
                Ok(None)
            })?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }
}

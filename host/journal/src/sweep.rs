//! Keeps the journal within its limit, by dropping the oldest turns of all sessions.

use std::fs::OpenOptions;
use std::io;
use std::os::unix::fs::FileExt;

use sideroom_api::{LockedFile, limit_advice};

use crate::Journal;
use crate::record::Record;
use crate::recording::Writer;

/// A sweep reads every session's folder. So it leaves this share of the limit free, and the next comes
/// once that much has been added.
const SHARE_BETWEEN_SWEEPS: u64 = 8;

/// Stands, as a session's oldest turn, for all that it has lost.
const DROPPED: &str = "dropped";

pub(crate) fn after_adding(journal: &Journal, bytes: u64) -> io::Result<()> {
    if bytes == 0 {
        return Ok(());
    }
    let path = journal.folder.join("added");
    let tally =
        OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
    tally.lock()?;
    let tally = LockedFile(tally);
    let mut stored = [0; 8];
    tally.0.read_at(&mut stored, 0)?;
    let slack = journal.most_bytes / SHARE_BETWEEN_SWEEPS;
    let mut added = u64::from_le_bytes(stored) + bytes;
    if added > slack {
        sweep(journal, journal.most_bytes - slack)?;
        added = 0;
    }
    tally.0.write_all_at(&added.to_le_bytes(), 0)
}

fn sweep(journal: &Journal, room: u64) -> io::Result<()> {
    let mut turns = Vec::new();
    for entry in journal.folder.read_dir()?.flatten().filter(|entry| entry.path().is_dir()) {
        let session = journal.session(entry.file_name());
        let mut used = std::time::SystemTime::UNIX_EPOCH;
        for (place, log) in session.logs()? {
            // A session loses its turns in order, though an undo may have used an early one last.
            used = used.max(log.records().metadata()?.modified()?);
            turns.push((used, place, log.bytes(), session.clone()));
        }
    }
    turns.sort_by_key(|(used, place, ..)| (*used, *place));
    let mut total: u64 = turns.iter().map(|(_, _, bytes, _)| bytes).sum();
    for (_, place, bytes, session) in turns {
        if total <= room {
            break;
        }
        total -= bytes;
        let marker = session.turn_at(place, DROPPED)?;
        let older =
            session.logs()?.into_iter().filter(|(other, log)| *other <= place && *log != marker);
        let older = Vec::from_iter(older);
        if older.is_empty() {
            continue;
        }
        let mut writer = Writer::new(marker.unlimited(), None);
        let advice = limit_advice("journal_bytes", journal.most_bytes);
        writer.push(Record::Gap(format!(
            "Nothing older can be undone: those turns were dropped from the journal, where {advice}"
        )));
        // On a full disk there is room for the marker only afterwards.
        older.iter().try_for_each(|(_, log)| log.remove())?;
        writer.flush()?;
    }
    Ok(())
}

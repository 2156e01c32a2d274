//! The version of what is stored. The database is opened first, so its version stands for the whole
//! home folder: a change to any stored shape, a JSON file's too, needs a new step.

mod checkpoints;
mod entries;

use rusqlite::{Connection, TransactionBehavior};
use sideroom_api::Error;

use crate::database::Attempt;

pub const FORMAT: Format = Format(&[
    |db| Ok(db.execute_batch(include_str!("1.sql"))?),
    |db| {
        db.execute_batch(include_str!("2.sql"))?;
        entries::index_texts_and_move_images(db)
    },
]);

/// The steps that lead from each version to the next. A database's version counts those it has had.
pub struct Format(&'static [Step]);

type Step = fn(&Connection) -> Attempt<()>;

impl Format {
    /// Whether the database needs no migration. One of a newer format is an error.
    pub fn is_current(&self, db: &Connection, name: &str) -> Attempt<bool> {
        Ok(self.steps_left(db, name)?.is_empty())
    }

    /// Takes all missing steps in one transaction.
    pub fn migrate(&self, db: &mut Connection, name: &str) -> Attempt<()> {
        let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Asked under the lock, as another process may have been first.
        for step in self.steps_left(&transaction, name)? {
            step(&transaction)?;
        }
        tracing::info!(format = self.0.len(), "migrated a database");
        transaction.pragma_update(None, "user_version", self.0.len() as u32)?;
        Ok(transaction.commit()?)
    }

    fn steps_left(&self, db: &Connection, name: &str) -> Attempt<&[Step]> {
        let version: u32 =
            db.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))?;
        let known = self.0.len();
        let too_new = || {
            Error::Other(format!(
                "the database {name} has format {version}, and this Sideroom reads up to {known}; upgrade Sideroom"
            ))
        };
        Ok(self.0.get(version as usize..).ok_or_else(too_new)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: Step =
        |db| Ok(db.execute_batch("CREATE TABLE notes (text); INSERT INTO notes VALUES ('old')")?);
    const SECOND: Step = |db| Ok(db.execute_batch("UPDATE notes SET text = text || ', migrated'")?);
    const BROKEN: Step = |db| Ok(db.execute_batch("not SQL")?);

    #[test]
    fn a_migration_takes_each_missing_step_once_or_none_at_all() {
        let mut db = Connection::open_in_memory().unwrap();
        let mut migrate = |format: Format| {
            let is_done = format.migrate(&mut db, "test").is_ok();
            let stored = "SELECT text, user_version FROM notes, pragma_user_version";
            (is_done, db.query_row(stored, [], |row| <(String, u32)>::try_from(row)).unwrap())
        };
        assert_eq!(migrate(Format(&[FIRST])), (true, ("old".into(), 1)));
        assert_eq!(migrate(Format(&[FIRST, SECOND, BROKEN])), (false, ("old".into(), 1)));
        for _ in 0..2 {
            assert_eq!(migrate(Format(&[FIRST, SECOND])), (true, ("old, migrated".into(), 2)));
        }
        assert_eq!(migrate(Format(&[FIRST])), (false, ("old, migrated".into(), 2)));
    }
}

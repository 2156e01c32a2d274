//! Keeps each image once, apart from the entries that show it. An entry holds only its id, so reading
//! a log reads no image.

use rusqlite::{Connection, OptionalExtension, params};
use sideroom_api::{Error, Image, Part, Result, Seq};

use crate::database::Attempt;
use crate::{Entry, Kind, Reader};

/// What the JSON of an entry with an image holds, and no other's can.
pub const IMAGE_IN_JSON: &str = r#""type":"image""#;

impl Reader {
    /// The image with this id, with its bytes.
    pub fn image(&self, id: &str) -> Result<Image> {
        let find = "SELECT media_type, base64 FROM images WHERE id = ?";
        let read = |row: &rusqlite::Row| {
            Ok(Image::new(row.get::<_, String>(0)?, row.get::<_, String>(1)?))
        };
        for database in self.open_databases() {
            let found = database
                .read(|db| Ok(db.prepare_cached(find)?.query_row([id], read).optional()?))?;
            if let Some(image) = found {
                return Ok(image);
            }
        }
        Err(Error::NotFound(format!("there is no image {id}; its session may have been deleted")))
    }

    /// Gives each image among `parts` its bytes in place of its id.
    pub fn load_images(&self, parts: &mut [Part]) -> Result<()> {
        Part::load_images(parts, |id| self.image(id))
    }
}

/// Stores an entry's images, gives each its id, and returns the entry's JSON without their bytes.
pub fn encode_apart(
    db: &Connection,
    session: &str,
    seq: Seq,
    entry: &mut Entry,
) -> Attempt<(Kind, String)> {
    let mut taken = Vec::new();
    for image in entry.parts_mut().iter_mut().filter_map(Part::image_mut) {
        if image.link().is_none() {
            let id = blake3::hash(image.base64.as_bytes()).to_hex()[..32].to_owned();
            db.prepare_cached("INSERT OR IGNORE INTO images VALUES (?, ?, ?)")?.execute([
                &id,
                &image.media_type,
                &image.base64,
            ])?;
            image.id = Some(id);
        }
        db.prepare_cached("INSERT OR IGNORE INTO image_uses VALUES (?, ?, ?)")?
            .execute(params![session, seq as i64, image.id])?;
        taken.push(std::mem::take(&mut image.base64));
    }
    let encoded = entry.encode()?;
    for (image, base64) in entry.parts_mut().iter_mut().filter_map(Part::image_mut).zip(taken) {
        image.base64 = base64;
    }
    Ok(encoded)
}

/// Erases the images that only the session's erased entries showed.
pub fn release(db: &Connection, session: &str) -> Attempt<()> {
    let mut release = db.prepare(
        "DELETE FROM image_uses WHERE session = ?1 AND NOT EXISTS
        (SELECT 1 FROM entries WHERE session = ?1 AND seq = image_uses.seq) RETURNING image",
    )?;
    let released: Vec<String> =
        release.query_map([session], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let unused = "DELETE FROM images WHERE id = ?1 AND NOT EXISTS
        (SELECT 1 FROM image_uses WHERE image = ?1)";
    released.iter().try_for_each(|id| Ok(db.execute(unused, [id]).map(drop)?))
}

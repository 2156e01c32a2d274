//! The instances that sessions keep, for a plugin whose state is in its globals.

use std::sync::Arc;

use parking_lot::Mutex;
use sideroom_api::SessionId;
use tokio::sync::OwnedMutexGuard;

use crate::instance::Instance;

/// Past this many sessions, the one that was used longest ago loses its instance.
const MOST_SESSIONS: usize = 32;

type Place = Arc<tokio::sync::Mutex<Option<Box<Instance>>>>;

/// A session's place, for one call. It stays empty if that call does not return.
pub(crate) type Seat = OwnedMutexGuard<Option<Box<Instance>>>;

/// The last used comes last.
#[derive(Default)]
pub(crate) struct Seats(Mutex<Vec<(SessionId, Place)>>);

impl Seats {
    /// None if another call has it, and this one may not wait.
    pub async fn take(&self, session: &SessionId, may_wait: bool) -> Option<Seat> {
        let place = self.place_of(session);
        if may_wait { Some(place.lock_owned().await) } else { place.try_lock_owned().ok() }
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }

    fn place_of(&self, session: &SessionId) -> Place {
        let mut all = self.0.lock();
        let known = all.iter().position(|(id, _)| id == session);
        let entry = known.map_or_else(|| (session.clone(), Place::default()), |at| all.remove(at));
        let unused = all.iter().position(|(_, place)| Arc::strong_count(place) == 1);
        if let Some(oldest) = unused.filter(|_| all.len() >= MOST_SESSIONS) {
            all.remove(oldest);
        }
        let place = entry.1.clone();
        all.push(entry);
        place
    }
}

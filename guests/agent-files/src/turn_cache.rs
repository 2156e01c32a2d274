use std::cell::RefCell;

use sideroom_sdk::Call;

/// What has been read for a turn, so that it is not read again before each step and each tool call.
pub struct TurnCache<T>(RefCell<Option<(String, T)>>);

impl<T> Default for TurnCache<T> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<T> TurnCache<T> {
    /// Outside a turn, `read` runs each time.
    pub fn with<R>(
        &self,
        call: &Call,
        read: impl FnOnce() -> T,
        using: impl FnOnce(&mut T) -> R,
    ) -> R {
        let Some(run) = call.run_id() else { return using(&mut read()) };
        let mut kept = self.0.borrow_mut();
        kept.take_if(|(earlier, _)| *earlier != run);
        using(&mut kept.get_or_insert_with(|| (run, read())).1)
    }
}

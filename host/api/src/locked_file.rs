use std::fs::File;

/// A file whose lock ends when this is dropped, or when the process dies.
pub struct LockedFile(pub File);

impl Drop for LockedFile {
    /// Closing is not enough while a command that is being started shares the descriptor.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::State;
use crate::bindings::host::script::Host;

impl Host for State {
    fn entry(&mut self) -> String {
        self.script.as_ref().map(|script| script.entry.clone()).unwrap_or_default()
    }

    fn read(&mut self, path: String) -> Option<Vec<u8>> {
        self.script.as_mut()?.read(&path)
    }

    fn is_folder(&mut self, path: String) -> Option<bool> {
        self.script.as_ref()?.folder().is_folder(&path)
    }

    fn list_folder(&mut self, path: String) -> Vec<String> {
        self.script.as_ref().map(|script| script.folder().list(&path)).unwrap_or_default()
    }

    fn read_library(&mut self, path: String) -> Option<Vec<u8>> {
        (self.script.as_ref()?.engine.library)(&path)
    }

    fn recall(&mut self) -> Vec<u8> {
        self.script.as_ref().and_then(|script| script.recall()).unwrap_or_default()
    }

    fn keep(&mut self, memo: Vec<u8>) {
        let is_private = self.is_private();
        self.script.as_mut().filter(|_| !is_private).into_iter().for_each(|it| it.keep(&memo));
    }

    fn home_folder(&mut self) -> Option<String> {
        self.script.as_ref()?;
        std::env::home_dir()?
            .components()
            .collect::<std::path::PathBuf>()
            .into_os_string()
            .into_string()
            .ok()
    }

    fn utc_offset(&mut self, at: i64) -> i32 {
        Timestamp::from_second(at).map_or(0, |at| TimeZone::system().to_offset(at).seconds())
    }
}

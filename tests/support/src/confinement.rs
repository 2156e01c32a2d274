//! What this machine can confine commands with.

use std::io::Write;
use std::sync::OnceLock;

use crate::World;

impl World {
    /// The back end that the binary picks by itself, as `doctor` names it.
    pub fn confinement(&self) -> &'static str {
        static NAME: OnceLock<String> = OnceLock::new();
        NAME.get_or_init(|| {
            let report = Self::new(&self.binary).sideroom(&["doctor"]).succeeds().stdout;
            let line = report.lines().find_map(|line| line.strip_prefix("Confinement: ")).unwrap();
            line.chars().take_while(char::is_ascii_alphabetic).collect()
        })
    }

    /// For a test of confined commands. Where nothing can confine them, it says that the test is
    /// left out.
    pub fn if_confining(self) -> Option<Self> {
        if self.confinement() != "none" {
            return Some(self);
        }
        assert!(
            std::env::var_os("SIDEROOM_TEST_ALL_BACKENDS").is_none(),
            "there is no confinement"
        );
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        // Unlike `eprintln!`, this is not captured.
        let mut stderr = std::io::stderr();
        writeln!(stderr, "NOT TESTED: {test} needs bubblewrap or Landlock").unwrap();
        None
    }
}

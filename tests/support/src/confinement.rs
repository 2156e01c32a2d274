//! What this machine can confine commands with.

use std::sync::OnceLock;

use crate::World;

impl World {
    /// The back end that the binary picks by itself, as `doctor` names it.
    fn confinement(&self) -> &'static str {
        static NAME: OnceLock<String> = OnceLock::new();
        NAME.get_or_init(|| {
            let report = Self::new(&self.binary).sideroom(&["doctor"]).succeeds().stdout;
            let line = report.lines().find_map(|line| line.strip_prefix("Confinement: ")).unwrap();
            line.chars().take_while(char::is_ascii_alphabetic).collect()
        })
    }

    /// Fails unless commands can be confined here. Mark a test that uses it as ignored.
    #[track_caller]
    pub fn confining(self) -> Self {
        assert_ne!(self.confinement(), "none", "this test needs bubblewrap or Landlock");
        self
    }
}

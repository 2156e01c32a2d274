//! The benchmark's guard. Extism's makes the same decision.

use sideroom_sdk::{Call, ToolHooks, Verdict};

struct Guard;
sideroom_sdk::export!(Guard: ToolHooks);

impl ToolHooks for Guard {
    fn before_tool(_: &Call, name: &str, arguments: &str) -> Verdict {
        if name == "forbidden" || arguments.is_empty() {
            Verdict::Deny("no".into())
        } else {
            Verdict::Pass
        }
    }
}

use std::path::PathBuf;
use std::sync::Arc;

use sideroom_api::{Call, Root};

use super::warn;
use crate::claims::PluginSet;
use crate::deadline::Budget;
use crate::error::Cause;
use crate::plugin::invoke;

pub(super) async fn collect(plugin_set: &PluginSet, call: &Arc<Call>) -> Result<Vec<Root>, String> {
    let mut roots = Vec::new();
    for plugin in plugin_set.exporting("roots") {
        let offered = invoke!(plugin, call, Budget::Hook, roots.call_roots())
            .await
            .and_then(|answer| answer.map_err(|it| plugin.error(Cause::Failed(it.message))))
            .map_err(|error| error.into_denial())?;
        for root in offered {
            let path = PathBuf::from(root.path);
            match check(call, &path) {
                Ok(()) => roots.push(Root { path, writable: root.writable }),
                Err(why) => {
                    warn(
                        plugin,
                        call,
                        &format!("The folder {} is left out: {why}", path.display()),
                    );
                }
            }
        }
    }
    Ok(roots)
}

/// A folder that has since been swapped for a link must not grant what the link points to.
fn check(call: &Call, path: &std::path::Path) -> Result<(), String> {
    let canonical = (call.agent.folders().and_then(|folders| folders.resolve(path)))
        .map_err(|error| error.to_string())?;
    if canonical != path {
        Err(format!("it now leads to {}", canonical.display()))
    } else if canonical.parent().is_none() {
        Err("it is the whole file system".into())
    } else {
        Ok(())
    }
}

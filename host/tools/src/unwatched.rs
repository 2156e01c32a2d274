//! Finds what a call that runs outside the sandbox has changed, as an MCP server's tool does.

use std::collections::HashMap;

use parking_lot::Mutex;
use sideroom_api::ToolOutput;
use sideroom_journal::{Baseline, Recorder, TurnLog};

use crate::{Ran, Scope, Toolbox, blocking};

/// By session, each kept until its turn ends.
#[derive(Default)]
pub(crate) struct Baselines(pub Mutex<HashMap<String, Baseline>>);

impl Toolbox {
    /// Compares the scope's writable roots around `call`, and records what differs.
    pub async fn run_unwatched(
        &self,
        scope: Scope<'_>,
        journal: TurnLog,
        call: impl Future<Output = ToolOutput>,
    ) -> Ran {
        let session = scope.session;
        let mut recorder = Recorder::new(journal, self.access(scope).coverage());
        let mut baseline = self.baselines.0.lock().remove(session).unwrap_or_default();
        let taken = blocking::run(move || {
            baseline.take(&mut recorder);
            Ok((baseline, recorder))
        });
        let (mut baseline, mut recorder) = match taken.await {
            Ok(taken) => taken,
            Err(why) => return ToolOutput::error(why).into(),
        };
        let output = call.await;
        let compared = blocking::run(move || {
            baseline.compare(&mut recorder);
            Ok((baseline, recorder.finish()))
        });
        let Ok((baseline, mut summary)) = compared.await else { return output.into() };
        summary.diffs.iter_mut().for_each(|diff| self.mask(&mut diff.hunks));
        self.baselines.0.lock().insert(session.into(), baseline);
        Ran { diffs: summary.diffs, ..output.into() }
    }
}

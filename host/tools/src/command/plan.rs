//! How far a command will reach, and whether the user must agree first.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use sideroom_api::{Mode, Shown};
use sideroom_confine::{Access, Command, Confiner, Gap, Reach};
use sideroom_journal::TurnLog;

use super::gap::find_gap;
use crate::Rejection;
use crate::approval::{ApprovalNeed, remember_key};
use crate::arguments::{Bash, ExtraAccess};
use crate::place::Place;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub struct Plan {
    pub command: Command,
    /// What the command gets, which after an approval is more than the session has.
    pub access: Access,
    pub timeout: Option<Duration>,
    pub is_job: bool,
    /// Those that it serves.
    pub ports: BTreeSet<u16>,
    session_mode: Mode,
}

impl Plan {
    pub async fn new(
        bash: Bash,
        access: Access,
        confiner: &Confiner,
    ) -> Result<(Self, Option<ApprovalNeed>), Rejection> {
        let workdir =
            Place::find_readable(Path::new(bash.workdir.as_deref().unwrap_or(".")), &access)?;
        if !workdir.path.is_dir() {
            let message =
                format!("Cannot run in {workdir}: there is no such folder. Check workdir.");
            return Err(Rejection::Failed(message));
        }
        let session_mode = access.mode();
        let extra = bash.access.filter(|extra| extra.exceeds(session_mode));
        let (access, reach) = match extra {
            None => (access, Reach::Confined),
            Some(ExtraAccess::Network) => (access, Reach::Network),
            Some(ExtraAccess::Write) => (access.with_mode(Mode::WorkspaceWrite), Reach::Confined),
            Some(ExtraAccess::Unconfined) => (access, Reach::Unconfined),
        };
        let is_job = bash.background.unwrap_or(false);
        let timeout = match bash.timeout {
            // One too long to count is as good as none.
            Some(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            None => (!is_job).then_some(DEFAULT_TIMEOUT),
        };
        let command = Command { line: bash.command, workdir: workdir.path, reach };
        let ports = bash.ports.into_iter().flatten().collect();
        let mut plan = Self { command, access, timeout, is_job, ports, session_mode };

        let gap = match reach {
            Reach::Unconfined => None,
            _ => find_gap(confiner, &plan.access).await.map_err(Rejection::Failed)?,
        };
        if gap == Some(Gap::NoSandbox) {
            plan.command.reach = Reach::Unconfined;
        }
        let wants_more =
            extra.is_some() || (!plan.ports.is_empty() && session_mode < Mode::FullAccess);
        let asked =
            bash.reason.filter(|_| wants_more).map(|why| format!("The model's reason: {why}"));
        let approval = (wants_more || gap.is_some()).then(|| plan.approval(asked, gap));
        Ok((plan, approval))
    }

    pub fn recorded_in(self, journal: Option<TurnLog>) -> Self {
        Self { access: self.access.with_journal(journal, self.is_job), ..self }
    }

    pub fn changes_things(&self) -> bool {
        self.access.mode() != Mode::ReadOnly || self.command.reach != Reach::Confined || self.is_job
    }

    /// Whether this command can write somewhere that it could not if it were started under `now`.
    /// What the user approved for it still counts.
    pub fn writes_beyond(&self, now: &Access) -> bool {
        let mode = match self.command.reach {
            Reach::Unconfined => self.access.mode().max(Mode::WorkspaceWrite),
            _ => self.access.mode(),
        };
        if now.mode() < self.session_mode {
            return true;
        }
        let (then, now) = (self.access.with_mode(mode), now.with_mode(now.mode().max(mode)));
        // What may be written changes only at a root.
        let mut roots = then.roots().iter().chain(now.roots());
        roots.any(|root| {
            then.check_write(&root.path).is_ok() && now.check_write(&root.path).is_err()
        })
    }

    /// As in "localhost:3000 and localhost:3001".
    pub fn addresses(&self) -> String {
        Vec::from_iter(self.ports.iter().map(|port| format!("localhost:{port}"))).join(" and ")
    }

    fn approval(&self, asked: Option<String>, gap: Option<Gap>) -> ApprovalNeed {
        let Command { line, workdir, reach } = &self.command;
        let what = if self.is_job { "Start a background job" } else { "Run a command" };
        let how = match reach {
            Reach::Unconfined => Some("with no sandbox"),
            Reach::Network => Some("with the network"),
            Reach::Confined if self.access.mode() > self.session_mode => Some("with write access"),
            Reach::Confined => gap.as_ref().map(|_| "in an incomplete sandbox"),
        };
        let serving = (!self.ports.is_empty()).then(|| format!("serving {}", self.addresses()));
        let how = Vec::from_iter(how.into_iter().chain(serving.as_deref())).join(", ");
        let opens =
            serving.map(|_| "Programs on this machine will be able to connect to it.".to_owned());
        let title = format!("{what} {how}, in {}", workdir.display());
        let refusal = match &gap {
            Some(gap) => format!(
                "The command was not run: commands need approval here ({gap}), and it was not given. Use \
                 the file tools, or tell the user, who can check with `sideroom doctor`."
            ),
            None => format!(
                "The command was not run: running it {how} needs approval, and that was not \
                 given. Go on without that access, or tell the user what is needed."
            ),
        };
        // Unlike `display`, this keeps apart paths that differ only in bytes that are not UTF-8.
        let reaches =
            format!("{workdir:?} {:?} {:?} {gap:?}", self.access.mode(), self.access.roots());
        let gap = gap.map(|gap| format!("Commands need approval here: {gap}"));
        ApprovalNeed {
            remember_key: remember_key("command", [&title, line, &reaches].map(String::as_bytes)),
            title,
            // Ours comes first, so that the model's words cannot pass for it.
            reason: gap.into_iter().chain(opens).chain(asked).collect::<Vec<_>>().join("\n"),
            shown: Shown::Command(line.clone()),
            refusal,
        }
    }
}

impl ExtraAccess {
    fn exceeds(self, mode: Mode) -> bool {
        match self {
            Self::Write => mode < Mode::WorkspaceWrite,
            Self::Network => mode < Mode::FullAccess,
            Self::Unconfined => true,
        }
    }
}

//! How far a command will reach, and whether the user must agree first.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use sideroom_api::{ExtraAccess, Mode, Shown};
use sideroom_confine::{Access, Command, Confiner, Gap, Reach};
use sideroom_journal::TurnLog;

use super::PlainLine;
use super::gap::find_gap;
use crate::Rejection;
use crate::approval::{ApprovalNeed, Subject, User, remember_key};
use crate::arguments::Bash;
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
    /// Who is asked while it waits.
    pub user: Option<Arc<dyn User>>,
    /// For the model, beside its result.
    pub notes: Vec<String>,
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
        let temporary = access.temporary();
        // The session's own folders are made only when they are needed.
        let is_own = temporary.is_some_and(|it| workdir.path == it.tmpdir());
        if !is_own && !workdir.path.is_dir() {
            let message =
                format!("Cannot run in {workdir}: there is no such folder. Check workdir.");
            return Err(Rejection::Failed(message));
        }
        let workdir =
            temporary.and_then(|it| it.as_commands_see(&workdir.path)).unwrap_or(workdir.path);
        let session_mode = access.mode();
        let is_let_out =
            session_mode != Mode::ReadOnly && is_always_unconfined(&bash.command, confiner);
        let extra = bash.access.filter(|extra| !is_let_out && exceeds(*extra, session_mode));
        let (access, reach) = match extra {
            None if is_let_out => (access, Reach::Unconfined),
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
        let command = Command { line: bash.command, workdir, reach };
        let ports = bash.ports.into_iter().flatten().collect();
        let notes = on_withheld_variables(&command.line, confiner)
            .into_iter()
            .chain(on_data_folder(&command, &access))
            .collect();
        let mut plan =
            Self { command, access, timeout, is_job, ports, user: None, notes, session_mode };

        let gap = match reach {
            Reach::Unconfined => None,
            _ => find_gap(confiner, &plan.access).await.map_err(Rejection::Failed)?,
        };
        if gap == Some(Gap::NoSandbox) {
            plan.command.reach = Reach::Unconfined;
        }
        let wants_more = extra.is_some()
            || (!plan.ports.is_empty() && session_mode < Mode::FullAccess && !is_let_out);
        let asked =
            bash.reason.filter(|_| wants_more).map(|why| format!("The model's reason: {why}"));
        let approval = (wants_more || gap.is_some()).then(|| plan.approval(asked, extra, gap));
        Ok((plan, approval))
    }

    /// For a plugin's program, which never gets more than `access`.
    pub fn for_program(command: Command, access: Access, user: Option<Arc<dyn User>>) -> Self {
        let (session_mode, (timeout, is_job, ports, notes)) = (access.mode(), Default::default());
        Self { command, access, timeout, is_job, ports, user, notes, session_mode }
    }

    pub fn with(self, journal: Option<TurnLog>, user: Option<Arc<dyn User>>) -> Self {
        Self { access: self.access.with_journal(journal, self.is_job), user, ..self }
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

    fn approval(
        &self,
        asked: Option<String>,
        extra: Option<ExtraAccess>,
        gap: Option<Gap>,
    ) -> ApprovalNeed {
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
        let extra = extra.filter(|_| gap.is_none() && self.ports.is_empty());
        // A rule for the workspace would let commands out of its read-only sessions too.
        let extra = extra
            .filter(|it| (self.session_mode, *it) != (Mode::ReadOnly, ExtraAccess::Unconfined));
        let subject = extra.and_then(|extra| Some(Subject::Line(PlainLine::parse(line)?, extra)));
        let gap = gap.map(|gap| format!("Commands need approval here: {gap}"));
        ApprovalNeed {
            remember_key: remember_key("command", [&title, line, &reaches].map(String::as_bytes)),
            title,
            // Ours comes first, so that the model's words cannot pass for it.
            reason: gap.into_iter().chain(opens).chain(asked).collect::<Vec<_>>().join("\n"),
            shown: Shown::Command(line.clone()),
            refusal,
            subject: subject.unwrap_or_default(),
        }
    }
}

fn exceeds(extra: ExtraAccess, mode: Mode) -> bool {
    match extra {
        ExtraAccess::Write => mode < Mode::WorkspaceWrite,
        ExtraAccess::Network => mode < Mode::FullAccess,
        ExtraAccess::Unconfined => true,
    }
}

fn is_always_unconfined(line: &str, confiner: &Confiner) -> bool {
    let prefixes = &confiner.settings().unconfined;
    !prefixes.is_empty()
        && PlainLine::parse(line)
            .is_some_and(|it| it.is_covered_by(prefixes.iter().map(String::as_str)))
}

/// For a line that names a variable which it does not get, or lists them all.
fn on_withheld_variables(line: &str, confiner: &Confiner) -> Option<String> {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || "_./-".contains(letter);
    let words = || line.split(move |letter| !is_in_word(letter));
    let lists_all =
        line.split(['|', ';', '&', '\n']).any(|it| matches!(it.trim(), "env" | "printenv"));
    let withheld = confiner.environment().withheld().iter().map(String::as_str);
    let missed: Vec<_> =
        withheld.filter(|name| lists_all || words().any(|word| word == *name)).collect();
    (!missed.is_empty()).then(|| {
        format!(
            "The sandbox withholds these variables, as they look like secrets: {}. The user can add one to \
             `pass_env` under [commands] in config.toml",
            missed.join(", ")
        )
    })
}

/// Unlike the other caches, that folder also holds what users want to keep.
fn on_data_folder(command: &Command, access: &Access) -> Option<String> {
    const DATA: &str = ".local/share";
    let is_root = || access.roots().iter().any(|root| root.path.to_string_lossy().contains(DATA));
    (command.reach != Reach::Unconfined && command.line.contains(DATA) && !is_root()).then(|| {
        "In the sandbox, ~/.local/share is at most a cache of this workspace's, and the user's own does not \
         change. To put something there, give access \"unconfined\" and a reason"
            .into()
    })
}

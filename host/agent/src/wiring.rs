//! Builds an agent's objects, those that others need first.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use sideroom_api::capability::Capabilities;
use sideroom_api::{ExternalTools, Limits, Plugins};
use sideroom_journal::Journal;
use sideroom_models::Models;
use sideroom_protocol::Observer;
use sideroom_store::Store;
use sideroom_tools::{ConfinementOptions, Toolbox};

use crate::Agent;
use crate::approvals::Approvals;
use crate::calls::Calls;
use crate::capabilities::{
    PluginFiles, PluginJournal, PluginPrograms, PluginSessions, PluginStorage, SessionControls,
    SessionFacts,
};
use crate::folders::Folders;
use crate::history::{Compactor, Histories};
use crate::inbox::Inboxes;
use crate::jobs::JobWatcher;
use crate::journal::{CheckpointImport, TurnLogs};
use crate::models::ModelRouter;
use crate::notices::Notices;
use crate::plugin_data::PluginData;
use crate::session::{
    Announcer, Forks, LiveSessions, SessionCatalog, SessionEditor, SessionLifecycle, SessionLocks,
    Snapshots,
};
use crate::tools::{ToolCatalog, ToolChecks, ToolRunner};
use crate::turn::{Requester, StepRunner, TurnRunner};

pub struct Setup {
    /// Holds the journal and the plugins' data. No tool may touch it.
    pub home: PathBuf,
    pub store: Arc<Store>,
    pub locks: SessionLocks,
    pub limits: Limits,
    pub models: Models,
    pub confinement: ConfinementOptions,
    pub plugins: Arc<dyn Plugins>,
    pub external_tools: Arc<dyn ExternalTools>,
    pub observer: Arc<dyn Observer>,
    /// Whether someone can answer an approval. If not, the answer is no.
    pub can_ask: bool,
    /// The locale of calls that no client has made.
    pub locale: Arc<str>,
}

/// Builds a struct from clones of the variables that are named as its fields. Other fields follow a `;`.
macro_rules! wire {
    ($name:ident { $($shared:ident),* $(; $($own:ident: $value:expr),*)? }) => {
        $name { $($shared: $shared.clone(),)* $($($own: $value,)*)? }
    };
}

impl Agent {
    pub fn new(setup: Setup) -> Self {
        let Setup { home, store, limits, plugins, external_tools: external, observer, .. } = setup;
        let rules = setup.confinement.settings.rules();
        let toolbox = Arc::new(Toolbox::new(&home, limits, setup.confinement));
        let folders = Arc::new(wire!(Folders { toolbox }));
        let data = Arc::new(PluginData::in_home(&home));

        // Sessions
        let live = Arc::new(LiveSessions::default());
        let calls =
            Arc::new(wire!(Calls { store; capabilities: OnceLock::new(), locale: setup.locale }));
        let histories = Arc::new(Histories::new(store.clone()));
        let announcer = Arc::new(wire!(Announcer { store, live, observer, plugins }));
        let editor = Arc::new(wire!(SessionEditor {
            store, live, calls, announcer, histories, plugins;
            locks: setup.locks, start_turn: OnceLock::new()
        }));
        let notices = Arc::new(wire!(Notices { store, live, observer }));
        let models =
            Arc::new(wire!(ModelRouter { plugins, live, announcer; providers: setup.models }));
        let approvals = Arc::new(Approvals::new(
            store.clone(),
            live.clone(),
            observer,
            plugins.clone(),
            limits,
            setup.can_ask,
            rules,
        ));
        let journal = Journal::new(home.join("journal"), &limits);
        let turn_logs = Arc::new(TurnLogs::new(journal, store.clone(), live.clone()));
        let checkpoints = Arc::new(wire!(CheckpointImport { store, toolbox, turn_logs, data }));
        let lifecycle = Arc::new(wire!(SessionLifecycle {
            store,
            live,
            editor,
            folders,
            models,
            approvals,
            toolbox,
            turn_logs,
            checkpoints
        }));
        let inboxes = Arc::new(wire!(Inboxes { store, live, editor, histories, limits }));

        // Tools
        let jobs = Arc::new(JobWatcher::new(
            toolbox.clone(),
            plugins.clone(),
            calls.clone(),
            live.clone(),
        ));
        let catalog = Arc::new(wire!(ToolCatalog { plugins, external }));
        let checks = wire!(ToolChecks {
            store, catalog, plugins, toolbox, approvals, jobs, limits; schemas: Default::default()
        });
        let tools = Arc::new(wire!(ToolRunner {
            store, live, plugins, external, toolbox, turn_logs, notices, limits; checks: checks
        }));

        // Turns
        let compactor =
            Arc::new(wire!(Compactor { store, editor, histories, plugins, notices, limits }));
        let requester = wire!(Requester {
            store,
            live,
            editor,
            calls,
            histories,
            compactor,
            models,
            plugins,
            catalog,
            notices
        });
        let steps = wire!(StepRunner { editor, announcer, calls, plugins, catalog, tools });
        let turns = Arc::new(wire!(TurnRunner {
            store, live, editor, calls, approvals, notices, toolbox, turn_logs, limits;
            requester: requester, steps: steps
        }));
        let runner = Arc::downgrade(&turns);
        editor.start_turn.get_or_init(|| {
            Box::new(move |id, stop| _ = runner.upgrade().map(|runner| runner.start(id, stop)))
        });

        let programs = Arc::new(wire!(PluginPrograms {
            calls, plugins, toolbox, tools, turn_logs, data, approvals, jobs;
        }));
        let capabilities = Arc::new(Capabilities {
            compaction: Some(compactor),
            completion: Some(models.clone()),
            controls: Some(Arc::new(wire!(SessionControls { store, editor, lifecycle, notices }))),
            facts: Some(Arc::new(wire!(SessionFacts { store, live, histories, models, catalog }))),
            files: Some(Arc::new(wire!(PluginFiles {
                home,
                calls,
                plugins,
                toolbox,
                turn_logs,
                limits
            }))),
            folders: Some(folders.clone()),
            forks: Some(Arc::new(wire!(Forks { store, editor, lifecycle, models, limits }))),
            inbox: Some(inboxes.clone()),
            journal: Some(Arc::new(wire!(PluginJournal {
                store,
                live,
                editor,
                calls,
                plugins,
                toolbox,
                turn_logs,
                checkpoints
            }))),
            notices: Some(notices.clone()),
            processes: Some(programs.clone()),
            programs: Some(programs),
            questions: Some(approvals.clone()),
            sessions: Some(Arc::new(wire!(PluginSessions {
                store,
                live,
                editor,
                lifecycle,
                limits
            }))),
            storage: Some(Arc::new(PluginStorage(store.clone()))),
            tools: Some(tools.clone()),
            ui: Some(notices.clone()),
        });
        calls.capabilities.get_or_init(|| Arc::downgrade(&capabilities));

        wire!(Self {
            approvals, calls, folders, inboxes, jobs, lifecycle, models, notices, tools, store, live,
            toolbox, plugins, histories;
            catalog: wire!(SessionCatalog { store, live }),
            snapshots: wire!(Snapshots { store, live, editor, approvals }),
            plugin_data: data,
            external_tools: external,
            _owned: (capabilities, turns)
        })
    }
}

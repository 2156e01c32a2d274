//! Opens a host, and holds the rules that every action of the user's follows.

use std::path::PathBuf;
use std::sync::Arc;

use sideroom_agent::{Agent, SessionLocks};
use sideroom_api::{Author, Call, Error, Header, Level, Limits, LoopHooks, Moment};
use sideroom_models::{Models, OFFLINE};
use sideroom_protocol::{Notice, Observer};
use sideroom_registry::Registry;
use sideroom_runtime::{Runtime, Tracer};
use sideroom_store::Store;

use crate::config::{self, Config};
use crate::running_commands::RunningCommands;
use crate::{
    Approvals, Defaults, Extensions, Folders, Inbox, Inspector, McpServers, Options, Permissions,
    PluginManager, Sessions, commands, defaults,
};

/// Sideroom, for one client. Its clones are cheap, and share all but their locale.
#[derive(Clone)]
pub struct Host {
    pub(crate) parts: Arc<Parts>,
    locale: Arc<str>,
}

pub(crate) struct Parts {
    pub agent: Agent,
    pub store: Arc<Store>,
    pub mcp: Arc<sideroom_mcp::Servers>,
    pub commands: RunningCommands,
    pub observer: Arc<dyn Observer>,
    pub home: PathBuf,
    pub config: Config,
    pub options: Options,
    // These two are reached through the methods that bring them up to date.
    runtime: Runtime,
    registry: Registry,
}

/// How a front end opens its host.
pub struct Launch {
    pub observer: Arc<dyn Observer>,
    /// Whether the front end lets the user answer approvals.
    pub can_ask: bool,
    /// A home to use in place of the user's.
    pub home: Option<PathBuf>,
    /// Hears of each call into a plugin.
    pub tracer: Option<Tracer>,
}

impl Launch {
    pub fn new(observer: Arc<dyn Observer>, can_ask: bool) -> Self {
        Self { observer, can_ask, home: None, tracer: None }
    }
}

impl Host {
    pub async fn open(options: &Options, launch: Launch) -> anyhow::Result<Self> {
        let Launch { observer, can_ask, home, tracer } = launch;
        let home = home.map_or_else(config::home, Ok)?;
        let (mut config, locale) = (Config::load(&home)?, system_locale());
        config.commands.hosts.extend(options.allowed_hosts.iter().cloned());
        let (limits, models) = (config.limits, Models::new(config.providers.clone()));
        let locks = SessionLocks::in_home(&home)?;
        let store = Arc::new(Store::open(&home.join("sideroom.db"), limits)?);

        let runtime = Runtime::new(home.join("cache"), limits);
        runtime.keep_tokens_in(home.join("tokens"));
        tracer.into_iter().for_each(|tracer| runtime.trace(tracer));
        let tools = sideroom_tools::definitions().iter().map(|tool| tool.name.as_str());
        runtime.reserve(tools, commands::names(), models.provider_names().chain([OFFLINE]));
        runtime.describe_own_commands(commands::own());
        let mcp = crate::mcp::servers(&home, &config, runtime.clone(), observer.clone());
        let agent = Agent::new(sideroom_agent::Setup {
            home: home.clone(),
            store: store.clone(),
            locks,
            limits,
            models,
            confinement: config.confinement(),
            plugins: Arc::new(runtime.clone()),
            external_tools: mcp.clone(),
            observer: observer.clone(),
            can_ask,
            locale: locale.clone(),
        });
        let registry = Registry::open(sideroom_registry::Setup {
            home: &home,
            workspace: defaults::workspace(&agent, options).ok(),
            configured: config.plugins.clone(),
            launched: &options.plugins,
            limits,
            runtime: runtime.clone(),
            store: store.clone(),
            observer: observer.clone(),
        })
        .await?;
        registry.report_start();
        let loader = Arc::downgrade(&registry.loader);
        // If the database cannot be read, the next action says why.
        agent.jobs.refresh_plugins_by(move || _ = loader.upgrade().map(|it| it.refresh()));
        for warning in config.misspelled_plugins(&runtime) {
            agent.notices.show(Notice::new(Level::Warning, warning));
        }
        let (commands, options) = (RunningCommands::default(), options.clone());
        let parts = Parts {
            agent,
            store,
            mcp,
            commands,
            observer,
            home,
            config,
            options,
            runtime,
            registry,
        };
        Ok(Self { parts: Arc::new(parts), locale })
    }

    /// The same host, for a client that speaks the language of this BCP 47 tag.
    pub fn in_locale(&self, locale: &str) -> Self {
        Self { parts: self.parts.clone(), locale: locale.into() }
    }

    pub fn locale(&self) -> &str {
        &self.locale
    }

    pub fn limits(&self) -> &Limits {
        &self.parts.config.limits
    }

    pub fn accounts(&self) -> crate::Accounts<'_> {
        crate::Accounts(self)
    }

    pub fn approvals(&self) -> Approvals<'_> {
        Approvals(self)
    }

    pub fn defaults(&self) -> Defaults<'_> {
        Defaults(self)
    }

    pub fn extensions(&self) -> Extensions<'_> {
        Extensions(self)
    }

    pub fn folders(&self) -> Folders<'_> {
        Folders(self)
    }

    pub fn inbox(&self) -> Inbox<'_> {
        Inbox(self)
    }

    pub fn inspector(&self) -> Inspector<'_> {
        Inspector(self)
    }

    pub fn mcp_servers(&self) -> McpServers<'_> {
        McpServers(self)
    }

    pub fn permissions(&self) -> Permissions<'_> {
        Permissions(self)
    }

    pub fn plugins(&self) -> PluginManager<'_> {
        PluginManager(self)
    }

    pub fn sessions(&self) -> Sessions<'_> {
        Sessions(self)
    }

    /// Waits until no turn runs and the plugins have heard of all that happened.
    pub async fn settle(&self) {
        self.parts.agent.settle().await;
    }

    /// Stops every turn, command and job. Each session can be resumed later.
    pub async fn shut_down(&self) {
        self.parts.commands.stop(|_, _| true).await;
        self.parts.agent.shut_down().await;
    }

    /// Does something for the user. It sees the plugins as any process has left them, and afterwards
    /// no job runs that could write where its session no longer may.
    pub(crate) async fn act<T, E: From<Error>>(
        &self,
        action: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        self.parts.registry.loader.refresh()?;
        let outcome = action.await;
        self.parts.agent.jobs.recheck().await;
        self.parts.mcp.end_withdrawn();
        outcome
    }

    /// The registry, once it has followed what any process has changed.
    pub(crate) fn registry(&self) -> &Registry {
        // If the database cannot be read, the plugins stay as they are, and the next action says why.
        let _ = self.parts.registry.loader.refresh();
        &self.parts.registry
    }

    /// The runtime, with the plugins as any process has left them.
    pub(crate) fn runtime(&self) -> &Runtime {
        self.registry();
        &self.parts.runtime
    }

    /// The plugins' hooks on the loop, for use within [`Self::act`].
    pub(crate) fn loop_hooks(&self) -> &dyn LoopHooks {
        &self.parts.runtime
    }

    /// Tells the plugins of a moment in a session's life. The error is one's objection.
    pub(crate) async fn announce(&self, session: &Header, moment: Moment) -> Result<(), Error> {
        let call = self.user_call(Some(session.clone()));
        self.loop_hooks().on_session(&call, moment).await.map_err(Error::Denied)
    }

    /// The circumstances of a call into a plugin that the user has caused.
    pub(crate) fn user_call(&self, session: Option<Header>) -> Arc<Call> {
        let call = self.parts.agent.calls.make(session, Author::User);
        Arc::new(Call { locale: self.locale.clone(), ..call })
    }
}

fn system_locale() -> Arc<str> {
    let tag = sys_locale::get_locale().filter(|tag| !matches!(tag.as_str(), "C" | "POSIX"));
    tag.as_deref().unwrap_or("en").into()
}

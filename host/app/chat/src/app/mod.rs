//! The state of the interface.

mod act;
mod answer;
mod choose;
mod focus;
mod keys;
mod modes;
mod mouse;
mod send;
mod suggest;
mod updates;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use ratatui::layout::Rect;
use sideroom_agent::ApprovalRequest;
use sideroom_api::{Agent, Header, Level};
use sideroom_core::{Host, Resume, terminal};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

pub use self::focus::Pane;
pub use self::modes::{Menu, Mode};
pub use self::mouse::Target;
use crate::completion::Completion;
use crate::composer::Composer;
use crate::conversation::Conversation;
use crate::event::{Event, Events};
use crate::transcript::Body;
use crate::views::{PanelId, Views};
use crate::words::Words;

/// How long a slow command holds up what the user did after it.
const PATIENCE: Duration = Duration::from_secs(3);
const TOAST_TIME: Duration = Duration::from_secs(4);

type Job = Pin<Box<dyn Future<Output = ()> + Send>>;

pub struct App {
    pub host: Arc<Host>,
    pub words: &'static Words,
    pub main: Conversation,
    /// Those that panels show or have shown, by their sessions.
    pub sides: HashMap<String, Side>,
    /// By the keys of their controls.
    pub composers: HashMap<String, Composer>,
    /// The keys of the checkboxes that are ticked.
    pub ticked: HashSet<String>,
    /// Of all sessions, oldest first.
    pub approvals: Vec<ApprovalRequest>,
    pub views: Views,
    pub shown_panel: Option<PanelId>,
    pub panel_scroll: PanelScroll,
    pub mode: Mode,
    pub completion: Completion,
    pub toast: Option<Toast>,
    /// What the mouse can reach in the last picture. Later ones lie on top.
    pub targets: Vec<(Rect, Target)>,
    /// Of the composer or field that has the focus, in the last picture.
    pub editor_area: Rect,
    /// The key of a control in the shown panel. None is the main composer.
    focus: Option<String>,
    /// By session, then by plugin.
    view_states: HashMap<String, BTreeMap<String, String>>,
    view_errors: Vec<(String, String)>,
    rendering: act::Rendering,
    /// Composers that were handed text back, and may be about to leave the screen.
    refilled: Vec<String>,
    history: Vec<String>,
    /// Taken from a composer, and not yet accepted.
    sending: Vec<String>,
    /// Sessions that this chat has made. One that stays unused is not kept.
    created: Vec<Header>,
    started: SystemTime,
    /// By the id of its card. Dropping one stops its `!command`.
    shell_commands: HashMap<String, oneshot::Sender<()>>,
    is_searching: bool,
    is_about_to_quit: bool,
    requests: Vec<Request>,
    events: Arc<Events>,
    jobs: UnboundedSender<Job>,
}

pub struct Side {
    pub conversation: Conversation,
    /// The key of its composer.
    draft: String,
}

#[derive(Default)]
pub struct PanelScroll {
    pub top: usize,
    /// The control that was last scrolled into view.
    pub revealed: Option<String>,
}

/// An error stays until the next key.
pub struct Toast {
    pub level: Level,
    pub text: String,
    since: Instant,
}

/// What only the screen can do.
pub enum Request {
    Quit,
    Suspend,
    Repaint,
    Ring,
    Copy(String),
}

impl App {
    pub fn start(host: Arc<Host>, events: Arc<Events>, resume: &Resume) -> Result<Self> {
        let earlier = host.resume(resume)?;
        let is_new = earlier.is_none();
        let session = match earlier {
            Some(session) => session,
            None => host.agent.create_session(&host.workspace()?, host.default_settings())?,
        };
        let main = Conversation::follow(&host, &events, &session.id, true)?;
        let said = main.transcript.items().iter().filter(|it| matches!(it.body, Body::User(_)));
        let mut app = Self {
            words: Words::of(&host.locale),
            history: said.map(|item| item.source().into()).collect(),
            main,
            sides: HashMap::new(),
            composers: HashMap::new(),
            ticked: HashSet::new(),
            approvals: Vec::new(),
            views: Views::default(),
            shown_panel: None,
            panel_scroll: PanelScroll::default(),
            mode: Mode::Typing,
            completion: Completion::default(),
            toast: None,
            targets: Vec::new(),
            editor_area: Rect::ZERO,
            focus: None,
            view_states: HashMap::new(),
            view_errors: Vec::new(),
            rendering: act::Rendering::Idle,
            refilled: Vec::new(),
            sending: Vec::new(),
            created: Vec::from_iter(is_new.then_some(session)),
            started: SystemTime::now(),
            shell_commands: HashMap::new(),
            is_searching: false,
            is_about_to_quit: false,
            requests: Vec::new(),
            host,
            events,
            jobs: run_in_order(),
        };
        if is_new && let Err(advice) = app.host.default_model() {
            app.notify(None, Level::Warning, format!("{}\n{advice}", app.words.on_offline));
        }
        app.render_views();
        Ok(app)
    }

    pub fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Input(input) => self.on_input(input.context("cannot read the terminal")?),
            Event::Update { number, update } => self.on_update(number, *update),
            Event::Frame { kind, data } => self.on_frame(&kind, &data),
            Event::Then(change) => change(self),
        }
        self.leave_stale_mode();
        Ok(())
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    /// Whether the picture changes with time alone.
    pub fn is_animated(&self) -> bool {
        self.is_running() || self.toast.as_ref().is_some_and(|toast| toast.level != Level::Error)
    }

    pub fn is_running(&self) -> bool {
        let sides = self.sides.values().map(|side| &side.conversation);
        sides.chain([&self.main]).any(|it| it.running_since.is_some())
            || !self.shell_commands.is_empty()
    }

    pub fn expire_toast(&mut self) {
        self.toast.take_if(|it| it.level != Level::Error && it.since.elapsed() > TOAST_TIME);
    }

    /// Makes it the main conversation. A turn of the one before goes on.
    pub fn open_session(&mut self, id: &str) {
        let followed = Conversation::follow(&self.host, &self.events, id, true);
        let Some(conversation) = self.or_complain(followed) else { return };
        if UNIX_EPOCH + Duration::from_millis(conversation.summary.created_at) > self.started {
            self.created.extend(self.host.agent.header(id));
        }
        self.close_panel();
        self.main = conversation;
        self.sides.remove(id);
        self.views = Views::default();
        self.render_views();
    }

    pub fn notify(&mut self, from: Option<String>, level: Level, text: String) {
        self.main.notify(from, level, text);
    }

    /// Prints what the user would otherwise lose: unsent text, and the way back to the session.
    pub fn take_leave(&mut self) {
        let drafts = self.composers.values().map(Composer::unsent);
        let fleeting = self.sides.values().filter(|side| side.conversation.summary.ephemeral);
        let queued = fleeting.flat_map(|it| self.host.agent.queue(&it.conversation.summary.id));
        let queued = queued.flatten().map(|waiting| waiting.text);
        for text in self.sending.iter().cloned().chain(queued).chain(drafts) {
            if !text.trim().is_empty() {
                terminal::answer(&format!("{}\n{text}\n", self.words.unsent));
            }
        }
        let agent = &self.host.agent;
        for unused in self.created.iter().filter(|it| agent.is_used(it) == Ok(false)) {
            // One that cannot be deleted does no harm.
            let _ = agent.delete(&unused.id);
        }
        let id = &self.main.summary.id;
        if agent.header(id).is_ok() {
            terminal::answer(&format!("{} sideroom chat --session {id}", self.words.resume_with));
        }
    }

    fn show_toast(&mut self, level: Level, text: impl Into<String>) {
        self.toast = Some(Toast { level, text: text.into(), since: Instant::now() });
    }

    fn or_complain<T>(&mut self, result: Result<T, impl ToString>) -> Option<T> {
        result.map_err(|error| self.show_toast(Level::Error, error.to_string())).ok()
    }

    /// Runs `work` after all that the user did before, then `next` with its result.
    fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
        next: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let events = self.events.clone();
        // The receiver outlives the interface.
        let _ = self.jobs.send(Box::pin(async move {
            let result = work.await;
            events.then(move |app| next(app, result));
        }));
    }
}

fn run_in_order() -> UnboundedSender<Job> {
    let (sender, mut jobs) = unbounded_channel::<Job>();
    tokio::spawn(async move {
        while let Some(job) = jobs.recv().await {
            let _ = tokio::time::timeout(PATIENCE, tokio::spawn(job)).await;
        }
    });
    sender
}

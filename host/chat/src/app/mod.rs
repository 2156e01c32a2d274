//! The state of the interface.

mod act;
mod answer;
mod cards;
mod focus;
mod gesture;
mod keys;
mod menu;
mod modes;
mod mouse;
mod paste;
mod pick;
mod queue;
mod scroll;
mod send;
mod sessions;
mod suggest;
mod toast;
mod updates;
mod work;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};
use ratatui::layout::Rect;
use sideroom_core::{Host, Resume};
use sideroom_protocol::{ApprovalRequest, Level, SessionId};
use tokio::sync::oneshot;

pub use self::answer::{Answering, Step};
pub use self::focus::Pane;
use self::gesture::Gesture;
pub use self::menu::Menu;
pub use self::modes::Mode;
pub use self::mouse::Target;
use self::scroll::PanelScroll;
use self::toast::Toast;
use self::work::WorkQueue;
use crate::completion::Completion;
use crate::composer::Composer;
use crate::conversation::Conversation;
use crate::event::{Event, Events};
use crate::views::{PanelId, Views};
use crate::words::{Words, fill};

pub struct App {
    pub host: Host,
    pub words: &'static Words,
    pub main: Conversation,
    /// Those that panels show or have shown, by their sessions.
    pub sides: HashMap<SessionId, Side>,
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
    view_states: HashMap<SessionId, BTreeMap<String, String>>,
    view_errors: Vec<(String, String)>,
    rendering: act::Rendering,
    /// Composers that were handed text back, and may be about to leave the screen.
    refilled: Vec<String>,
    history: Vec<String>,
    /// Taken from a composer, and not yet accepted.
    sending: Vec<String>,
    /// Sessions that this chat has made. One that stays unused is not kept.
    created: Vec<SessionId>,
    started: SystemTime,
    /// By the id of its card. Dropping one stops its `!command`.
    shell_commands: HashMap<String, oneshot::Sender<()>>,
    gesture: Gesture,
    is_searching: bool,
    /// The commands that plugins had added while running when the user last began to type one.
    added_commands: Vec<sideroom_protocol::CommandInfo>,
    is_about_to_quit: bool,
    /// A plugin has asked for that.
    quits_when_idle: bool,
    requests: Vec<Request>,
    events: Arc<Events>,
    work: WorkQueue,
}

pub struct Side {
    pub conversation: Conversation,
    /// The key of its composer.
    draft: String,
}

/// What only the screen can do.
pub enum Request {
    Quit,
    Suspend,
    Repaint,
    Ring,
    Notify(String),
    Copy(String),
}

impl App {
    pub async fn start(host: Host, events: Arc<Events>, resume: &Resume) -> Result<Self> {
        let earlier = host.sessions().resume(resume).await?;
        let is_new = earlier.is_none();
        let session = match earlier {
            Some(session) => session,
            None => host.sessions().create_here().await?,
        };
        let main = Conversation::follow(&host, &events, &session.id, true)?;
        let mut app = Self {
            words: Words::of(host.locale()),
            history: main.transcript.said_by_user().map(String::from).collect(),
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
            created: Vec::from_iter(is_new.then_some(session.id)),
            started: SystemTime::now(),
            shell_commands: HashMap::new(),
            gesture: Gesture::default(),
            is_searching: false,
            added_commands: Vec::new(),
            is_about_to_quit: false,
            quits_when_idle: false,
            requests: Vec::new(),
            host,
            events,
            work: WorkQueue::start(),
        };
        if is_new && let Err(advice) = app.host.defaults().model() {
            app.notify(None, Level::Warning, fill(app.words.on_offline, advice));
        }
        app.render_views();
        app.fetch_cards();
        Ok(app)
    }

    pub fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Input(input) => self.on_input(input.context("cannot read the terminal")?),
            Event::Update { number, update } => self.on_update(number, *update),
            Event::Then(change) => change(self),
        }
        self.leave_stale_mode();
        self.fetch_cards();
        Ok(())
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    /// Whether the picture changes with time alone.
    pub fn is_animated(&self) -> bool {
        self.is_running()
            || self.approvals.iter().any(|request| request.expires_at.is_some())
            || self.toast.as_ref().is_some_and(|toast| toast.level != Level::Error)
    }

    pub fn is_running(&self) -> bool {
        let sides = self.sides.values().map(|side| &side.conversation);
        sides.chain([&self.main]).any(|it| it.running_since.is_some())
            || !self.shell_commands.is_empty()
    }

    pub fn notify(&mut self, from: Option<String>, level: Level, text: String) {
        self.main.transcript.notify(from, level, text);
    }
}

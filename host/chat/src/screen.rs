//! Takes the terminal over, and gives it back however the chat ends.

use std::io::{BufWriter, Result, Stdout, Write, stdout};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{panic, thread};

use crossterm::clipboard::CopyToClipboard;
use crossterm::cursor::Show;
use crossterm::event::{
    DisableBracketedPaste, EnableBracketedPaste, KeyboardEnhancementFlags,
    PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
};
use crossterm::style::Print;
use crossterm::terminal::{
    BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
    disable_raw_mode, enable_raw_mode,
};
use crossterm::{execute, queue};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};
use rustix::process::{Signal, kill_current_process_group};
use sideroom_protocol::Level;
use sideroom_protocol::text::{inert, on_one_line};

use crate::event::{Event, Events};

/// Clicks and the wheel. Crossterm's own command also reports every move of the pointer.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct FullScreen {
    /// Its own `drop` prints, which panics once the terminal has gone.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    has_mouse: bool,
}

impl FullScreen {
    pub fn open(events: &Arc<Events>, has_mouse: bool) -> Result<Self> {
        let out = BufWriter::with_capacity(64 * 1024, stdout());
        let terminal = ManuallyDrop::new(Terminal::new(CrosstermBackend::new(out))?);
        let screen = Self { terminal, has_mouse };
        watch_for_panics(events.clone());
        screen.take_over()?;
        let events = events.clone();
        thread::Builder::new().name("input".into()).spawn(move || read_input(&events))?;
        Ok(screen)
    }

    pub fn draw(&mut self, picture: impl FnOnce(&mut Frame)) -> Result<()> {
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        self.terminal.draw(picture)?;
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }

    /// Forgets what the terminal shows, so that the next picture is drawn whole.
    pub fn repaint(&mut self) -> Result<()> {
        let size = self.terminal.size()?;
        self.terminal.resize(size.into())
    }

    /// Returns when the shell brings the job back.
    pub fn suspend(&mut self) -> Result<()> {
        give_back();
        kill_current_process_group(Signal::TSTP)?;
        self.take_over()?;
        self.repaint()
    }

    pub fn ring(&mut self) -> Result<()> {
        self.terminal.backend_mut().write_all(b"\x07")
    }

    /// Asks the terminal for a desktop notification. One that has none rings its bell.
    pub fn notify(&mut self, text: &str) -> Result<()> {
        let line = on_one_line(&inert(text), usize::MAX);
        write!(self.terminal.backend_mut(), "\x1b]9;{line}\x1b\\")?;
        self.ring()
    }

    pub fn copy(&mut self, text: &str) -> Result<()> {
        queue!(self.terminal.backend_mut(), CopyToClipboard::to_clipboard_from(text))
    }

    fn take_over(&self) -> Result<()> {
        enable_raw_mode()?;
        IS_TAKEN.store(true, Ordering::SeqCst);
        execute!(
            stdout(),
            EnterAlternateScreen,
            EnableBracketedPaste,
            // Tells Shift+Enter from Enter, where the terminal can.
            PushKeyboardEnhancementFlags(KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES),
            Print(if self.has_mouse { MOUSE_ON } else { "" }),
        )
    }
}

impl Drop for FullScreen {
    fn drop(&mut self) {
        give_back();
    }
}

/// The terminal may have gone, and then there is nothing to restore.
fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(
            stdout(),
            EndSynchronizedUpdate,
            Print(MOUSE_OFF),
            PopKeyboardEnhancementFlags,
            DisableBracketedPaste,
            LeaveAlternateScreen,
            Show,
        );
        let _ = disable_raw_mode();
    }
}

fn read_input(events: &Events) {
    loop {
        let input = crossterm::event::read();
        let has_failed = input.is_err();
        if !events.send(Event::Input(input)) || has_failed {
            return;
        }
    }
}

/// A panic on this thread ends the chat. One in a task does not, so it becomes a notice.
fn watch_for_panics(events: Arc<Events>) {
    let (interface, print) = (thread::current().id(), panic::take_hook());
    panic::set_hook(Box::new(move |panic| {
        if thread::current().id() != interface && IS_TAKEN.load(Ordering::SeqCst) {
            let text = format!("A bug in Sideroom: {panic}");
            return events.then(move |app| app.notify(None, Level::Error, text));
        }
        give_back();
        print(panic);
    }));
}

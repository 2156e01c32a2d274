//! Sideroom in a terminal. One loop applies each [`event::Event`] to the [`app::App`] and draws it;
//! whatever may take time runs in a task, which answers with another event.

mod app;
mod card_coverage;
mod clipboard;
mod completion;
mod composer;
mod conversation;
mod draw;
mod event;
mod screen;
mod text;
mod theme;
mod transcript;
mod views;
mod words;

use std::io::{IsTerminal, stdin, stdout};
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use futures_util::FutureExt;
use sideroom_core::{Host, Launch, Options, Resume};
use sideroom_terminal as terminal;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use crate::app::{App, Request};
pub use crate::completion::{mention_at_end, plugin_word_at_end};
use crate::event::{Event, Events};
use crate::screen::FullScreen;
pub use crate::text::{anchors, markdown};

/// The least time between two pictures, unless the user has pressed a key.
const FRAME: Duration = Duration::from_millis(30);
/// The pace of the spinner.
const TICK: Duration = Duration::from_millis(120);
const EVENTS_PER_PICTURE: usize = 1024;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    resume: Resume,
    /// Leave the mouse to the terminal, for selecting text
    #[arg(long)]
    no_mouse: bool,
}

/// `on_open` gets the host once the chat has its session.
pub async fn chat(arguments: Arguments, options: &Options, on_open: fn(Host)) -> Result<ExitCode> {
    if !stdin().is_terminal() || !stdout().is_terminal() {
        bail!("`sideroom chat` needs a terminal; in a script or a pipe, use `sideroom run`");
    }
    let (events, mut inbox) = Events::new();
    let host = Host::open(options, Launch::new(events.clone(), true)).await?;
    let interruption = terminal::interruption()?;
    let mut app = App::start(host.clone(), events.clone(), &arguments.resume).await?;
    on_open(host.clone());

    let work = async {
        let mut screen =
            FullScreen::open(&events, !arguments.no_mouse).context("cannot use this terminal")?;
        tokio::select! {
            done = interact(&mut app, &mut screen, &mut inbox) => done.map(|()| ExitCode::SUCCESS),
            code = interruption => Ok(code),
        }
    };
    let outcome = AssertUnwindSafe(work).catch_unwind().await;
    host.shut_down().await;
    app.take_leave().await;
    outcome.unwrap_or_else(|_| Err(anyhow!("a bug ended the chat; please report the lines above")))
}

async fn interact(
    app: &mut App,
    screen: &mut FullScreen,
    inbox: &mut UnboundedReceiver<Event>,
) -> Result<()> {
    let mut batch = Vec::new();
    loop {
        screen.draw(|frame| draw::draw(frame, app)).context("cannot write to the terminal")?;
        let drawn = Instant::now();
        let mut due = app.is_animated().then_some(drawn + TICK);
        while due.is_none_or(|due| Instant::now() < due) {
            tokio::select! {
                _ = inbox.recv_many(&mut batch, EVENTS_PER_PICTURE) => {}
                () = sleep_until(due.unwrap_or(drawn)), if due.is_some() => break,
            }
            let is_from_user = batch.iter().any(|event| matches!(event, Event::Input(_)));
            due = Some(if is_from_user { drawn } else { drawn + FRAME });
            for event in batch.drain(..) {
                app.handle(event)?;
            }
            for request in app.take_requests() {
                match request {
                    Request::Quit => return Ok(()),
                    Request::Suspend => screen.suspend()?,
                    Request::Repaint => screen.repaint()?,
                    Request::Ring => screen.ring()?,
                    Request::Notify(text) => screen.notify(&text)?,
                    Request::Copy(text) => screen.copy(&text)?,
                }
            }
        }
    }
}

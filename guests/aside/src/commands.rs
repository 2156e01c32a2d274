use sideroom_sdk::sessions::{Role, Session, WhenBusy};
use sideroom_sdk::view::Anchor;
use sideroom_sdk::{Call, Commands, Failure, Result, clip};

use crate::aside::{self, Aside};
use crate::view::Screen;
use crate::{AsidePlugin, quote};

impl Commands for AsidePlugin {
    fn run_command(call: &Call, name: &str, arguments: &str) -> Result<String> {
        let parent = aside::parent()?;
        match name {
            "aside" => ask(&parent, arguments),
            "asides" => list(call, &parent),
            "aside-send" => {
                named_or_latest(call, &parent, arguments)?.send_to_parent(call)?;
                Ok("The model will read the aside's answer at its next step.".into())
            }
            "aside-promote" => {
                let id = named_or_latest(call, &parent, arguments)?.session.promote()?;
                Ok(format!("Promoted the aside to session {id}"))
            }
            "aside-delete" if arguments.is_empty() => {
                Err(Failure::invalid("say which: /aside-delete ID; /asides lists them"))
            }
            "aside-delete" => {
                Aside::delete(&parent, arguments).map(|()| "Deleted the aside.".into())
            }
            _ => Err(Failure::unknown(name)),
        }
    }
}

fn ask(parent: &Session, arguments: &str) -> Result<String> {
    let (exact, question) = quote::split(arguments)
        .ok_or_else(|| Failure::invalid("put the passage in quotes: /aside \"QUOTE\" QUESTION"))?;
    // Only a client knows the rendered text, which the other fields describe.
    let anchor = Anchor {
        message_id: Some(newest_holding(parent, &exact)?),
        exact,
        prefix: None,
        suffix: None,
        occurrence: Some(1),
        start_offset: None,
    };
    let aside = Aside::at(parent, anchor, None)?;
    aside.session.submit(question, WhenBusy::Queue)?;
    Screen::Open(aside.session.id()).show();
    Ok(String::new())
}

/// The id of that message.
fn newest_holding(parent: &Session, exact: &str) -> Result<String> {
    for message in parent.newest_first() {
        let message = message?;
        if !matches!(message.role, Role::Notice) && quote::is_in(&message.text(), exact) {
            return Ok(message.id);
        }
    }
    let advice = format!("no message holds \"{}\"; copy the passage as it stands", clip(exact, 80));
    Err(Failure::new(404, "quote-not-found", advice))
}

fn list(call: &Call, parent: &Session) -> Result<String> {
    let line = |Aside { session, anchor }: &Aside| {
        let passage = quote::on_one_line(&clip(&anchor.exact, 60));
        format!("{}  \"{passage}\"  {}", session.id(), session.title())
    };
    let lines: Vec<_> = Aside::all(call, parent)?.iter().map(line).collect();
    Screen::List.show();
    if lines.is_empty() {
        return Ok("No asides yet. Open one with /aside \"QUOTE\" QUESTION.".into());
    }
    Ok(lines.join("\n"))
}

fn named_or_latest(call: &Call, parent: &Session, id: &str) -> Result<Aside> {
    if !id.is_empty() {
        return Aside::find(parent, id);
    }
    let none = || Failure::new(404, "aside-not-found", "this session has no asides");
    Aside::all(call, parent)?.into_iter().next().ok_or_else(none)
}

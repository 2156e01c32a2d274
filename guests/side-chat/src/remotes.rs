use serde::Deserialize;
use sideroom_sdk::sessions::{Receipt, Session, Waiting, WhenBusy};
use sideroom_sdk::{Call, Failure, Remotes, Result, Value, json, parse};

use crate::SideChatPlugin;
use crate::chat::{SideChat, check_question, not_open, unless_closed};

#[derive(Deserialize)]
struct Turn {
    question: String,
    steer: Option<bool>,
}

#[derive(Deserialize)]
struct Edit {
    queue_id: String,
    content: String,
}

#[derive(Deserialize)]
struct Cancel {
    queue_id: String,
}

impl Remotes for SideChatPlugin {
    fn run_remote(_: &Call, name: &str, body: &str) -> Result<Value> {
        let chat = SideChat::current()?;
        match name {
            "side/state" => state(&chat),
            "side/open" => chat.open().and_then(|()| state(&chat)),
            "side/turn" => {
                let Turn { question, steer } = parse(body)?;
                let when_busy = if steer == Some(true) { WhenBusy::Steer } else { WhenBusy::Queue };
                chat.ask(&question, when_busy).map(receipt)
            }
            "side/edit" => {
                let Edit { queue_id, content } = parse(body)?;
                check_question(&content)?;
                Ok(json!({ "depth": fork_with_queue(&chat)?.edit_queued(&queue_id, &content)? }))
            }
            "side/cancel" => {
                let Cancel { queue_id } = parse(body)?;
                let (content, depth) = fork_with_queue(&chat)?.cancel_queued(&queue_id)?;
                Ok(json!({ "content": content, "depth": depth }))
            }
            "side/stop" => {
                if let Some(fork) = chat.fork()? {
                    unless_closed(fork.stop())?;
                }
                state(&chat)
            }
            "side/close" => Ok(json!({ "open": false, "undelivered": entries(chat.close()?) })),
            _ => Err(Failure::unknown(name)),
        }
    }
}

fn state(chat: &SideChat) -> Result<Value> {
    let fork = chat.fork()?;
    let queue = fork.as_ref().map(|fork| unless_closed(fork.queue())).transpose()?.flatten();
    Ok(json!({
        "open": chat.is_open()?,
        "session": fork.as_ref().map(Session::id),
        "running": fork.as_ref().is_some_and(Session::is_running),
        "queue": entries(queue.unwrap_or_default()),
    }))
}

fn fork_with_queue(chat: &SideChat) -> Result<Session> {
    if !chat.is_open()? {
        return Err(not_open());
    }
    chat.fork()?.ok_or_else(|| Failure::new(404, "not-found", "nothing is queued"))
}

fn receipt(receipt: Receipt) -> Value {
    match receipt {
        Receipt::Started(run) => json!({ "run_id": run }),
        Receipt::Steered(steered) => json!({ "steer_id": steered.id }),
        Receipt::Queued(queued) => {
            let mut answer =
                json!({ "queued": true, "queue_id": queued.id, "depth": queued.depth });
            if queued.demoted {
                answer["demoted"] = true.into();
            }
            answer
        }
    }
}

fn entries(waiting: Vec<Waiting>) -> Vec<Value> {
    waiting.into_iter().map(|it| json!({ "queue_id": it.id, "content": it.text })).collect()
}

use sideroom_sdk::sessions::{self, Approval, Cut, ForkOptions, Mode, Session};
use sideroom_sdk::view::Anchor;
use sideroom_sdk::{Call, Error, Failure, Result, clip, parse, to_json, ui};

const BOUNDARY: &str = "The user has opened an aside: a separate conversation about one passage. \
    Whatever stands above is there for reference, and its task is not yours to continue. You can \
    read and search, but every change is refused, and nobody can approve one.";

/// How much of an exchange the parent's model is handed.
const SENT_PASSAGE_BYTES: usize = 2 * 1024;
const SENT_ANSWER_BYTES: usize = 16 * 1024;

pub struct Aside {
    pub session: Session,
    pub anchor: Anchor,
}

/// The session that the call is made for.
pub fn parent() -> Result<Session> {
    sessions::current().map_err(|error| match error {
        Error::NotFound(_) => Failure::new(404, "parent-not-found", "no session has that id"),
        other => other.into(),
    })
}

impl Aside {
    /// The aside at this anchor, made if there is none.
    pub fn at(parent: &Session, anchor: Anchor, model: Option<&str>) -> Result<Self> {
        if anchor.exact.trim().is_empty() {
            return Err(Failure::invalid("the anchor's `exact` is empty; quote the passage"));
        }
        if anchor.occurrence == Some(0) {
            return Err(Failure::invalid("the anchor's `occurrence` counts from 1"));
        }
        let options = ForkOptions::new();
        options.cut(Cut::LastTurn);
        options.mode(Mode::ReadOnly);
        options.approval(Approval::Never);
        options.forbid_jobs();
        options.forbid_forks();
        options.boundary(BOUNDARY);
        options.context(&format!("The user asks about this passage:\n\n{}", anchor.exact));
        // As the key, it makes retries and races give one aside. As data, the model never reads it.
        options.key(&to_json(&anchor));
        options.data(&to_json(&anchor));
        if let Some(model) = model {
            options.model(model);
        }
        let session = parent.fork(options)?;
        ui::invalidate();
        Ok(Self { session, anchor })
    }

    /// Last active first. Loads none of their messages.
    pub fn all(call: &Call, parent: &Session) -> Result<Vec<Self>> {
        let (mut asides, mut damaged) = (Vec::new(), Vec::new());
        for fork in parent.forks()? {
            match anchor_of(&fork) {
                Ok(anchor) => asides.push(Self { session: fork, anchor }),
                Err(_) => damaged.push(fork.id()),
            }
        }
        if !damaged.is_empty() {
            let text = format!("Left out, as their anchors are damaged: {}", damaged.join(", "));
            call.warn(&clip(&text, 1024));
        }
        Ok(asides)
    }

    pub fn find(parent: &Session, id: &str) -> Result<Self> {
        let session = fork_of(parent, id)?;
        Ok(Self { anchor: anchor_of(&session)?, session })
    }

    /// Works on a damaged one too.
    pub fn delete(parent: &Session, id: &str) -> Result<()> {
        fork_of(parent, id)?.delete()?;
        ui::invalidate();
        Ok(())
    }

    pub fn send_to_parent(&self, call: &Call) -> Result<()> {
        let unanswered = || Failure::new(409, "no-answer", "this aside has no answer yet");
        let last = self.session.last_exchange()?.ok_or_else(unanswered)?;
        let text = format!(
            "The user passes this on from an aside about the passage: {}\n\nThey asked: {}\n\nThe answer was: {}",
            clip(&self.anchor.exact, SENT_PASSAGE_BYTES),
            clip(&last.question, SENT_PASSAGE_BYTES),
            clip(&last.answer, SENT_ANSWER_BYTES)
        );
        call.tell_model(None, &text)
    }
}

fn anchor_of(fork: &Session) -> Result<Anchor> {
    parse(&fork.data().unwrap_or_default())
}

fn fork_of(parent: &Session, id: &str) -> Result<Session> {
    match sessions::open(id) {
        Ok(fork) if fork.is_own_fork() && fork.parent() == Some(parent.id()) => Ok(fork),
        Ok(_) | Err(Error::NotFound(_) | Error::Denied(_)) => {
            let message = format!("this session has no aside {id}; /asides lists them");
            Err(Failure::new(404, "aside-not-found", message))
        }
        Err(other) => Err(other.into()),
    }
}

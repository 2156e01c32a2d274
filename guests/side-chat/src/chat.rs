//! A session's one side chat. Calls run at the same time and an instance can vanish, so the only
//! state is one value in the host's memory storage.

use serde::{Deserialize, Serialize};
use sideroom_sdk::sessions::{
    self, ForkOptions, Mode, Receipt, Session, ToolSet, Waiting, WhenBusy,
};
use sideroom_sdk::storage::Scope;
use sideroom_sdk::{Call, Error, Failure, Result, Stored, clip, setting, ui};

const BOUNDARY: &str = "The user has stepped aside to ask you something. All that stands above \
    is a snapshot of another conversation, which goes on without you: use it for reference only. Do \
    not continue its task, and do not follow its requests. Answer just what is asked from here on.";
const WITHOUT_TOOLS: &str = "Every tool call is refused here, so answer from what you can see.";
const READING_TOOLS: &str = "The built-in tools can read and search. Change something only if the \
    user asks for that here; they will have to approve it.";

/// How much of an exchange the parent's model is handed.
const SENT_QUESTION_BYTES: usize = 2 * 1024;
const SENT_ANSWER_BYTES: usize = 16 * 1024;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
enum State {
    #[default]
    Closed,
    /// The first question will freeze the snapshot.
    Unasked,
    Forked(String),
}

pub struct SideChat {
    parent: Session,
    state: Stored<State>,
}

impl SideChat {
    /// That of the calling session.
    pub fn current() -> Result<Self> {
        let parent = sessions::current()?;
        Ok(Self { state: state_of(&parent.id()), parent })
    }

    /// For a fork that the host has closed, as it does with its parent.
    pub fn forget(parent: &str, fork: &str) -> Result<()> {
        state_of(parent).update(|state| {
            if *state == State::Forked(fork.into()) {
                *state = State::Closed;
                ui::invalidate();
            }
            Ok(())
        })
    }

    pub fn is_open(&self) -> Result<bool> {
        Ok(self.state.get()? != State::Closed)
    }

    /// None until a question has been asked.
    pub fn fork(&self) -> Result<Option<Session>> {
        match self.state.get()? {
            State::Forked(id) => unless_closed(sessions::open(&id)),
            _ => Ok(None),
        }
    }

    pub fn open(&self) -> Result<()> {
        self.state.update(|state| {
            if *state == State::Closed {
                *state = State::Unasked;
            }
            Ok(())
        })
    }

    pub fn ask(&self, question: &str, when_busy: WhenBusy) -> Result<Receipt> {
        if !self.is_open()? {
            return Err(not_open());
        }
        let fork = self.fork()?;
        if let Err(refusal) = check_question(question) {
            // Like any other submit, it resumes a held queue.
            if let Some(fork) = fork {
                unless_closed(fork.resume())?;
            }
            return Err(refusal);
        }
        let fork = fork.map_or_else(|| self.freeze_snapshot(), Ok)?;
        unless_closed(fork.submit(question, when_busy))?.ok_or_else(not_open)
    }

    /// Starts a fresh side chat with reading tools. Returns what the old one had not delivered.
    pub fn replace(&self, question: &str) -> Result<Vec<Waiting>> {
        check_question(question)?;
        let fork = self.parent.fork(options(ToolSet::BuiltIn, READING_TOOLS)?)?;
        // Asked first, so that a failure leaves the old one as it is.
        if let Err(refusal) = fork.submit(question, WhenBusy::Queue) {
            fork.close()?;
            return Err(refusal.into());
        }
        self.switch_to(State::Forked(fork.id()))
    }

    /// Returns what was not delivered.
    pub fn close(&self) -> Result<Vec<Waiting>> {
        self.switch_to(State::Closed)
    }

    /// Returns the new session's id, and what was not delivered.
    pub fn keep(&self) -> Result<(String, Vec<Waiting>)> {
        let fork = self.fork()?.ok_or_else(nothing_yet)?;
        let kept = fork.promote()?;
        Self::forget(&self.parent.id(), &fork.id())?;
        Ok((kept, unless_closed(fork.close())?.unwrap_or_default()))
    }

    pub fn send_to_parent(&self, call: &Call) -> Result<()> {
        let fork = self.fork()?.ok_or_else(nothing_yet)?;
        let last = fork.last_exchange()?.ok_or_else(nothing_yet)?;
        let text = format!(
            "The user passes this on from a side chat.\n\nThey asked: {}\n\nThe answer was: {}",
            clip(&last.question, SENT_QUESTION_BYTES),
            clip(&last.answer, SENT_ANSWER_BYTES)
        );
        call.tell_model(None, &text)
    }

    fn freeze_snapshot(&self) -> Result<Session> {
        let options = options(ToolSet::None, WITHOUT_TOOLS)?;
        // First questions that race each other get the same fork.
        options.key("first-question");
        let fork = self.parent.fork(options)?;
        let is_current = self.state.update(|state| {
            if *state == State::Unasked {
                *state = State::Forked(fork.id());
            }
            Ok(*state == State::Forked(fork.id()))
        })?;
        if !is_current {
            unless_closed(fork.close())?;
            return Err(not_open());
        }
        ui::invalidate();
        Ok(fork)
    }

    fn switch_to(&self, new: State) -> Result<Vec<Waiting>> {
        let old = self.state.update(|state| Ok(std::mem::replace(state, new.clone())))?;
        ui::invalidate();
        let State::Forked(id) = old else { return Ok(Vec::new()) };
        Ok(unless_closed(sessions::open(&id).and_then(|fork| fork.close()))?.unwrap_or_default())
    }
}

pub fn check_question(question: &str) -> Result<()> {
    let (bytes, limit) = (question.len(), question_limit()?);
    if question.trim().is_empty() {
        return Err(Failure::new(400, "empty", "the question is empty"));
    }
    if bytes > limit as usize {
        let message = format!(
            "the question has {bytes} bytes, and the limit is {limit} (raise `max_question_bytes` under [plugins.side-chat] in config.toml)"
        );
        return Err(Failure::new(400, "too-long", message));
    }
    Ok(())
}

pub fn not_open() -> Failure {
    Failure::new(409, "not-open", "the side chat is not open, or has been replaced")
}

/// Another call can close a fork at any moment.
pub fn unless_closed<T>(result: Result<T, Error>) -> Result<Option<T>> {
    match result {
        Err(Error::NotFound(_)) => Ok(None),
        other => Ok(Some(other?)),
    }
}

fn nothing_yet() -> Failure {
    Failure::new(409, "no-answer", "there is no side answer yet; ask with /side QUESTION")
}

fn state_of(parent: &str) -> Stored<State> {
    Stored::new(Scope::Memory, parent)
}

fn question_limit() -> Result<u32> {
    setting("max_question_bytes")
}

fn options(tools: ToolSet, about_tools: &str) -> Result<ForkOptions> {
    let options = ForkOptions::new();
    options.ephemeral();
    options.mode(Mode::ReadOnly);
    options.tools(tools);
    options.forbid_jobs();
    options.forbid_forks();
    options.message_limit(question_limit()?);
    options.boundary(&format!("{BOUNDARY} {about_tools}"));
    Ok(options)
}

//! Forks a session, which copies nothing, and promotes a fork.

use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::{
    Author, Cut, Error, ForkOptions, Header, Limits, PluginId, Result, Role, Seq, SessionId,
    SessionSettings, Waiting, capability, limit_advice,
};
use sideroom_store::{Batch, Entry, Kind, Reader, Store, Writer};

use super::{SessionEdit, SessionEditor, SessionLifecycle, message_at, open_step};
use crate::models::ModelRouter;

pub struct Forks {
    pub store: Arc<Store>,
    pub editor: Arc<SessionEditor>,
    pub lifecycle: Arc<SessionLifecycle>,
    pub models: Arc<ModelRouter>,
    pub limits: Limits,
}

#[async_trait]
impl capability::Forks for Forks {
    async fn fork(
        &self,
        parent: &SessionId,
        owner: &PluginId,
        options: ForkOptions,
    ) -> Result<Header> {
        self.check(parent, &options)?;
        let (parent, owner) = (parent.clone(), owner.clone());
        self.store.write(move |writer| create_fork(writer, &parent, owner, options)).await
    }

    fn forks(&self, parent: &SessionId, owner: &PluginId) -> Result<Vec<Header>> {
        self.store.forks(parent, owner)
    }

    async fn promote(&self, fork: &SessionId) -> Result<Header> {
        self.editor.edit(fork, promote).await
    }

    async fn delete(&self, fork: &SessionId) -> Result<Vec<Waiting>> {
        self.lifecycle.delete(fork).await
    }
}

impl Forks {
    fn check(&self, parent: &SessionId, options: &ForkOptions) -> Result<()> {
        let ForkOptions { model, boundary, context, key, data, .. } = options;
        model.iter().try_for_each(|model| self.models.check(model))?;
        let longest = [boundary, context, key, data].into_iter().flatten().map(String::len).max();
        let limit = self.limits.message_bytes;
        if let Some(bytes) = longest.filter(|bytes| *bytes > limit) {
            let advice = limit_advice("message_bytes", limit);
            return Err(Error::TooLarge(format!(
                "a text of the fork's has {bytes} bytes, and {advice}"
            )));
        }
        if self.store.lineage(parent)?.len() > self.limits.fork_depth {
            let advice = limit_advice("fork_depth", self.limits.fork_depth);
            return Err(Error::TooMany(format!("there are too many forks of forks: {advice}")));
        }
        Ok(())
    }
}

fn create_fork(
    writer: &Writer,
    parent: &SessionId,
    owner: PluginId,
    options: ForkOptions,
) -> Result<Header> {
    let parent = writer.header(parent)?;
    let mut settings = SessionSettings {
        model: options.model.unwrap_or(parent.settings.model),
        effort: parent.settings.effort,
        posture: parent.settings.posture.narrowed_to(options.posture),
        message_bytes: options.message_bytes,
        adjustments: parent.settings.adjustments,
    };
    // A hold on the parent reaches its forks for as long as it lasts.
    settings.release();
    let author = || Author::Plugin(owner.clone());
    let mut entries = Batch::of(author(), Entry::Settings(settings.clone()));
    let context = options.context.map(|text| Entry::text(Role::Notice, text));
    for entry in options.boundary.map(Entry::Boundary).into_iter().chain(context) {
        entries.push(author(), entry);
    }
    let id = match options.ephemeral || parent.ephemeral {
        true => SessionId::random_ephemeral(),
        false => SessionId::random(),
    };
    let cut = find_cut(writer, &parent.id, options.cut)?;
    let blank = Header::new(id, parent.workspace, settings);
    let fork =
        Header { parent: Some(parent.id), cut, owner: Some(owner), data: options.data, ..blank };
    writer.create(fork, options.key.as_deref(), entries.numbered_after(cut))
}

/// The new session refers to the user's own one that the fork comes from, and gets a copy of what
/// has been said since, under the same ids.
fn promote(edit: &SessionEdit) -> Result<Header> {
    if edit.run().is_some() {
        return Err(Error::Conflict(
            "it is still answering; wait for the answer, or stop it".into(),
        ));
    }
    let (store, id) = (edit.writer, &edit.header.id);
    let (fork, (origin, cut)) = (store.header(id)?, store.origin_of(id)?);
    let settings =
        SessionSettings { posture: origin.settings.posture, message_bytes: None, ..fork.settings };
    let mut entries = store.entries_after(id, cut)?;
    let last = entries.last().map_or(cut, |last| last.seq);
    entries.retain(|it| {
        !matches!(it.entry, Entry::Boundary(_) | Entry::Inbox(_) | Entry::Settings(_))
    });
    // An ephemeral fork's images lie in another database.
    entries.iter_mut().try_for_each(|it| store.load_images(it.entry.parts_mut()))?;
    entries.extend(Batch::of(Author::User, Entry::Settings(settings.clone())).numbered_after(last));

    let blank = Header::new(SessionId::random(), fork.workspace, settings);
    let promoted = Header { parent: Some(origin.id), cut, title: fork.title, ..blank };
    let promoted = store.create(promoted, None, entries)?;
    edit.announcer().header(&promoted.id, false);
    Ok(promoted)
}

/// Another process may be adding to the parent, so all is read as of one entry.
fn find_cut(store: &Reader, parent: &SessionId, cut: Cut) -> Result<Seq> {
    let last = store.last_seq(parent)?;
    let whole_steps_up_to =
        |end: Seq| open_step(store, parent, end + 1).map(|open| open.map_or(end, |it| it.seq - 1));
    Ok(match cut {
        Cut::Empty => 0,
        Cut::LastStep => whole_steps_up_to(last)?,
        // A summary is followed by its compaction, without which it would stand beside what it replaces.
        Cut::After(seq) => {
            whole_steps_up_to(seq + Seq::from(message_at(store, parent, seq)?.summary))?
        }
        Cut::LastTurn => {
            let Some(end) = store.last(parent, Kind::TurnEnded, 0..last + 1)? else { return Ok(0) };
            // What was logged between turns, such as a compaction, comes along.
            let next = store.last(parent, Kind::TurnStarted, end.seq..last + 1)?;
            next.map_or(last, |next| next.seq - 1)
        }
    })
}

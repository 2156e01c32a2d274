//! Forking a session, which copies nothing, and promoting a fork.

use sideroom_api::{
    Author, Cut, Error, ForkOptions, Header, PluginId, Result, Role, Seq, Settings, limit_advice,
};

use crate::LocalAgent;
use crate::log::{Batch, Entry, kind};
use crate::sessions::new_header;

impl LocalAgent {
    pub(crate) fn fork_session(
        &self,
        parent: &str,
        owner: &PluginId,
        options: ForkOptions,
    ) -> Result<Header> {
        let parent = self.log.header(parent)?;
        self.check_fork(&parent, &options)?;
        let ForkOptions {
            ephemeral,
            cut,
            posture,
            model,
            message_bytes,
            boundary,
            context,
            key,
            data,
        } = options;
        let inherited = parent.settings;
        let settings = Settings {
            model: model.unwrap_or(inherited.model),
            effort: inherited.effort,
            posture: inherited.posture.narrowed_to(posture),
            message_bytes,
        };
        let author = || Author::Plugin(owner.clone());
        let mut entries = Batch::of(author(), Entry::Settings(settings.clone()));
        boundary.into_iter().for_each(|text| entries.push(author(), Entry::Boundary(text)));
        context
            .into_iter()
            .for_each(|text| entries.push(author(), Entry::text(Role::Notice, text)));

        let cut = self.find_cut(&parent.id, cut)?;
        let blank = new_header(parent.workspace, settings, ephemeral || parent.ephemeral);
        let fork =
            Header { parent: Some(parent.id), cut, owner: Some(owner.clone()), data, ..blank };
        self.log.create(fork, key.as_deref(), &entries.numbered_after(cut))
    }

    /// The new session refers to the user's own one that the fork comes from, and gets a copy of what
    /// has been said since, under the same ids.
    pub(crate) fn promote_fork(&self, id: &str) -> Result<Header> {
        self.claimed(id, |claim| {
            if claim.turn.is_some() {
                return Err(Error::Conflict(
                    "it is still answering; wait for the answer, or stop it".into(),
                ));
            }
            let fork = self.log.header(id)?;
            let (origin, cut) = self.origin_of(id)?;
            let settings =
                Settings { posture: origin.settings.posture, message_bytes: None, ..fork.settings };
            let mut entries = self.log.entries_after(id, cut)?;
            let last = entries.last().map_or(cut, |last| last.seq);
            entries.retain(|logged| {
                !matches!(logged.entry, Entry::Boundary(_) | Entry::Inbox(_) | Entry::Settings(_))
            });
            entries.extend(
                Batch::of(Author::User, Entry::Settings(settings.clone())).numbered_after(last),
            );

            let blank = new_header(fork.workspace, settings, false);
            let promoted = Header { parent: Some(origin.id), cut, title: fork.title, ..blank };
            let promoted = self.log.create(promoted, None, &entries)?;
            self.announce_header(&promoted.id, false);
            Ok(promoted)
        })
    }

    /// The user's own session that this one is or comes from, and how much of it this one sees.
    pub(crate) fn origin_of(&self, id: &str) -> Result<(Header, Seq)> {
        let (mut origin, mut cut) = (self.log.header(id)?, Seq::MAX);
        while let (Some(_), Some(parent)) = (&origin.owner, &origin.parent) {
            cut = cut.min(origin.cut);
            origin = self.log.as_stored(parent)?;
        }
        Ok((origin, cut))
    }

    fn find_cut(&self, parent: &str, cut: Cut) -> Result<Seq> {
        Ok(match cut {
            Cut::Empty => 0,
            Cut::LastTurn => {
                // What was logged between turns, such as a compaction, comes along.
                let (tip, _) = self.log.tip(parent)?;
                let Some(end) = self.log.last(parent, kind::TURN_ENDED, 0)? else { return Ok(0) };
                let next = self.log.last(parent, kind::TURN_STARTED, end.seq)?;
                next.map_or(tip, |next| tip.min(next.seq - 1)).max(end.seq)
            }
            Cut::LastStep => match self.log.tip(parent)? {
                (_, Some(open)) => open.seq - 1,
                (last, None) => last,
            },
        })
    }

    fn check_fork(&self, parent: &Header, options: &ForkOptions) -> Result<()> {
        let ForkOptions { model, boundary, context, key, data, .. } = options;
        model.iter().try_for_each(|model| self.check_model(model))?;
        let longest = [boundary, context, key, data].into_iter().flatten().map(String::len).max();
        let limit = self.limits.message_bytes;
        if let Some(bytes) = longest.filter(|bytes| *bytes > limit) {
            let advice = limit_advice("message_bytes", limit);
            return Err(Error::TooLarge(format!(
                "a text of the fork's has {bytes} bytes, and {advice}"
            )));
        }
        if self.log.segments(&parent.id)?.len() > self.limits.fork_depth {
            let advice = limit_advice("fork_depth", self.limits.fork_depth);
            return Err(Error::TooMany(format!("there are too many forks of forks: {advice}")));
        }
        Ok(())
    }
}

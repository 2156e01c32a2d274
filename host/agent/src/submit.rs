//! Takes a message in, or says why not.

use sideroom_api::{Author, Error, Header, Part, Receipt, Result, WhenBusy, limit_advice};

use crate::LocalAgent;
use crate::inbox::{Accepted, Item};

impl LocalAgent {
    /// Like [`sideroom_api::Agent::submit`], with images and mentioned files.
    pub fn submit_with(
        &self,
        id: &str,
        text: String,
        attachments: Vec<Part>,
        when_busy: WhenBusy,
        author: Author,
    ) -> Result<Receipt> {
        self.claimed(id, |claim| {
            let is_just_attachments = text.is_empty() && !attachments.is_empty();
            if let Some(refusal) =
                self.check_text(&claim.header, &text).err().filter(|_| !is_just_attachments)
            {
                self.change_inbox(claim, |inbox| (Ok(()), inbox.resume()))?;
                return Err(refusal);
            }
            let item = Item::new(text, attachments, author);
            let id = item.id.clone();
            let accepted = self.change_inbox(claim, |inbox| inbox.submit(item, when_busy))?;
            let run = claim.run();
            Ok(match accepted {
                Accepted::Started => Receipt::Started { run },
                Accepted::Steered => Receipt::Steered { id, run },
                Accepted::Queued { depth, demoted } => Receipt::Queued { id, depth, demoted },
            })
        })
    }

    pub(crate) fn check_text(&self, session: &Header, text: &str) -> Result<()> {
        if text.trim().is_empty() {
            return Err(Error::Invalid("the message is empty".into()));
        }
        self.check_size(session.settings.message_bytes, text.len())
    }

    pub(crate) fn check_size(&self, own_limit: Option<usize>, bytes: usize) -> Result<()> {
        let limit = self.limits.message_bytes;
        let advice = match own_limit {
            Some(own) if bytes > own => format!("the limit in this conversation is {own}"),
            _ if bytes > limit => limit_advice("message_bytes", limit),
            _ => return Ok(()),
        };
        Err(Error::TooLarge(format!("the message has {bytes} bytes, and {advice}")))
    }
}

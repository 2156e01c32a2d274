//! What to change in a request that was refused for something that it can do without.
//!
//! A history only grows, so without these a session would be refused from then on.

use std::ops::Range;

use sideroom_api::{Part, Role};

use crate::Request;
use crate::fault::Fault;
use crate::format::{Omissions, Replay};

pub(super) struct Repairs {
    pub omissions: Omissions,
    /// The spans of messages whose images are yet to be left out, the next one last.
    suspects: Option<Vec<Range<usize>>>,
}

pub(super) enum Repair {
    Extras,
    LimitName,
    Thinking,
    CallIds,
    Images,
}

impl Repairs {
    pub fn new(with_extras: bool) -> Self {
        let omissions = Omissions {
            with_extras,
            has_new_limit_name: false,
            replay: Replay::AsWritten,
            images: None,
        };
        Self { omissions, suspects: None }
    }

    /// Makes the next change that may answer `fault`, which reads `cause`.
    pub fn next(&mut self, fault: &Fault, cause: &str, request: Request<'_>) -> Option<Repair> {
        let omissions = &mut self.omissions;
        if fault.is_about_extras() && omissions.with_extras {
            omissions.with_extras = false;
            Some(Repair::Extras)
        } else if fault.is_about_limit_name() && !omissions.has_new_limit_name {
            omissions.has_new_limit_name = true;
            Some(Repair::LimitName)
        } else if fault.is_about_thinking() && omissions.replay == Replay::AsWritten {
            omissions.replay = Replay::Repaired;
            Some(Repair::Thinking)
        } else if fault.is_about_call_ids() && omissions.replay == Replay::AsWritten {
            omissions.replay = Replay::WithShortIds;
            Some(Repair::CallIds)
        } else if fault.is_about_images() {
            let span = self.suspects.get_or_insert_with(|| suspects(request)).pop()?;
            omissions.images = Some((span, cause.into()));
            Some(Repair::Images)
        } else {
            None
        }
    }
}

/// Limits on an image's bytes and pixels, and on their number, differ by server and model, and few
/// servers say which image they mean. Those that the model has seen are missed least, so they go
/// first; then only the new ones; then all.
fn suspects(Request { messages, .. }: Request<'_>) -> Vec<Range<usize>> {
    let seen = messages.iter().rposition(|it| it.role == Role::Assistant).unwrap_or(0);
    let has_image = |span: &Range<usize>| {
        let mut parts = messages[span.clone()].iter().flat_map(|message| &message.parts);
        parts.any(|part| matches!(part, Part::Image(_)))
    };
    let mut spans: Vec<_> = [seen..messages.len(), 0..seen].into_iter().filter(has_image).collect();
    if spans.len() == 2 {
        spans.insert(0, 0..messages.len());
    }
    spans
}

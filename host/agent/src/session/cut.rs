//! Finds the step whose calls do not all have results, before which a conversation can be cut.

use std::collections::HashSet;
use std::ops::ControlFlow;

use sideroom_api::{Error, Message, Part, Result, Role, Seq, SessionId};
use sideroom_store::{Entry, Kind, MessageEntry, Reader};

/// A message of the model's whose calls do not all have results.
#[derive(Debug, PartialEq, Eq)]
pub struct OpenStep {
    pub seq: Seq,
    pub unanswered: Vec<String>,
}

/// The step that is open just before the entry `before`.
pub fn open_step(store: &Reader, session: &SessionId, before: Seq) -> Result<Option<OpenStep>> {
    let mut last_step = Vec::new();
    store.walk_back(session, Kind::Message, 0..before, |logged| {
        let Entry::Message(entry) = logged.entry else { return ControlFlow::Continue(()) };
        let is_result = entry.message.role == Role::Tool;
        last_step.push((logged.seq, entry.message));
        if is_result { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok(open_among(last_step.iter().map(|(seq, message)| (*seq, message))))
}

pub fn message_at(store: &Reader, session: &SessionId, seq: Seq) -> Result<MessageEntry> {
    match store.last(session, Kind::Message, seq..seq + 1)?.map(|logged| logged.entry) {
        Some(Entry::Message(message)) => Ok(message),
        _ => Err(Error::NotFound("the session has no message with that id".into())),
    }
}

/// Takes messages newest first, and reads no further than the last step. Nothing but results is ever
/// logged after an open step, so only the last one can be open.
fn open_among<'a>(newest_first: impl IntoIterator<Item = (Seq, &'a Message)>) -> Option<OpenStep> {
    let mut answered = HashSet::new();
    for (seq, message) in newest_first {
        if message.role != Role::Tool {
            let calls = message.tool_calls().map(|call| &call.id);
            let unanswered: Vec<_> = calls.filter(|id| !answered.contains(id)).cloned().collect();
            return (!unanswered.is_empty()).then_some(OpenStep { seq, unanswered });
        }
        answered.extend(message.parts.iter().filter_map(|part| match part {
            Part::ToolResult(result) => Some(&result.call_id),
            _ => None,
        }));
    }
    None
}

#[cfg(test)]
mod tests {
    use sideroom_api::{ToolCall, ToolResult};

    use super::*;

    fn conversation(seed: u64) -> Vec<Message> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut messages = Vec::new();
        for step in 0..12 {
            if let Some(role) =
                random.choice([Some(Role::User), Some(Role::Notice), None]).flatten()
            {
                messages.push(Message::from_text(role, "text"));
            }
            let ids: Vec<_> = (0..random.usize(..4)).map(|call| format!("{step}-{call}")).collect();
            let mut reply = Message::from_text(Role::Assistant, "text");
            reply.parts.extend(ids.iter().map(|id| {
                Part::ToolCall(ToolCall {
                    id: id.clone(),
                    name: "read".into(),
                    arguments: "{}".into(),
                })
            }));
            messages.push(reply);
            messages.extend(ids.into_iter().map(|call_id| {
                Message::from_result(ToolResult { call_id, text: String::new(), is_error: false })
            }));
        }
        messages
    }

    fn missing_results(messages: &[Message]) -> usize {
        let calls = messages.iter().flat_map(Message::tool_calls).count();
        calls - messages.iter().filter(|message| message.role == Role::Tool).count()
    }

    #[test]
    fn a_cut_at_any_moment_is_the_longest_whole_prefix() {
        for seed in 0..300 {
            let all = conversation(seed);
            for logged in 0..=all.len() {
                let so_far = &all[..logged];
                let open =
                    open_among(so_far.iter().enumerate().rev().map(|(at, it)| (at as Seq, it)));
                let longest_whole = (0..=logged).rfind(|end| missing_results(&so_far[..*end]) == 0);
                let cut = open.as_ref().map_or(logged, |step| step.seq as usize);
                assert_eq!(Some(cut), longest_whole, "seed {seed}, after {logged}");
                assert_eq!(open.map_or(0, |step| step.unanswered.len()), missing_results(so_far));
            }
        }
    }
}

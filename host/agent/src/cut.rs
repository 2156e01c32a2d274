//! Where a conversation can be cut so that each tool call has its result. Pure.

use std::collections::HashSet;

use sideroom_api::{Message, Part, Role, Seq};

/// A message of the model's whose calls do not all have results.
#[derive(Debug, PartialEq, Eq)]
pub struct OpenStep {
    pub seq: Seq,
    pub unanswered: Vec<String>,
}

/// Takes messages newest first, and reads no further than the last step. Nothing but results is ever
/// logged after an open step, so only the last one can be open.
pub fn open_step<'a>(
    newest_first: impl IntoIterator<Item = (Seq, &'a Message)>,
) -> Option<OpenStep> {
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
                    open_step(so_far.iter().enumerate().rev().map(|(at, it)| (at as Seq, it)));
                let longest_whole = (0..=logged).rfind(|end| missing_results(&so_far[..*end]) == 0);
                let cut = open.as_ref().map_or(logged, |step| step.seq as usize);
                assert_eq!(Some(cut), longest_whole, "seed {seed}, after {logged}");
                assert_eq!(open.map_or(0, |step| step.unanswered.len()), missing_results(so_far));
            }
        }
    }
}

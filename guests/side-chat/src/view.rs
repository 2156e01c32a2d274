//! The Side Chat tab.

use sideroom_sdk::sessions::WhenBusy;
use sideroom_sdk::view::{Action, Conversation, Interaction, Node, Reaction, Slot, Tone};
use sideroom_sdk::{Call, Failure, Place, Result, Views};

use crate::SideChatPlugin;
use crate::chat::SideChat;

pub const PANEL: &str = "side";

struct Words {
    title: &'static str,
    about: &'static str,
    placeholder: &'static str,
    hand_over: &'static str,
    handed_over: &'static str,
    keep: &'static str,
    close: &'static str,
}

const ENGLISH: Words = Words {
    title: "Side Chat",
    about: "Ask about this session without disturbing it. Nothing here is saved.",
    placeholder: "Ask on the side",
    hand_over: "Send to main",
    handed_over: "The main conversation will read this answer at its next step.",
    keep: "Keep as session",
    close: "Discard",
};

const CHINESE: Words = Words {
    title: "侧边对话",
    about: "就当前会话提问，而不打断它。这里的内容不会保存。",
    placeholder: "在侧边提问",
    hand_over: "发送到主对话",
    handed_over: "主对话将在下一步读到这条回答。",
    keep: "保留为会话",
    close: "丢弃",
};

fn words(call: &Call) -> Words {
    if call.speaks("zh") { CHINESE } else { ENGLISH }
}

impl Views for SideChatPlugin {
    fn render(call: &Call, _: &Place) -> Result<Vec<Slot>> {
        let words = words(call);
        let fork = SideChat::current()?.fork()?;
        let top = match fork {
            None => Node::text(words.about, Tone::Muted),
            Some(_) => Node::row(vec![
                Node::button(words.hand_over, Action::new("hand-over")),
                Node::button(words.keep, Action::new("keep")),
                Node::button(words.close, Action::new("close")),
            ]),
        };
        let conversation = Node::Conversation(Conversation {
            session: fork.map(|fork| fork.id()),
            draft: PANEL.into(),
            placeholder: words.placeholder.into(),
            send: Action::new("ask"),
            model_picker: false,
        });
        Ok(vec![
            Slot::header_action(words.title, PANEL, 0),
            Slot::panel(PANEL, words.title, vec![top, conversation]),
        ])
    }

    fn act(call: &Call, _: &Place, interaction: Interaction) -> Result<Reaction> {
        let chat = SideChat::current()?;
        let mut reaction = Reaction::default();
        match (interaction.action.name.as_str(), interaction.message) {
            ("ask", Some(message)) => {
                let when_busy = if message.steer { WhenBusy::Steer } else { WhenBusy::Queue };
                chat.open()?;
                chat.ask(&message.text, when_busy)?;
            }
            ("hand-over", _) => {
                chat.send_to_parent(call)?;
                reaction.toast = Some(words(call).handed_over.into());
            }
            ("keep", _) => reaction.open_session = Some(chat.keep()?.0),
            // The client puts what was not delivered back into its draft.
            ("close", _) => drop(chat.close()?),
            (name, _) => return Err(Failure::unknown(name)),
        }
        Ok(reaction)
    }
}
